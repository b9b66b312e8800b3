"""Pull requests: the open ones, each one's full report, and that report in Dr. CI's format."""

import asyncio
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple, TypeVar

from aiohttp import web
from cachetools import TTLCache

from bot.concurrency import KeyedLock
from bot.github.errors import GitHubError
from bot.model.digest import digest
from bot.model.repo import Repo
from bot.model.report import PullState, Report
from bot.report import advice
from bot.report.dr_ci import dr_ci_json
from bot.report.groups import Section, sections_of
from bot.report.headline import headline, rules_alarm
from bot.report.quotes import doubt_about, shown_lines
from bot.results.store.artifacts import artifacts_at
from bot.services import Services
from bot.triage.progress import with_live_counts
from bot.triage.store.pulls import ReportVersion, latest_report, open_states, report_version
from bot.web.access import readable_repo
from bot.web.api.pulls import DrCiResponse, PullsResponse, ReportResponse
from bot.web.render import Data, as_json, markup, page, page_number, render
from bot.web.shared import API_REPO, NUMBER, REPO, SERVICES

T = TypeVar("T")

routes = web.RouteTableDef()

PULLS_A_PAGE = 25
JOBS_A_PAGE = 25
FAILURES_KEPT = 30_000
"""In the reports that stay in memory for their next reader."""
PAGES_KEPT = 16
OPEN_PULLS_LIFETIME = 600
GITHUB_TIMEOUT = 5


class SortedReport(NamedTuple):
    report: Report
    head: Sequence[Section]
    queue: Sequence[Section]


def _size(it: SortedReport) -> int:
    return min(FAILURES_KEPT, 100 + sum(len(judged.findings) for judged in it.report.verdicts))


# Reading a large report costs a second, so its readers take turns and share one copy.
_turns = KeyedLock()
_recent: TTLCache[tuple[int, int, datetime | None], SortedReport] = TTLCache(
    FAILURES_KEPT, ttl=60, getsizeof=_size
)
# All who follow a report ask for each new version within one poll.
_rendered: TTLCache[Hashable, Data] = TTLCache(PAGES_KEPT, ttl=10)


@routes.get(f"{API_REPO}/pulls/{NUMBER}")
async def dr_ci_report(request: web.Request) -> web.Response:
    repo, number, version = await _pull_in(request)
    async with _turns(repo.id):
        if found := await _report(request.app[SERVICES], repo, number, version):
            return await asyncio.to_thread(lambda: as_json(DrCiResponse, dr_ci_json(found.report)))
    raise web.HTTPNotFound


@routes.get(f"{API_REPO}/pulls/{NUMBER}/report")
async def report_json(request: web.Request) -> web.Response:
    repo, number, version = await _pull_in(request)
    async with _turns(repo.id):
        data = dict(await _report_data(request.app[SERVICES], repo, number, version))
        if (report := data["report"]) and "page" in request.query:
            shown = _page_of(report.verdicts, page_number(request))
            data["report"] = replace(report, verdicts=shown)
        return await asyncio.to_thread(as_json, ReportResponse, data)


@routes.get(f"{REPO}/pull/{NUMBER}")
async def report_page(request: web.Request) -> web.Response:
    """The page asks for itself every few seconds, naming the version that it shows."""
    services, (repo, number, version) = request.app[SERVICES], await _pull_in(request)
    tag, at = digest(repo, version), page_number(request)
    if any(known.value == tag for known in request.if_none_match or ()):
        return web.Response(status=304)
    if not version:
        on_github = await _open_on_github(services, repo)
        if on_github is not None and str(number) not in on_github:
            raise web.HTTPNotFound
    key = repo.id, number, tag, at, request.query.get("job")
    async with _turns(repo.id):
        if not (shown := _rendered.get(key)):
            shown = _rendered[key] = await _shown(request, repo, number, version)
    return await render(request, "pull.html", {**shown, "version": tag})


async def _shown(
    request: web.Request, repo: Repo, number: int, version: ReportVersion | None
) -> Data:
    data, at = (
        await _report_data(request.app[SERVICES], repo, number, version),
        page_number(request),
    )
    verdicts = data["report"].verdicts if data["report"] else ()
    alone = [judged for judged in verdicts if str(judged.job.id) == request.query.get("job")]
    about = {
        "repo": repo,
        "number": number,
        "headline": data["headline"],
        "is_final": bool(data["report"] and data["report"].final),
        "api_path": request.rel_url.with_path(f"/api/repos/{repo.full_name}/pulls/{number}/report"),
    }
    extras = {
        "jobs": alone or _page_of(verdicts, at),
        "alone": bool(alone),
        "page": at,
        "more": len(verdicts) > at * JOBS_A_PAGE,
        "doubt_about": doubt_about,
        "shown_lines": shown_lines,
        "advice": advice,
    }
    return about | {"body": await markup(request, "report.html", {**data, **about, **extras})}


async def _pull_in(request: web.Request) -> tuple[Repo, int, ReportVersion | None]:
    repo, number = await readable_repo(request), int(request.match_info["number"])
    return repo, number, await report_version(request.app[SERVICES].db, repo.id, number)


def _page_of(items: Sequence[T], number: int, size: int = JOBS_A_PAGE) -> Sequence[T]:
    return items[(number - 1) * size : number * size]


async def _report(
    services: Services, repo: Repo, number: int, version: ReportVersion | None
) -> SortedReport | None:
    if not version:
        return None
    key = repo.id, number, version.judged_at
    if found := _recent.get(key):
        return found
    for older in [it for it in _recent if it[:2] == key[:2]]:
        _recent.pop(older, None)
    if report := await latest_report(services.db, repo.id, number):
        found = _recent[key] = await asyncio.to_thread(_sorted, report)
    return found


async def _report_data(
    services: Services, repo: Repo, number: int, version: ReportVersion | None
) -> Data:
    data = {"repo": repo, "number": number, "headline": None, "report": None, "artifacts": []}
    if not (found := await _report(services, repo, number, version)):
        return data
    report, head, queue = found
    report = replace(await with_live_counts(services, repo, report), repo=repo)
    shas = filter(None, (report.pull.head_sha, report.queue_sha))
    return data | {
        "headline": _headline(report, head, queue),
        "report": report,
        "head": head,
        "queue": queue,
        "artifacts": [it for sha in shas for it in await artifacts_at(services.db, repo.id, sha)],
    }


@page(routes, f"{REPO}/pulls", f"{API_REPO}/pulls", "pulls.html", PullsResponse)
async def pulls(request: web.Request) -> Data:
    services, repo = request.app[SERVICES], await readable_repo(request)
    number, wanted = page_number(request), request.query.get("state")
    if wanted not in (None, *PullState):
        raise web.HTTPBadRequest(text=f"state must be one of {', '.join(PullState)}.")
    states = await open_states(services.db, repo.id)
    numbers = [pull for pull, state in states.items() if wanted in (None, state)]
    listed = []
    async with _turns(repo.id):
        for pull in _page_of(numbers, number, PULLS_A_PAGE):
            version = await report_version(services.db, repo.id, pull)
            if found := await _report(services, repo, pull, version):
                listed.append({"pull": found.report.pull, "headline": _headline(*found)})
    more = len(numbers) > number * PULLS_A_PAGE
    is_last = not more and (listed or number == 1)
    on_github = await _open_on_github(services, repo) if is_last and not wanted else {}
    without_report = [
        {"number": int(pull), "title": title}
        for pull, title in (on_github or {}).items()
        if not await report_version(services.db, repo.id, int(pull))
    ]
    return {
        "repo": repo,
        "page": number,
        "more": more,
        "state": wanted,
        "counts": Counter(states.values()),
        "pulls": listed,
        "without_report": None if on_github is None else without_report,
    }


async def _open_on_github(services: Services, repo: Repo) -> dict[str, str] | None:
    """Titles by number, or None if GitHub does not say. No event tells of the older ones."""

    async def ask() -> dict[str, str]:
        async with asyncio.timeout(GITHUB_TIMEOUT):
            listed = await services.api(repo).open_pulls()
        return {str(pull.number): pull.title for pull in listed}

    with suppress(GitHubError, TimeoutError):
        async with _turns(repo.id, "open pulls"):
            return await services.cached(repo, "open-pulls", ask, OPEN_PULLS_LIFETIME)
    return None


def _sorted(report: Report) -> SortedReport:
    parts = (report.of_head(), report.of_queue())
    return SortedReport(report, *(sections_of(part.verdicts) for part in parts))


def _headline(report: Report, head: Sequence[Section], queue: Sequence[Section]) -> Data:
    is_clear = report.state in (PullState.UNRELATED, PullState.PASSED)
    has_results = report.passed or report.verdicts
    return {
        "state": ("clear" if has_results else "empty") if is_clear else report.state,
        "text": headline(report, head, queue).words,
        "sign": "rules"
        if rules_alarm(report.rules_review) and not report.fails_gate
        else report.state,
    }
