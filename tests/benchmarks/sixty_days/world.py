"""The known truth of the simulation: which tests fail when, and what their jobs print."""

import random
from dataclasses import dataclass, field
from xml.sax.saxutils import quoteattr

from tests.harness import logs
from tests.simulator import PASS, failed

COMMITS_A_DAY = 6
PLATFORMS = ("linux", "macos", "windows")
# A `unit` job has only its log. An `integration` job's log hides what its JUnit report says.
SUITES = {
    suite: [f"tests/{suite}/test_part{n // 20}.py::test_case_{n:03}" for n in range(500)]
    for suite in ("unit", "integration")
}
# For each rate: how many tests, and the least and most days before someone fixes one.
FLAKES = {0.02: (12, 30, 60), 0.1: (12, 10, 25), 0.4: (6, 3, 8)}
BREAKS, TESTS_IN_BIG_BREAK, ONLINE_TESTS, OUTAGE_COMMITS = 12, 30, 40, 4

FLAKY_ERRORS = (
    "TimeoutError: the {topic} worker did not answer in {seconds:.2f}s",
    "OSError: [Errno 98] the {topic} server cannot bind 127.0.0.1:{port}",
    "AssertionError: assert False",
)
REAL_ERRORS = (
    "KeyError: '{topic}'",
    "AttributeError: 'NoneType' object has no attribute '{topic}'",
    "AssertionError: assert 2 == 3",
)
NO_DNS = (
    "requests.exceptions.ConnectionError: HTTPSConnectionPool(host='data.example.org', port=443): "
    "Max retries exceeded with url: /{topic} ([Errno -3] Temporary failure in name resolution)"
)


@dataclass(frozen=True)
class Fault:
    test: str
    error: str
    commits: range
    rate: float = 1.0


@dataclass
class World:
    days: int
    chance: random.Random
    flakes: list[Fault] = field(default_factory=list)
    breaks: list[Fault] = field(default_factory=list)
    dns_outage: list[Fault] = field(default_factory=list)

    def __post_init__(self):
        chance, last = self.chance, self.days * COMMITS_A_DAY
        self.healthy = [test for tests in SUITES.values() for test in tests]
        chance.shuffle(self.healthy)
        for rate, (count, least, most) in FLAKES.items():
            for _ in range(count):
                length = chance.randint(least * COMMITS_A_DAY, most * COMMITS_A_DAY)
                commits = _span(chance.randrange(1, last * 3 // 4), length)
                self.flakes.append(self._fault(chance.choice(FLAKY_ERRORS), commits, rate))
        for _ in range(BREAKS):
            commits = _span(chance.randrange(1, last), chance.randint(1, 8))
            self.breaks.append(self._fault(chance.choice(REAL_ERRORS), commits))
        error, commits = "ImportError: cannot import name 'Cart'", _span(last // 2, 5)
        self.breaks += [self._fault(error, commits) for _ in range(TESTS_IN_BIG_BREAK)]
        self.mirror_outage = _span(last // 3, OUTAGE_COMMITS)
        commits = _span(last * 2 // 3, OUTAGE_COMMITS)
        self.dns_outage = [self._fault(NO_DNS, commits) for _ in range(ONLINE_TESTS)]

    def _fault(self, error, commits, rate=1.0):
        return Fault(self.healthy.pop(), self.worded(error), commits, rate)

    def worded(self, error):
        return error.replace("{topic}", "".join(self.chance.choices("ghijklmnopqrstuvwxyz", k=6)))

    def execute(self, job, now, code_of, regression=None):
        """The job's result, its JUnit report if any, and the tests that failed in it.

        Outages go by the time `now`, and all else by the commit whose code runs.
        """
        if now in self.mirror_outage:
            return failed(logs.apt_outage(), minutes=1), None, {}
        suite, chance = job.partition(" ")[0], self.chance
        faults = [fault for fault in (*self.flakes, *self.breaks) if code_of in fault.commits]
        faults += [fault for fault in self.dns_outage if now in fault.commits]
        errors = {
            fault.test: fault.error.format(
                seconds=chance.uniform(5, 9), port=chance.randint(30_000, 60_000)
            )
            for fault in (*faults, *filter(None, [regression]))
            if fault.test.startswith(f"tests/{suite}/") and chance.random() < fault.rate
        }
        log = logs.pytest(*errors.items()) if errors and suite == "unit" else logs.exit_code_only()
        report = _junit(SUITES[suite], errors) if suite == "integration" else None
        return failed(log, minutes=20) if errors else PASS, report, errors


def _span(start, length):
    return range(start, start + length)


def _junit(tests, errors):
    cases = []
    for test in tests:
        path, _, name = test.partition(".py::")
        failure = f"<failure message={quoteattr(errors[test])}/>" if test in errors else ""
        owner = path.replace("/", ".")
        cases.append(f'<testcase classname="{owner}" name="{name}">{failure}</testcase>')
    return f'<testsuites><testsuite name="pytest">{"".join(cases)}</testsuite></testsuites>'
