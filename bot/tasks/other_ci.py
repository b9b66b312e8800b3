"""The checks and statuses of other CI systems."""

from collections.abc import Awaitable, Iterable
from datetime import timedelta

from bot.github.client import PAGE_SIZE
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

MOST_APPS_ASKED = 5
"""With more, one listing of all check runs is no dearer."""

_APPS = "other-ci-apps"
_LISTED_WHOLE = "checks-listed-whole"


async def foreign_checks(
    services: Services,
    repo: Repo,
    book: Rulebook,
    sha: str,
    *,
    running: bool = False,
    jobs: int = 0,
) -> tuple[ForeignCheck, ...]:
    """`running` and `jobs` describe the commit's runs of Actions."""
    statuses = _or_none(services.api(repo).statuses(sha))
    listings = await each([statuses, _check_runs(services, repo, sha, running, jobs)])
    # Without the App's id, as on the command line, its own check is known by name.
    own = None if services.github.configured else book.settings.check.name
    found = (check for listing in listings for check in listing if check.name != own)
    return tuple(sorted(found, key=lambda check: (check.name, check.id)))


async def _check_runs(
    services: Services, repo: Repo, sha: str, running: bool, jobs: int
) -> list[ForeignCheck]:
    api, own_id = services.api(repo), services.github.app_id
    apps = await memos.recall(services.db, repo.id, _APPS) or []
    if len(apps) <= MOST_APPS_ASKED and await _whole_is_dear(services, repo, running, jobs):
        listings = await each(_or_none(api.foreign_checks(sha, own_id, app)) for app in apps)
        return [check for listing in listings for check in listing]
    found = await _or_none(api.foreign_checks(sha, own_id))
    await _note_apps(services, repo, (check.app_id for check in found))
    if jobs > PAGE_SIZE:
        await memos.remember(services.db, repo.id, _LISTED_WHOLE, True, services.now())
    return found


async def _whole_is_dear(services: Services, repo: Repo, running: bool, jobs: int) -> bool:
    """The listing of all check runs holds every job of Actions too, and changes while they run.

    Where it takes several pages it is read only now and then, for an App whose events were lost.
    """
    if not services.hears_events:
        return False
    if running or relies_on_events(services, repo):
        return True
    since = services.now() - timedelta(seconds=services.timing.other_ci_lifetime)
    return jobs > PAGE_SIZE and bool(await memos.recall(services.db, repo.id, _LISTED_WHOLE, since))


async def _note_apps(services: Services, repo: Repo, seen: Iterable[int | None]) -> None:
    if apps := set(filter(None, seen)):
        apps.update(await memos.recall(services.db, repo.id, _APPS) or ())
        await memos.remember(services.db, repo.id, _APPS, sorted(apps), services.now())


async def _or_none(listing: Awaitable[list[ForeignCheck]]) -> list[ForeignCheck]:
    try:
        return await listing
    except (NotFound, Refused):
        return []  # The App lacks the permission, which `whyred doctor` reports.


async def look_at_checks(services: Services, repo: Repo, task: Task) -> None:
    sha = task.subject
    await _note_apps(services, repo, [int(task.args.get("app", 0))])

    async def ask() -> list[int]:
        found = await services.api(repo).open_pulls_with(sha)
        return [pull.number for pull in found if pull.head_sha == sha]

    numbers = await pulls_at(services.db, repo.id, sha)
    for number in numbers or await remembered(services, repo, f"pulls:{sha}", ask):
        await services.queue.enqueue(triage_task(repo, number))
    await refresh_pulls(services, repo, [checks_on(sha)])
