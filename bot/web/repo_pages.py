"""The list of repositories, and each one's trunk."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from aiohttp import web

from bot.github.errors import GitHubError
from bot.model.facts import HISTORY_DAYS
from bot.repos.control_issues import known_incidents
from bot.repos.rules import stored_rulebook
from bot.trunk.overview import common_causes
from bot.trunk.rollup import current_rollup, current_summaries, trunk_grid
from bot.trunk.store.rollups import summaries, unhealthy_tests
from bot.web.access import RECHECK_TIMEOUT, confirmed_among, listed_repos, readable_repo
from bot.web.address import webhook_has_arrived
from bot.web.api.repos import ReposResponse, TrunkResponse
from bot.web.render import Data, page, page_number, search_words
from bot.web.shared import API_REPO, REPO, SERVICES

routes = web.RouteTableDef()

REPOS_A_PAGE = 100
COMMITS_A_PAGE = 25
TOP_CAUSES = 8


@page(routes, "/", "/api/repos", "repos.html", ReposResponse)
async def repos(request: web.Request) -> Data:
    services, number, search = request.app[SERVICES], page_number(request), search_words(request)
    found = [
        it for it in await listed_repos(request) if search.lower() in it.repo.full_name.lower()
    ]
    shown = found[(number - 1) * REPOS_A_PAGE : number * REPOS_A_PAGE]
    ids = [it.repo.id for it in shown]
    trunks = await current_summaries(services, [it.repo for it in shown])
    unhealthy = await unhealthy_tests(services.db, ids)
    with_causes = [it for it in shown if it.repo.id in trunks and trunks[it.repo.id].causes]
    compared = await confirmed_among(request, with_causes if len(shown) > 1 else ())
    return {
        "configured": services.github.configured,
        "webhooks_arrive": "setup_action" in request.query and await webhook_has_arrived(services),
        "install_url": None if found or search else await _install_url(request),
        "search": search,
        "page": number,
        "more": len(found) > number * REPOS_A_PAGE,
        "days": HISTORY_DAYS,
        "causes": common_causes({it.full_name: trunks[it.id] for it in compared})[:TOP_CAUSES],
        "repos": [
            {
                "repo": it.repo,
                "suspended": it.suspended,
                "trunk": trunks.get(it.repo.id),
                "unhealthy_tests": unhealthy.get(it.repo.id, 0),
            }
            for it in shown
        ],
    }


async def _install_url(request: web.Request) -> str | None:
    with suppress(GitHubError, TimeoutError):
        async with asyncio.timeout(RECHECK_TIMEOUT):
            return await request.app[SERVICES].github.install_url()
    return None


@page(routes, REPO, API_REPO, "trunk.html", TrunkResponse)
async def trunk(request: web.Request) -> Data:
    services, repo = request.app[SERVICES], await readable_repo(request)
    number, workflow = page_number(request), request.query.get("workflow")
    rulebook = await stored_rulebook(services, repo)
    offset = (number - 1) * COMMITS_A_PAGE
    grid = await trunk_grid(services, repo, rulebook, COMMITS_A_PAGE + 1, offset, workflow)
    rollup = await current_rollup(services, repo)
    summary = (await summaries(services.db, [repo.id])).get(repo.id)
    causes = sorted(rollup.causes if rollup else (), key=lambda c: (-c.pulls, -c.seconds))
    slowest = sorted(causes, key=lambda cause: -cause.seconds)[:TOP_CAUSES]
    return {
        "repo": repo,
        "page": number,
        "more": len(grid.rows) > COMMITS_A_PAGE,
        "workflow": workflow,
        "grid": replace(grid, rows=grid.rows[:COMMITS_A_PAGE]),
        "incidents": await known_incidents(services, repo),
        "totals_at": rollup.at if rollup else None,
        "days": HISTORY_DAYS,
        "strip": summary.strip if summary else "",
        "unhealthy_tests": (await unhealthy_tests(services.db, [repo.id])).get(repo.id, 0),
        "losses": rollup.losses if rollup else None,
        "broken": rollup.broken if rollup else (),
        "causes_by_pulls": [cause for cause in causes[:TOP_CAUSES] if cause.pulls],
        "causes_by_time": slowest,
    }
