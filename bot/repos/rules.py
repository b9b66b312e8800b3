"""Fetching a repository's rules from its default branch, and keeping the last good ones."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from bot.concurrency import each
from bot.db import cache
from bot.github.errors import Unavailable
from bot.github.missing import Missing, noting
from bot.github.repo_api import FileTooLarge, RepoApi
from bot.model.digest import digest
from bot.model.missing import Source
from bot.model.queue import Task
from bot.model.repo import Repo
from bot.model.rule_files import (
    FORMATS,
    INHERITED,
    INHERITED_PATHS,
    ORGANISATION_REPO,
    RULE_PATHS,
    SETTINGS_PATHS,
    RuleFile,
    RuleProblem,
)
from bot.queue.tasks import rules_task
from bot.repos.store.repos import active_repos
from bot.repos.store.rule_files import (
    RulePlace,
    rule_places,
    rule_problems,
    rules_in_force,
    save_rule_places,
    save_rule_problems,
)
from bot.repos.subscriptions import refresh_pulls
from bot.rulebook.book import Rulebook, RulesError, load_rulebook, problems_of
from bot.rulebook.document import SIZE_LIMIT
from bot.services import Services

_LAST_SEEN = "rules"
_CHANGED = "rules-changed"
_FOLDER = ".github"


@dataclass(frozen=True, slots=True)
class Rules:
    book: Rulebook
    problems: tuple[RuleProblem, ...]


async def reload_rules(services: Services, repo: Repo, task: Task) -> None:
    await current_rules(services, repo, search_everywhere=True)


async def current_rules(
    services: Services, repo: Repo, *, search_everywhere: bool = False
) -> Rules:
    """Raises if they cannot be read. Their absence is cached, since a 404 costs a call."""
    api, now = services.api(repo), services.now()
    places = await rule_places(services.db, repo.id)
    found = await _fetch(api, [path for path, place in places.items() if place.present])
    if search_everywhere or None in found.values() or await _absence_is_old(services, repo, places):
        found = await _search(api, found)
    last_good = {path: place.last_good for path, place in places.items()}
    rules = await asyncio.to_thread(_choose, found, last_good)

    in_force = {file.path: file.content for file in rules.book.files}
    read = (
        RulePlace(path=path, present=text is not None, last_good=in_force.get(path), checked_at=now)
        for path, text in found.items()
    )
    await save_rule_places(services.db, repo.id, [it for it in read if _is_news(it, places)])

    if rules.problems != await rule_problems(services.db, repo.id):
        await save_rule_problems(services.db, repo.id, rules.problems)

    seen = digest(rules.book.files, rules.problems)
    if await cache.get(services.db, repo.id, _LAST_SEEN) != seen:
        if places:
            await refresh_pulls(services, repo)
        if repo.full_name == f"{repo.owner}/{ORGANISATION_REPO}":
            await _reload_heirs(services, repo)
        await cache.put(services.db, repo.id, _LAST_SEEN, seen, now)
    return await _fit_to_show(api, rules)


async def rules_afresh(api: RepoApi) -> Rules:
    """For a caller with no store, and so no last good file. Raises if they cannot be read."""
    found = await _search(api, {})
    if not found:
        raise Unavailable(404, "the repository's files cannot be read")
    return await _fit_to_show(api, _choose(found, {}))


async def note_rules_changed(services: Services, repo: Repo) -> None:
    """So that a pass which comes before the reload does not go by a cached absence."""
    await cache.put(services.db, repo.id, _CHANGED, True, services.now())
    await services.queue.enqueue(rules_task(repo))


async def _absence_is_old(services: Services, repo: Repo, places: Mapping[str, RulePlace]) -> bool:
    if places.keys() != {*RULE_PATHS, *INHERITED_PATHS}:
        return True
    since = min((it.checked_at for it in places.values() if not it.present), default=None)
    if since is None:
        return False
    expired = (services.now() - since).total_seconds() >= services.timing.rules_lifetime
    return expired or bool(await cache.get(services.db, repo.id, _CHANGED, since))


def _is_news(place: RulePlace, places: Mapping[str, RulePlace]) -> bool:
    """An absence always is, for the sake of its time."""
    before = places.get(place.path)
    return not (before and place.present and before.present and before.last_good == place.last_good)


async def _search(api: RepoApi, known: dict[str, bytes | None]) -> dict[str, bytes | None]:
    """Every place. `known` are the files that were there last time, as they read now."""
    folder = await api.folder(_FOLDER)
    if not set(SETTINGS_PATHS).isdisjoint(folder or ()):
        return await _read_own(api, folder, known) | dict.fromkeys(INHERITED_PATHS)
    own, inherited = await each([_read_own(api, folder, known), _read_inherited(api, known)])
    if any(own.get(path) is not None for path in SETTINGS_PATHS):
        inherited = dict.fromkeys(INHERITED_PATHS)
    return own and own | inherited


async def _read_own(
    api: RepoApi, folder: set[str] | None, known: dict[str, bytes | None]
) -> dict[str, bytes | None]:
    if folder is None:
        top = await api.folder("")
        if _FOLDER in (top or ()) or (top is None and known):
            raise Unavailable(404, f"{_FOLDER} cannot be read")
        if top is None:
            return {}  # The repository is empty, or hidden from a new token. Neither is stored.
    return await _read_folder(api, RULE_PATHS, folder, known)


async def _read_inherited(api: RepoApi, known: dict[str, bytes | None]) -> dict[str, bytes | None]:
    folder = await api.folder(_FOLDER, sibling=ORGANISATION_REPO)
    return await _read_folder(api, INHERITED_PATHS, folder, known)


async def _read_folder(
    api: RepoApi, paths: Sequence[str], listed: set[str] | None, known: dict[str, bytes | None]
) -> dict[str, bytes | None]:
    """The usual spelling is absent only if both its own 404 and its folder's listing say so."""
    there = [path for path in paths if path.removeprefix(INHERITED) in (listed or ())]
    found = dict.fromkeys(paths) | {path: known[path] for path in paths if path in known}
    found |= await _fetch(api, [path for path in {paths[0], *there} if found[path] is None])
    if unread := [path for path in there if found[path] is None]:
        raise Unavailable(404, f"{unread[0]} is listed, but cannot be read")
    return found


async def rules_or_last_known(services: Services, repo: Repo, missing: Missing) -> Rules:
    with noting(missing, Source.RULES):
        return await current_rules(services, repo)
    return Rules(await stored_rulebook(services, repo), ())


async def stored_rulebook(services: Services, repo: Repo) -> Rulebook:
    """Without a call to GitHub."""
    try:
        return await asyncio.to_thread(load_rulebook, await rules_in_force(services.db, repo.id))
    except RulesError:
        return load_rulebook()


async def _fit_to_show(api: RepoApi, rules: Rules) -> Rules:
    """A public repository follows a private `.github` repository's file, but must not quote it."""
    in_use = any(file.path in INHERITED_PATHS for file in rules.book.files)
    broken = any(problem.path in INHERITED_PATHS for problem in rules.problems)
    if api.repo.private or not (in_use or broken):
        return rules
    if await api.is_public(ORGANISATION_REPO):
        return rules
    problems = (unquoted(p) if p.path in INHERITED_PATHS else p for p in rules.problems)
    book = _without_inherited_text(rules.book) if in_use else rules.book
    return Rules(book, tuple(dict.fromkeys(problems)))


def unquoted(problem: RuleProblem) -> RuleProblem:
    message = "has a mistake, which is not quoted as that repository is private"
    return replace(problem, message=message, remedy="Run whyred rules check there.")


@lru_cache(maxsize=256)  # A rulebook works out its version once.
def _without_inherited_text(book: Rulebook) -> Rulebook:
    rules = (replace(r, reason="") if r.path in INHERITED_PATHS else r for r in book.flaky_rules)
    settings = book.settings.model_copy(update={"links": ()})
    return replace(book, flaky_rules=tuple(rules), settings=settings)


async def _reload_heirs(services: Services, repo: Repo) -> None:
    for other in await active_repos(services.db):
        if other.owner == repo.owner and other.id != repo.id:
            await services.queue.enqueue(rules_task(other))


async def files_at(api: RepoApi, paths: Sequence[str], sha: str) -> tuple[RuleFile, ...]:
    """The base repository serves a fork's commit too, even once the fork is deleted."""
    return _files(await _fetch(api, paths, sha), paths)


async def _fetch(
    api: RepoApi, paths: Sequence[str], ref: str | None = None
) -> dict[str, bytes | None]:
    async def fetch(path: str) -> bytes | None:
        sibling = ORGANISATION_REPO if path.startswith(INHERITED) else None
        try:
            return await api.file(path.removeprefix(INHERITED), ref=ref, sibling=sibling)
        except FileTooLarge:
            return bytes(SIZE_LIMIT + 1)  # The rulebook words the refusal.

    return dict(zip(paths, await each(map(fetch, paths)), strict=True))


def _choose(found: Mapping[str, bytes | None], last_good: Mapping[str, bytes | None]) -> Rules:
    files: tuple[RuleFile, ...] = ()
    problems: tuple[RuleProblem, ...] = ()
    for paths in FORMATS:  # A broken file of one format leaves the other's latest in force.
        latest = _files(found, paths)
        if broken := problems_of(latest):
            problems += broken
            latest = _files(last_good, paths)
        # An upgrade can refuse what was once good.
        files += () if problems_of(latest) else latest
    return Rules(load_rulebook(files), problems)


def _files(contents: Mapping[str, bytes | None], paths: Sequence[str]) -> tuple[RuleFile, ...]:
    return tuple(RuleFile(p, content) for p in paths if (content := contents.get(p)) is not None)
