"""When to list a commit's runs again, while the installation is short of calls.

Every run that starts or ends makes the next listing cost a call. So the runs that were last seen
under way are crossed off as their events come, and only the last one's end needs no wait.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from bot.model.jobs import Outcome, Run
from bot.model.repo import Repo
from bot.store import memos
from bot.store.pulls import pulls_at
from bot.tasks.names import commit_task, triage_task
from bot.tasks.services import Services
from bot.tasks.thrift import has_calls_to_spare, refresh_wait

MANY_RUNS = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class _Look:
    """Stored as a memo."""

    at: float
    running: list[int]
    """The runs that were under way then, and have not sent word of their end."""
    for_pulls: bool


async def note_look(services: Services, repo: Repo, sha: str, runs: Sequence[Run]) -> None:
    # An old look would wait for runs that ended while there were calls to spare.
    if not has_calls_to_spare(services, repo) or await _last(services, repo, sha):
        look = _Look(
            at=services.now().timestamp(),
            running=[run.id for run in runs if run.outcome is Outcome.PENDING],
            for_pulls=any(run.of_pull or run.event == "merge_group" for run in runs),
        )
        await _save(services, repo, sha, look)


async def put_off_look(services: Services, repo: Repo, sha: str, ended_run: int | None) -> bool:
    """True if it was queued for later. The wait has an end, so a lost event only delays it."""
    if has_calls_to_spare(services, repo) or not (look := await _last(services, repo, sha)):
        return False
    if ended_run in look.running:
        look = replace(look, running=[run for run in look.running if run != ended_run])
        await _save(services, repo, sha, look)
    if not look.running:
        return False
    numbers = await pulls_at(services.db, repo.id, sha)
    waits = {number: await refresh_wait(services, repo, number, sha) for number in numbers}
    # No pull request is waiting to hear of its first blocking failure.
    only_progress = all(waits.values()) if waits else not look.for_pulls
    if not only_progress and len(look.running) < MANY_RUNS:
        return False
    timing = services.timing
    interval = timing.thrifty_progress_interval if only_progress else timing.thrifty_debounce
    if (delay := look.at + interval - services.now().timestamp()) <= 0:
        return False
    await services.queue.enqueue(commit_task(repo, sha), delay=delay)
    for number, wait in waits.items():
        if wait:  # Else the wait for progress would begin only after the look.
            await services.queue.enqueue(triage_task(repo, number), delay=wait)
    return True


async def _last(services: Services, repo: Repo, sha: str) -> _Look | None:
    stored = await memos.recall(services.db, repo.id, _key(sha))
    return _Look(**stored) if stored else None


async def _save(services: Services, repo: Repo, sha: str, look: _Look) -> None:
    await memos.remember(services.db, repo.id, _key(sha), asdict(look), services.now())


def _key(sha: str) -> str:
    return f"look:{sha}"
