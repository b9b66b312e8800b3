"""`whyred serve` and `whyred worker`."""

import asyncio
from typing import Annotated

import typer

from bot import app
from bot.settings import load_settings


def serve(
    worker: Annotated[
        bool, typer.Option(help="With --no-worker, tasks are left to `whyred worker`.")
    ] = True,
) -> None:
    """Run the bot: receive webhooks on PORT, serve the pages, and do the work."""
    asyncio.run(app.serve(load_settings(), worker=worker))


def worker(
    metrics_port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve /metrics and /healthz here.")
    ] = None,
) -> None:
    """Do the work that web processes queue in the same database."""
    asyncio.run(app.serve(load_settings(), web=False, metrics_port=metrics_port))
