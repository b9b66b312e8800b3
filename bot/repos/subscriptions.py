"""Refreshing the pull requests that something else has changed.

Each report is saved with the topics that could change it, so that a busy trunk does not refresh
every open pull request.
"""

from collections.abc import Collection
from datetime import timedelta

from bot.concurrency import each
from bot.model.queue import Priority
from bot.model.repo import Repo
from bot.queue.tasks import triage_task
from bot.repos.store.pulls import active_pulls
from bot.services import Services

ACTIVE_FOR = timedelta(days=3)

ANY_FAILURE = "failures"
INCIDENTS = "incidents"
UNFILED = "unfiled"
"""An excused test has no issue to link to yet."""


def checks_on(sha: str) -> str:
    return f"checks:{sha}"


def runs_on(sha: str) -> str:
    return f"runs:{sha}"


def failure_on(signature: str, *, trunk: bool) -> str:
    return f"{'trunk' if trunk else 'pull'}-failure:{signature}"


def failure_in_trunk_job(signature: str, job_key: str) -> str:
    return f"trunk-job-failure:{signature}:{job_key}"


async def refresh_pulls(
    services: Services,
    repo: Repo,
    topics: Collection[str] | None = None,
    *,
    but: int | None = None,
    as_progress: bool = False,
) -> None:
    """Those that are open, recently active and, given `topics`, subscribed to one of them.

    With `as_progress`, one whose own CI is still running gathers such news for a while.
    """
    active = await active_pulls(services.db, repo.id, services.now() - ACTIVE_FOR, topics)
    gathering = services.timing.progress_interval if as_progress else 0
    await each(
        services.queue.enqueue(
            triage_task(repo, number, Priority.HISTORY), delay=0 if settled else gathering
        )
        for number, settled in active.items()
        if number != but
    )
