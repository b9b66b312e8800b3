"""Which repositories a request may see. One that it may not looks like one that does not exist."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, TypeVar

from aiohttp import web
from cachetools import TTLCache

from bot.concurrency import each
from bot.github import people
from bot.github.errors import GitHubError
from bot.model.repo import Repo
from bot.repos.installations import recheck
from bot.repos.store.installations import (
    Installed,
    all_installed,
    installed_as,
    installed_under,
    is_known,
)
from bot.services import Services
from bot.web.session import forget_session, token_of
from bot.web.shared import SERVICES, SETTINGS

T = TypeVar("T")

ANSWERS = web.AppKey("access_answers", TTLCache[tuple[bytes, str], Any])
MAX_ANSWERS = 5000
RECHECK_TIMEOUT = 5


def answer_cache(services: Services) -> TTLCache[tuple[bytes, str], Any]:
    return TTLCache(
        MAX_ANSWERS, services.timing.access_lifetime, lambda: services.now().timestamp()
    )


async def readable_repo(request: web.Request) -> Repo:
    """The repository that the path's `owner` and `repo` name. Raises 404 if it is closed."""
    name = f"{request.match_info['owner']}/{request.match_info['repo']}"
    if repo := await _if_readable(request, name):
        return repo
    raise web.HTTPNotFound


async def is_withheld(request: web.Request, repo: Repo, sibling: str) -> bool:
    """Whether what `repo` has read in its owner's `sibling` must be kept from the visitor."""
    services, name = request.app[SERVICES], f"{repo.owner}/{sibling}"
    if await is_known(services.db, name):
        return not await _if_readable(request, name)

    # It may be a public one without the App, or a private one that was renamed or removed since.
    async def ask() -> bool:
        try:
            async with asyncio.timeout(RECHECK_TIMEOUT):
                return await services.api(repo).is_public(sibling)
        except (GitHubError, TimeoutError):
            return False

    return not await _ask(request, "", name, ask)


async def _if_readable(request: web.Request, name: str) -> Repo | None:
    services, token = request.app[SERVICES], await token_of(request)
    stored = await installed_under(services.db, name)
    if request.app[SETTINGS].whyred_public_pages:
        try:
            if repo := await _if_public(services, stored):
                return repo
        except (GitHubError, TimeoutError):
            if not token:
                raise web.HTTPServiceUnavailable from None
    if token:
        # GitHub is asked whether or not the name is stored, so that no delay or error tells.
        # What it said while the repository was public does not hold once it is private.
        about = f"{name.lower()} {stored and stored.repo.private}"
        repo_id = await _ask(
            request, token, about, lambda: people.readable_id(services.github, token, name)
        )
        if repo_id and (installed := await installed_as(services.db, repo_id)):
            return installed.repo
    return None


async def listed_repos(request: web.Request) -> list[Installed]:
    """The routine sync of each installation keeps these current; no call is made for them."""
    services = request.app[SERVICES]
    readable: frozenset[int] = frozenset()
    if token := await token_of(request):
        readable = await _ask(
            request, token, "", lambda: people.readable_ids(services.github, token)
        )
    public_pages = request.app[SETTINGS].whyred_public_pages
    oldest = _ago(services, services.timing.unconfirmed_timeout)
    return [
        it
        for it in await all_installed(services.db)
        if it.repo.id in readable or (public_pages and it.public_since(oldest))
    ]


async def confirmed_among(request: web.Request, listed: Sequence[Installed]) -> list[Repo]:
    """Text from logs needs as recent an answer as a repository's own pages do."""

    async def confirmed(it: Installed) -> Repo | None:
        if it.repo.private or not request.app[SETTINGS].whyred_public_pages:
            return it.repo  # Only the visitor's token can have listed it.
        with suppress(GitHubError, TimeoutError):
            return await _if_public(request.app[SERVICES], it)
        return None

    return list(filter(None, await each(map(confirmed, listed))))


async def _if_public(services: Services, installed: Installed | None) -> Repo | None:
    """A webhook can be late or lost, so only a recent answer of the API counts."""
    if not installed or installed.repo.private or installed.suspended:
        return None
    if installed.public_since(_ago(services, services.timing.access_lifetime)):
        return installed.repo
    oldest = _ago(services, services.timing.unconfirmed_timeout)
    try:
        async with asyncio.timeout(RECHECK_TIMEOUT):
            await recheck(services, installed.repo)
    except (GitHubError, TimeoutError):
        if not installed.public_since(oldest):
            raise
    installed = await installed_as(services.db, installed.repo.id)
    return installed.repo if installed and installed.public_since(oldest) else None


async def _ask(request: web.Request, token: str, about: str, ask: Callable[[], Awaitable[T]]) -> T:
    answers, key = request.app[ANSWERS], (hashlib.sha256(token.encode()).digest(), about)
    try:
        answer: T = answers[key]
    except KeyError:
        try:
            answer = answers[key] = await ask()
        except GitHubError as error:
            if error.status != 401:
                raise web.HTTPServiceUnavailable from None
            await forget_session(request)
            raise web.HTTPUnauthorized from None
    return answer


def _ago(services: Services, seconds: float) -> datetime:
    return services.now() - timedelta(seconds=seconds)
