"""Serves one set of data twice: as a page, and as JSON under `/api`."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import jinja2
from aiohttp import web
from markupsafe import Markup
from pydantic import BaseModel
from yarl import URL

from bot.model.words import counted
from bot.web import wording
from bot.web.session import login_of, oauth_credentials
from bot.web.shared import SERVICES

Data = Mapping[str, Any]
Loader = Callable[[web.Request], Awaitable[Data]]

LAST_PAGE = 1000
SEARCH_LIMIT = 1000

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("bot.web"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
    finalize=wording.without_direction,
)
_TEMPLATES.globals["wording"] = wording
_TEMPLATES.filters.update(
    counted=counted, duration=wording.duration, percent=wording.percent, number="{:,}".format
)


def root_of(request: web.Request) -> str:
    """What a proxy strips from every path, if the public URL has one."""
    return URL(request.app[SERVICES].public_url or "").raw_path.rstrip("/")


async def render(
    request: web.Request, template: str, data: Data, status: int = 200
) -> web.Response:
    text = await markup(request, template, data)
    return web.Response(text=text, status=status, content_type="text/html")


async def markup(request: web.Request, template: str, data: Data) -> Markup:
    context = {
        "root": root_of(request),
        "now": request.app[SERVICES].now(),
        "login": await login_of(request),
        "can_sign_in": oauth_credentials(request) is not None,
        "dry_run": request.app[SERVICES].dry_run,
        "api_path": None,
        **data,
    }
    # A report of a thousand jobs must not hold up webhooks.
    text = await asyncio.to_thread(lambda: _TEMPLATES.get_template(template).render(context))
    return Markup(text)


def as_json(shape: type[BaseModel], data: Data, status: int = 200) -> web.Response:
    """Serves the fields that `shape`, a type of `bot.web.api`, names."""
    return web.json_response(text=shape.model_validate(data).model_dump_json(), status=status)


def page(
    routes: web.RouteTableDef,
    path: str,
    api_path: str,
    template: str,
    shape: type[BaseModel],
    **helpers: object,
) -> Callable[[Loader], Loader]:
    """`helpers` are for the template alone."""

    def register(load: Loader) -> Loader:
        @routes.get(api_path, name=template)
        async def json(request: web.Request) -> web.Response:
            return await asyncio.to_thread(as_json, shape, await load(request))

        @routes.get(path)
        async def html(request: web.Request) -> web.Response:
            twin = request.app.router[template].url_for(**request.match_info)
            extras = {"api_path": twin.with_query(request.query), **helpers}
            return await render(request, template, {**await load(request), **extras})

        return load

    return register


def page_number(request: web.Request) -> int:
    given = request.query.get("page", "1")
    if not (len(given) < 10 and given.isdecimal() and 1 <= int(given) <= LAST_PAGE):
        raise web.HTTPBadRequest(text=f"page must be a number from 1 to {LAST_PAGE}.")
    return int(given)


def search_words(request: web.Request) -> str:
    words = request.query.get("q", "").strip()
    if len(words) > SEARCH_LIMIT:
        raise web.HTTPBadRequest(text=f"A search can have at most {SEARCH_LIMIT} characters.")
    return words
