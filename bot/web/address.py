"""The server's public address: what is wrong with one, and whether GitHub has reached it."""

import ipaddress
import re
from contextlib import suppress
from urllib.parse import urlsplit

from aiohttp import web
from yarl import URL

from bot.queue.schedules import progress, save_progress
from bot.services import Services

_PUBLIC_URL = re.compile(r"(?ai)https?://(?:[a-z0-9.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?[\w./-]*")
_URL_LIMIT = 200
_WEBHOOK = "a webhook arrived"
"""The stored name of the time at which a process last got its first."""


async def note_webhook(services: Services) -> None:
    await save_progress(services.db, _WEBHOOK, services.now())


async def webhook_has_arrived(services: Services) -> bool:
    return _WEBHOOK in await progress(services.db)


def typed_url(typed: str) -> str:
    return typed.strip().rstrip("/").removesuffix("/webhook")


def came_through(request: web.Request, url: str) -> bool:
    """A proxy may leave the port out of `Host`."""
    parsed = URL(url)
    return request.host.lower() in (parsed.host_subcomponent, parsed.host_port_subcomponent)


def url_problem(url: str) -> str | None:
    host = None
    if len(url) <= _URL_LIMIT and _PUBLIC_URL.fullmatch(url):
        with suppress(ValueError):
            urlsplit(url)  # Unlike `URL`, it refuses a malformed IPv6 address.
            host = URL(url).raw_host
    if not host or "" in host.removesuffix(".").split("."):
        return "That is not a URL such as https://whyred.example.org."
    if URL(url).name == "setup":
        return "That is this page's address. Leave out /setup."
    local = host == "localhost" or host.endswith(".localhost")
    with suppress(ValueError):
        local = (address := ipaddress.ip_address(host)).is_loopback or address.is_unspecified
    return f"GitHub cannot reach {host}, and refuses it as a webhook address." if local else None


def is_private(url: str) -> bool:
    """An Enterprise Server may reach it, and github.com cannot."""
    host = URL(url).raw_host or ""
    with suppress(ValueError):
        return not ipaddress.ip_address(host).is_global
    return "." not in host or host.endswith((".local", ".lan", ".internal"))
