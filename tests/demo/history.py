"""Twelve days of a made-up shop's CI, told to the simulator, to fill the pages."""

import random
from dataclasses import replace
from datetime import date, timedelta
from functools import partial

from tests.harness import logs
from tests.simulator import FAIL_FAST, RUNNING, SKIPPED, Step, failed, passed

OWNER = "acme"
WAIT_TIMEOUT = 600
COMMITS = 36
HOURS_APART = 8
AUTHORS = ("dev-api", "dev-web", "dev-data", "dev-infra")
TESTS = [
    f"test ({os}, {python})" for os in ("linux", "macos") for python in ("3.11", "3.12", "3.13")
]
WORKFLOWS = {
    "CI": {"lint": 1, "types": 2, "build": 4, "docs": 3, **dict.fromkeys(TESTS, 14)},
    "Integration": {"postgres": 19, "browser": 26, "payments": 11},
}
CHANGES = (
    *("Cache tax rates by region", "Add gift cards", "Round prices half to even"),
    *("Speed up the order export", "Drop the old cart API", "Retry failed refunds"),
    *("Document the search filters", "Upgrade the ORM", "Show stock on the product page"),
    *("Log slow queries", "Validate postal codes", "Split the invoice templates"),
    *("Paginate order history", "Fix rounding of discounts", "Add a health endpoint"),
    *("Batch the stock updates", "Translate the checkout", "Index orders by customer"),
)
RULES = f"""\
flaky:
  - id: staging-db
    reason: The shared staging database restarts every night.
    jobs: postgres
    match: 'could not connect to server.*staging'
    expires: {date.today() + timedelta(days=60)}
  - id: old-browser-driver
    reason: The browser driver crashed at start-up until it was upgraded.
    match: 'session not created'
    expires: {date.today() - timedelta(days=20)}
"""  # noqa: DTZ011

RACE = ("tests/test_checkout.py::test_concurrent_orders", "AssertionError: stock went negative")
LOCK = (RACE[0], "TimeoutError: the stock lock was not released")
SLOW = ("tests/e2e/test_search.py::test_autocomplete", "TimeoutError: no suggestions appeared")
REFUND = ("tests/test_payments.py::test_partial_refund", "KeyError: 'currency'")
INVOICE = ("tests/test_invoice.py::test_vat_line", "AssertionError: assert '19 %' == '19%'")
COUPON = ("tests/test_cart.py::test_stacked_coupons", "AssertionError: assert 81.0 == 80.0")
STAGING = Step("make migrate", 'psql: error: could not connect to server "staging-1"', 2)
JUNIT = f"""\
<testsuite name="pytest">
  {"".join(f'<testcase classname="tests.test_cart" name="test_{n}"/>' for n in range(38))}
  <testcase classname="tests.test_cart" name="test_stacked_coupons">
    <failure message="{COUPON[1]}">tests/test_cart.py:42: {COUPON[1]}</failure>
  </testcase>
</testsuite>"""

# By the commit's place on trunk: what failed once and passed on a re-run.
FLAKES = {
    **{n: {TESTS[n % 3]: logs.pytest(RACE)} for n in (2, 7, 13, 18, 26, 31)},
    22: {TESTS[1]: logs.pytest(LOCK)},
    **{n: {"browser": logs.pytest(SLOW)} for n in (5, 16, 29)},
    **{n: {"postgres": STAGING} for n in (9, 24)},
    20: dict.fromkeys(["build", "postgres", "browser"], logs.apt_outage()),
}
# What failed on every commit in a range.
BREAKS = (
    (range(14, 17), dict.fromkeys(TESTS[3:], logs.pytest(INVOICE))),
    (range(COMMITS - 4, COMMITS), {"payments": logs.pytest(REFUND)}),
)
PULL_FLAKES = (
    *({TESTS[n % 3]: logs.pytest(RACE)} for n in range(5)),
    *({"browser": logs.pytest(SLOW)} for _ in range(2)),
    *({"postgres": STAGING} for _ in range(3)),
    dict.fromkeys(["build", "docs"], logs.apt_outage()),
)


def fill(github, bot):
    """Returns a pull request that shows most kinds of verdict."""
    with github.ago(days=30):
        create = partial(github.create_repo, owner=OWNER, installed=False)
        repo = create("shop", files={".github/whyred.yml": RULES})
        quiet, idle = create("billing", private=True), create("handbook")
        neighbour = create("storefront")
    commits = _trunk(github, repo)
    for n in range(4):
        with github.ago(days=4 - n, hours=3):
            quiet.push(message=CHANGES[n]).run({"test": passed(minutes=3)})
            result = logs.apt_outage() if n == 1 else None
            neighbour.push(message=CHANGES[n]).run({"build": _taking(5, result)})
    # Installing them only now has the bot read their past, as on its first day.
    with github.lock:
        for each in (repo, quiet, idle, neighbour):
            github.install(each)
    bot.settle(timeout=WAIT_TIMEOUT)
    _earlier_pulls(github, bot, repo, commits[28])
    repo.open_issue("The package mirror is dropping connections", labels=["ci: sev"])
    pull = _current_pull(github, repo)
    bot.settle(timeout=WAIT_TIMEOUT)
    return pull


def _run(target, results, **options):
    """Both workflows. Jobs that `results` leaves out pass."""
    return [
        target.run(
            {job: _taking(minutes, results.get(job)) for job, minutes in jobs.items()},
            workflow,
            **options,
        )
        for workflow, jobs in WORKFLOWS.items()
    ]


def _taking(minutes, result):
    result = failed(result) if isinstance(result, Step) else result or passed()
    return replace(result, minutes=minutes) if result.conclusion else result


def _rerun(runs, names):
    for run in runs:
        minutes = WORKFLOWS[run.workflow]
        if again := {job: passed(minutes=minutes[job]) for job in names if job in minutes}:
            run.rerun_failed(again)


def _trunk(github, repo):
    chance, commits = random.Random(7), []
    for n in range(COMMITS):
        results = {job: step for span, jobs in BREAKS if n in span for job, step in jobs.items()}
        results |= FLAKES.get(n, {})
        if chance.random() < 0.25:
            results["docs"] = SKIPPED
        with github.ago(hours=(COMMITS - 1 - n) * HOURS_APART, minutes=40):
            title = f"{CHANGES[n * 7 % len(CHANGES)]} (#{400 + 3 * n})"
            commits.append(repo.push(message=title, author=chance.choice(AUTHORS)))
            _rerun(_run(commits[-1], results), FLAKES.get(n, ()))
    return commits


def _earlier_pulls(github, bot, repo, base):
    told = []
    for n, results in enumerate(PULL_FLAKES):
        with github.ago(hours=50 - 4 * n):
            pull = repo.open_pull(CHANGES[n * 5 % len(CHANGES)], author=AUTHORS[n % 4], start=base)
            told.append((github.now(), _run(pull, results, onto=base), results))
    bot.settle(timeout=WAIT_TIMEOUT)
    for when, runs, results in told[:-2]:
        with github.at(when + timedelta(minutes=30)):
            _rerun(runs, results)


def _current_pull(github, repo):
    with github.ago(minutes=30):
        pull = repo.open_pull("Let coupons stack", author=AUTHORS[1], fork=True)
        results = {
            **dict.fromkeys(TESTS[:2], logs.pytest(COUPON)),
            TESTS[2]: logs.pytest(RACE),
            TESTS[5]: FAIL_FAST,
            "docs": logs.apt_outage(),
            "payments": logs.pytest(REFUND),
            "browser": RUNNING,
        }
        with github.lock:
            run = _run(pull, results)[0]
            run.upload("junit-linux-3.11", {"junit.xml": JUNIT})
            run.upload("dist", {"shop-2.4.0.whl": random.Random(7).randbytes(300_000)})
    return pull
