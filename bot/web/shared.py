"""What request handlers share: the keys of the application, and the parts of routes."""

import asyncio
from collections.abc import Callable

from aiohttp import web

from bot.services import Services
from bot.settings import Settings

SERVICES = web.AppKey("services", Services)
SETTINGS = web.AppKey("settings", Settings)
WORKER_IS_HEALTHY = web.AppKey[Callable[[], bool]]("worker_is_healthy")
"""Absent where the process runs no worker."""
WEBHOOK_HEARD = web.AppKey("webhook_heard", asyncio.Event)

REPO = r"/{owner:[A-Za-z0-9][A-Za-z0-9_.-]{0,99}}/{repo:[A-Za-z0-9_.-]{1,100}}"
API_REPO = f"/api/repos{REPO}"
NUMBER = r"{number:[0-9]{1,9}}"
# The site's own pages are under `/-/`, which no owner is named.
SIGNED_IN = "/-/signed-in"
