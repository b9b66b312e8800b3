"""A pull request's latest report, in Dr. CI's format."""

from dataclasses import replace

from aiohttp import web

from bot.model.report import Report
from bot.report.dr_ci import dr_ci_json
from bot.store.pulls import latest_report
from bot.web.access import readable_repo
from bot.web.keys import SERVICES
from bot.web.paths import API_REPO, NUMBER

routes = web.RouteTableDef()


async def requested_report(request: web.Request) -> Report:
    repo = await readable_repo(request)
    number = int(request.match_info["number"])
    if report := await latest_report(request.app[SERVICES].db, repo.id, number):
        return replace(report, repo=repo)
    raise web.HTTPNotFound


@routes.get(f"{API_REPO}/pulls/{NUMBER}")
async def dr_ci_report(request: web.Request) -> web.Response:
    return web.json_response(dr_ci_json(await requested_report(request)))
