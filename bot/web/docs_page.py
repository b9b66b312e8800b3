"""Serves the manual's page on verdicts, which comments link to."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path

from aiohttp import web
from markdown_it import MarkdownIt

from bot.web.render import render

routes = web.RouteTableDef()

# A wheel carries the page within the package; a checkout has it in `docs/`.
_PACKAGED = Path(__file__).with_name("verdicts.md")
_SOURCE = _PACKAGED if _PACKAGED.exists() else Path(__file__).parents[2] / "docs" / "verdicts.md"
_LINK_TO_ANOTHER_PAGE = re.compile(r"\[([^\]]+)\]\([\w./-]+\.md(?:#[\w-]*)?\)")


@routes.get("/docs/verdicts")
async def verdicts(request: web.Request) -> web.Response:
    return await render(request, "docs.html", {"html": _html()})


@cache
def _html() -> str:
    markdown = MarkdownIt("js-default")
    tokens = markdown.parse(_LINK_TO_ANOTHER_PAGE.sub(r"\1", _SOURCE.read_text(encoding="utf-8")))
    for token, following in pairwise(tokens):
        token.attrs.pop("style", None)  # A column's alignment, which the policy would block.
        if token.type == "heading_open":
            token.attrSet("id", "-".join(re.findall(r"\w+", following.content.lower())))
    return str(markdown.renderer.render(tokens, markdown.options, {}))
