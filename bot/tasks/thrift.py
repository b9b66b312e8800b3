"""Spending less when an installation's calls would not last the hour.

Commands never wait for this, and a pull request's first blocking failure waits only for
`bot.tasks.looks`.
"""

from math import sqrt

from bot.model.repo import Repo
from bot.store.pulls import latest_report
from bot.tasks.services import Services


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
