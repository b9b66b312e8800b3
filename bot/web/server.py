"""The web application."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from aiohttp import web

from bot.settings import Settings, SettingsError
from bot.tasks.services import Services
from bot.web import health, site, tracker, webhook
from bot.web.keys import SERVICES, SETTINGS, WORKER_IS_HEALTHY

ROUTES = [
    webhook.routes,
    tracker.routes,
]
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
    if worker_is_healthy:
        app[WORKER_IS_HEALTHY] = worker_is_healthy
    app.add_routes(health.routes)
    if not health_only:
        for routes in ROUTES:
            app.add_routes(routes)
        site.install(app)
    return app


@asynccontextmanager
async def listening(app: web.Application, host: str, port: int) -> AsyncIterator[int]:
    """Yields the port, which the system picks if it is 0."""
    # No access log: the URLs of set-up and sign-in hold secrets.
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
