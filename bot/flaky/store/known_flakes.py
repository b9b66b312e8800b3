"""Which of a pull request's failures the tracker knows as flakes."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import select

from bot.db.database import Database
from bot.db.tables import tests
from bot.flaky.model import CommitResult, Health
from bot.flaky.store.tests import RECENT_FAILURES, RESULTS, tests_named
from bot.model.facts import TrackedFlake
from bot.model.failure import Failure
from bot.model.report import Link
from bot.verdict.same_failure import matches_stored

OUTBREAKS_NEEDED = 2


async def known_flakes(
    db: Database, repo_id: int, failures: Sequence[Failure], since: datetime
) -> dict[str, TrackedFlake]:
    """By signature."""
    named = await tests_named(db, repo_id, {failure.test for failure in failures if failure.test})
    flaky = {name: test for name, test in named.items() if test.stats.state is Health.FLAKY}
    if not flaky:
        return {}
    query = select(tests.c.id, tests.c.results, tests.c.recent_failures).where(
        tests.c.id.in_({test.id for test in flaky.values()})
    )
    async with db.read() as conn:
        stored = {
            test_id: (RESULTS.validate_json(results), RECENT_FAILURES.validate_json(recent).errors)
            for test_id, results, recent in await conn.execute(query)
        }
    found = {}
    for failure in failures:
        if not (test := flaky.get(failure.test or "")) or test.id not in stored:
            continue
        results, errors = stored[test.id]
        recent = [result for result in results if result.last_at >= since]
        for error in errors:
            jobs = frozenset(
                platform.job
                for index, platform in enumerate(test.platforms)
                if _outbreaks(recent, error.cause, 1 << index) >= OUTBREAKS_NEEDED
            )
            if jobs and matches_stored(failure, error.failure):
                issue = test.issue and Link(f"issue {test.issue.title.lstrip('#')}", test.issue.url)
                found[failure.signature] = TrackedFlake(
                    link=issue or Link(error.latest.sha[:7], error.latest.url),
                    jobs=jobs,
                    failures=test.stats.failures,
                    runs=test.stats.runs,
                )
    return found


def _outbreaks(results: Sequence[CommitResult], cause: str, platform_bit: int) -> int:
    """A flaky test can also be broken for a while. That error comes once and stays until fixed."""
    count, ongoing = 0, False
    for result in results:
        if result.failed_on & platform_bit and result.cause == cause:
            count += not ongoing
            ongoing = True
        if result.passed_on & platform_bit:
            ongoing = False
    return count
