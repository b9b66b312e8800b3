"""Wires the parts together."""

import asyncio
import gc
import logging
import math
import signal
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, closing, suppress
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from bot.chat import Chat
from bot.ci.systems import ci_accounts
from bot.db.database import Database
from bot.diagnose.redact import redact
from bot.github.app import GitHubApp
from bot.github.dry_run import withholding
from bot.github.session import open_session
from bot.logs import configure_logging
from bot.model.dry_run import WithheldWrite
from bot.model.timing import Timing
from bot.queue.enqueue import StoredQueue
from bot.repos.store.dry_run import record_withheld
from bot.sandbox.scanner import LogScanner
from bot.sandbox.spool import Spool
from bot.services import Services, utc_now
from bot.settings import Settings, SettingsError

log = logging.getLogger(__name__)

REAL_TIMING = Timing()


@asynccontextmanager
async def open_services(
    settings: Settings,
    *,
    timing: Timing = REAL_TIMING,
    now: Callable[[], datetime] = utc_now,
    token: str | None = None,
    temporary: bool = False,
) -> AsyncIterator[Services]:
    """Tasks can be queued, but nothing here runs them. A `token` stands in for the App."""
    credentials, chat = settings.credentials(), settings.chat()
    async with AsyncExitStack() as stack:
        try:
            settings.whyred_data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            spool = stack.enter_context(closing(Spool(settings.whyred_data_dir / "spool")))
            spool.folder()
        except OSError as error:
            raise SettingsError(f"WHYRED_DATA_DIR cannot be written to: {error}") from None
        db = await stack.enter_async_context(
            Database.opened(settings.database, temporary=temporary)
        )
        guard = withholding(partial(_record, db, now), urlsplit(settings.github_api_url).path)
        middlewares = [guard] if settings.whyred_dry_run else []
        session = await stack.enter_async_context(open_session(middlewares=middlewares))
        if settings.whyred_dry_run:
            timing = replace(timing, write_spacing=0, creations_an_hour=math.inf)
        scanner = LogScanner()
        stack.callback(scanner.close)
        yield Services(
            db=db,
            github=GitHubApp(session, settings.github_api_url, timing, credentials, token),
            queue=StoredQueue(db, timing),
            scanner=scanner,
            spool=spool,
            ci_accounts=ci_accounts(session, timing),
            chat=Chat() if settings.whyred_dry_run else chat,  # Apprise sends by itself.
            configured_url=settings.whyred_public_url,
            retention=timedelta(days=settings.whyred_retention_days),
            timing=timing,
            now=now,
            dry_run=settings.whyred_dry_run,
        )


@asynccontextmanager
async def open_temporary_services(
    settings: Settings, *, timing: Timing, token: str | None
) -> AsyncIterator[Services]:
    """With a store of their own, which leaves nothing behind and cannot be a server's."""
    with TemporaryDirectory() as folder:
        private = {"whyred_data_dir": Path(folder), "database_url": None, "whyred_public_url": None}
        settings = settings.model_copy(update=private)
        opening = open_services(settings, timing=timing, token=token, temporary=True)
        async with opening as services, services.scanner.warmed_up():
            yield services


async def _record(
    db: Database, now: Callable[[], datetime], full_name: str | None, write: WithheldWrite
) -> None:
    await record_withheld(db, full_name, write, now())


async def serve(
    settings: Settings,
    *,
    web: bool = True,
    worker: bool = True,
    metrics_port: int | None = None,
    timing: Timing = REAL_TIMING,
    now: Callable[[], datetime] = utc_now,
) -> None:
    """Run until SIGTERM. Without `web`, /healthz and /metrics are served on `metrics_port`."""
    # Imported here because they are slow to load, and `open_services` needs neither.
    from bot.handlers import HANDLERS
    from bot.web.server import build_app, listening
    from bot.web.setup import setup_advice

    gc.freeze()  # What has been imported stays, so the collector need not walk it again.
    # SQLite's thread takes the interpreter's lock for every row, and waits this long each time.
    sys.setswitchinterval(0.0005)
    configure_logging(settings.whyred_log_level, redact)
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    async with AsyncExitStack() as stack:
        services = await stack.enter_async_context(open_services(settings, timing=timing, now=now))
        healthy = None
        if worker:
            from bot.queue.worker import Worker

            own_worker = Worker(services, HANDLERS)
            await stack.enter_async_context(own_worker.running())
            healthy = own_worker.healthy
        if (port := settings.port if web else metrics_port) is not None:
            app = build_app(services, settings, healthy, health_only=not web)
            port = await stack.enter_async_context(listening(app, settings.host, port))
            log.info("listening on http://%s:%d", settings.host, port)
            if web and (advice := await setup_advice(app, port)):
                print(advice, flush=True)  # Not logged: the log is redacted, and often sent on.
        _say_what_is_missing(services.github)
        if services.dry_run:
            log.warning("WHYRED_DRY_RUN is set, so nothing is written to GitHub")
        # Set-up may be finished through another process that shares the data folder.
        while not (services.github.configured or stop.is_set()):
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), timing.heartbeat)
            if not services.github.configured and (credentials := settings.credentials()):
                services.github.configure(credentials)
        await stop.wait()
        log.info("stopping")


def _say_what_is_missing(github: GitHubApp) -> None:
    if github.credentials is None:
        log.warning(
            "no GitHub App is set up, so webhooks are refused: register one at the /setup link "
            "that `whyred serve` prints, or set GITHUB_APP_ID, GITHUB_PRIVATE_KEY and "
            "GITHUB_WEBHOOK_SECRET"
        )
    elif not github.credentials.webhook_secret:
        log.warning("GITHUB_WEBHOOK_SECRET is not set, so webhooks are refused")
