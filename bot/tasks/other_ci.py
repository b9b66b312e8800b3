"""The checks and statuses of other CI systems."""

from collections.abc import Awaitable

from bot.github.errors import NotFound, Refused
from bot.model.jobs import ForeignCheck
from bot.model.queue import Task
from bot.model.repo import Repo
from bot.rulebook.book import Rulebook
from bot.store import memos
from bot.store.pulls import pulls_at
from bot.tasks.concurrency import each
from bot.tasks.names import triage_task
from bot.tasks.remembered import remembered
from bot.tasks.services import Services
from bot.tasks.thrift import relies_on_events
from bot.tasks.watches import checks_on, refresh_pulls

_USES_CHECKS = "other-ci-uses-checks"


async def foreign_checks(
    services: Services, repo: Repo, book: Rulebook, sha: str, *, running: bool = False
) -> tuple[ForeignCheck, ...]:
    """The listing of check runs holds every job of Actions too, and changes while they run.

    So it waits for them to end, unless another CI system is known to post check runs here.
    """
    api = services.api(repo)
    calls = [_or_none(api.statuses(sha))]
    if not (running or relies_on_events(services, repo)) or await memos.recall(
        services.db, repo.id, _USES_CHECKS
    ):
        calls.append(_or_none(api.foreign_checks(sha, services.github.app_id)))
    # Without the App's id, as on the command line, its own check is known by name.
    own = None if services.github.configured else book.settings.check.name
    found = (check for listing in await each(calls) for check in listing if check.name != own)
    return tuple(sorted(found, key=lambda check: (check.name, check.id)))


async def _or_none(listing: Awaitable[list[ForeignCheck]]) -> list[ForeignCheck]:
    try:
        return await listing
    except (NotFound, Refused):
        return []  # The App lacks the permission, which `whyred doctor` reports.


async def look_at_checks(services: Services, repo: Repo, task: Task) -> None:
    sha = task.subject
    if task.args.get("check_run"):
        await memos.remember(services.db, repo.id, _USES_CHECKS, True, services.now())

    async def ask() -> list[int]:
        found = await services.api(repo).open_pulls_with(sha)
        return [pull.number for pull in found if pull.head_sha == sha]

    numbers = await pulls_at(services.db, repo.id, sha)
    for number in numbers or await remembered(services, repo, f"pulls:{sha}", ask):
        await services.queue.enqueue(triage_task(repo, number))
    await refresh_pulls(services, repo, [checks_on(sha)])
