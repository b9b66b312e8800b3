"""Adds the pages, their JSON, sign-in and set-up to the server."""

from aiohttp import web

from bot.web import access, report_api
from bot.web.keys import SERVICES
from bot.web.session import sessions


def install(app: web.Application) -> None:
    app[access.ANSWERS] = access.answer_cache(app[SERVICES])
    app.middlewares.append(sessions)
    app.add_routes(report_api.routes)
