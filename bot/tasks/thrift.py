"""Spending less when an installation's calls would not last the hour.

Commands never wait for this. A pull request's first blocking failure and its final report wait
only for `look_wait`.
"""

from collections.abc import Sequence
from datetime import timedelta
from math import sqrt

from bot.model.jobs import Outcome, Run
from bot.model.repo import Repo
from bot.store import memos
from bot.store.pulls import latest_report
from bot.tasks.services import Services

MANY_RUNS = 3


def has_calls_to_spare(services: Services, repo: Repo) -> bool:
    """Whether enough of the hour's calls are left for comments to go on at a busy pace."""
    limit = services.api(repo).client.rate_limit
    if limit is None:
        return True
    seconds_left = (limit.reset - services.now()).total_seconds()
    hour_left = min(1.0, max(0.0, seconds_left / services.timing.creation_window))
    # Not a straight line: most of a commit's calls fall due only when its CI ends.
    return limit.remaining > limit.limit * (0.1 + 0.75 * sqrt(hour_left))


def relies_on_events(services: Services, repo: Repo) -> bool:
    """Whether to leave unread what no webhook has pointed to."""
    return services.hears_events and not has_calls_to_spare(services, repo)


def progress_wait(services: Services, repo: Repo) -> float:
    """How long to put off looking at CI that is still running."""
    return 0 if has_calls_to_spare(services, repo) else services.timing.thrifty_progress_interval


async def refresh_wait(
    services: Services, repo: Repo, number: int, sha: str | None = None
) -> float:
    """`progress_wait`, if the pull request (at `sha`) is already reported as red and running."""
    if not (wait := progress_wait(services, repo)):
        return 0
    report = await latest_report(services.db, repo.id, number)
    if not report or sha not in (None, report.pull.head_sha):
        return 0
    return wait if report.blocks and not report.final else 0


async def note_look(services: Services, repo: Repo, sha: str, runs: Sequence[Run]) -> None:
    """Every run that starts or ends makes the next listing of a commit's runs cost a call."""
    running = sum(run.outcome is Outcome.PENDING for run in runs)
    if running >= MANY_RUNS and not has_calls_to_spare(services, repo):
        await memos.remember(services.db, repo.id, f"many-runs:{sha}", True, services.now())


async def look_wait(services: Services, repo: Repo, sha: str) -> float:
    """How long to gather a commit's events, if it was just seen to have many runs under way."""
    if has_calls_to_spare(services, repo):
        return 0
    wait = services.timing.thrifty_debounce
    since = services.now() - timedelta(seconds=wait)
    return wait if await memos.recall(services.db, repo.id, f"many-runs:{sha}", since) else 0
