"""Steps that run two commands: whether one's output spoils the reading of the other's.

Each is spliced from two real outputs: a step of the corpus that passed, with all its warnings and
harmless errors; an outage; or a real failure. The last two are read rightly when alone.
"""

import argparse
import hashlib
import random
import re
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.corpus import content, labelled_logs
from tests.diagnose.reading import is_transient, read_job

FIXTURES = Path(__file__).parents[1] / "fixtures" / "logs"
FEWEST_LINES, MOST_LINES = 10, 2000
PARTNERS = 3
STAMP = re.compile(r"(?m)^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z ?")
STEP = re.compile(
    r"^##\[group\]Run (?:(?!##\[).*\n)*?shell: .*\n(?:(?!##\[).*\n)*##\[endgroup\]\n"
    r"((?:(?!##\[group\]Run |Post job cleanup|Cleaning up orphan).*\n)*)",
    re.MULTILINE,
)
SERVER_FAULT = re.compile(r"-(?:429|5\d\d|reset|close|hang|cut)$")
EXITED = "##[error]Process completed with exit code"


@dataclass(frozen=True)
class Output:
    name: str
    text: str
    headline: str | None = None
    transient: bool = False


def script_outputs(path):
    text = STAMP.sub("", content(path).decode(errors="replace").replace("\r\n", "\n"))
    return [step[1] for step in STEP.finditer(text)]


def is_held_out(project):
    return int(hashlib.sha256(f"work:{project}".encode()).hexdigest(), 16) % 2 == 0


def passed_steps(logs):
    """Of steps that differ only in their numbers, one is kept."""
    found = {}
    for log in logs:
        for path in filter(None, (log.passed, log.path)):
            for index, output in enumerate(script_outputs(path)):
                if EXITED in output or "##[error]The " in output:
                    break
                if FEWEST_LINES <= output.count("\n") <= MOST_LINES:
                    name = f"{path.parent.name}/{path.name}#{index}"
                    found.setdefault(re.sub(r"\d+", "", output), Output(name, output))
    return list(found.values())


def read_alone(name, text):
    diagnosis = read_job(text)
    headline = diagnosis.headline
    if headline and not headline.generic:
        return Output(name, text, headline.text, is_transient(diagnosis))
    return None


def failures_of_fixtures():
    """An outage that is missed even alone is left out, as it is no real failure either."""
    paths = (path for path in sorted(FIXTURES.glob("*/*.log")) if ".again" not in path.name)
    found = filter(None, (read_alone(p.stem, p.read_text(errors="replace")) for p in paths))
    return [it for it in found if it.transient or not SERVER_FAULT.search(it.name)]


def failed_steps(logs):
    for log in logs:
        lines = content(log.path).decode(errors="replace").split("\n")
        failed = [it.partition(EXITED)[0] for it in script_outputs(log.path) if EXITED in it]
        if failed and failed[0].count("\n") <= MOST_LINES:
            it = read_alone(log.path.name, failed[0])
            is_right = it and any(it.headline in lines[number - 1] for number in log.accept)
            if is_right and it.transient == log.transient:
                yield it


def pairs(firsts, seconds):
    """Each pair draws a number of its own, so that one more output changes few of the pairs."""
    for first in firsts:
        drawn = sorted(seconds, key=lambda it: random.Random(first.name + it.name).random())
        yield from ((first, second) for second in drawn[:PARTNERS])


def score(title, spliced, is_right, *, show_misses):
    right = tried = 0
    for first, second in spliced:
        diagnosis = read_job(first.text + second.text)
        tried += 1
        if is_right(diagnosis, second):
            right += 1
        elif show_misses:
            found = "; ".join(failure.text[:100] for failure in diagnosis.failures[:3])
            print(f"  {first.name} + {second.name}: {found}")
    print(f"{title}: {right} of {tried} ({right / tried:.1%})")


def names(diagnosis, output):
    return bool(diagnosis.headline) and diagnosis.headline.text == output.headline


def excuses(diagnosis, _):
    return is_transient(diagnosis)


def blocks(diagnosis, _):
    return not is_transient(diagnosis)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=("tuning", "held-out"), default="tuning")
    parser.add_argument("--misses", action="store_true", help="name the pairs that went wrong")
    arguments = parser.parse_args()
    held_out = arguments.part == "held-out"
    logs = [log for log in labelled_logs(arguments.corpus) if is_held_out(log.project) == held_out]
    work, failures = passed_steps(logs), [*failed_steps(logs)]
    fixtures = failures_of_fixtures()
    outages = [it for it in fixtures + failures if it.transient]
    # Every fixture was tuned on.
    real = [it for it in failures + ([] if held_out else fixtures) if not it.transient]
    print(f"{len(work)} steps that passed, {len(outages)} outages, {len(real)} real failures")
    rows = (
        ("Work, then a real failure, which is named", pairs(work, real), names),
        ("Work, then an outage, which is excused", pairs(work, outages), excuses),
        ("An outage, twice, which is excused", zip(outages, outages, strict=True), excuses),
        ("A real failure, then an outage; it blocks", pairs(real, outages), blocks),
        ("An outage, then a real failure; it blocks", map(reversed, pairs(real, outages)), blocks),
    )
    for row in rows:
        score(*row, show_misses=arguments.misses)


if __name__ == "__main__":
    main()
