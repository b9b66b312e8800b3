"""The web application."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.log import server_logger

from bot.services import Services
from bot.settings import Settings, SettingsError
from bot.web import health, site, tracker, uploads, webhook
from bot.web.shared import SERVICES, SETTINGS, WEBHOOK_HEARD, WORKER_IS_HEALTHY

LONGEST_SHUTDOWN = 5


def build_app(
    services: Services,
    settings: Settings,
    worker_is_healthy: Callable[[], bool] | None,
    *,
    health_only: bool = False,
) -> web.Application:
    app = web.Application()
    app[SERVICES], app[SETTINGS] = services, settings
    app[WEBHOOK_HEARD] = asyncio.Event()
    if worker_is_healthy:
        app[WORKER_IS_HEALTHY] = worker_is_healthy
    app.add_routes(health.routes)
    if not health_only:
        app.add_routes([*webhook.routes, *tracker.routes, *uploads.routes])
        site.install(app)
    return app


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int) -> AsyncIterator[int]:
    """Yields the port, which the system picks if it is 0."""
    # No access log: the URLs of set-up and sign-in hold secrets.
    server_logger.addFilter(_is_our_fault)
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=LONGEST_SHUTDOWN)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            raise SettingsError(
                f"cannot listen on {host}:{port} (check HOST and PORT): {error.strerror}"
            ) from None
        yield runner.addresses[0][1]
    finally:
        await runner.cleanup()


def _is_our_fault(record: logging.LogRecord) -> bool:
    """Of a request that it cannot parse, aiohttp would log the URL or the header."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)
