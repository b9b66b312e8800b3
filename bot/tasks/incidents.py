"""Keeps the open incidents for the pages, which make no call for them."""

from collections.abc import Iterable

from pydantic import TypeAdapter

from bot.model.repo import Issue, Repo
from bot.model.report import Incident
from bot.store import memos
from bot.tasks.services import Services
from bot.verdict.switches import read_switches

_KEY = "incidents"
_INCIDENTS = TypeAdapter(tuple[Incident, ...])


async def known_incidents(services: Services, repo: Repo) -> tuple[Incident, ...]:
    return _INCIDENTS.validate_python(await memos.recall(services.db, repo.id, _KEY) or ())


async def note_incidents(services: Services, repo: Repo, issues: Iterable[Issue]) -> None:
    incidents = read_switches(issues).incidents
    if incidents != await known_incidents(services, repo):
        value = _INCIDENTS.dump_python(incidents, mode="json")
        await memos.remember(services.db, repo.id, _KEY, value, services.now())
