"""`whyred action`: what `action.yml` runs."""

import asyncio
import json
import os
from pathlib import Path
from tempfile import NamedTemporaryFile

import typer

from bot.action.event import Invocation, invocation_from
from bot.action.job import run_job
from bot.action.results import ActionResult, render_summary, verdict_of
from bot.app import open_temporary_services
from bot.diagnose.redact import redact
from bot.logs import configure_logging
from bot.model.timing import Timing
from bot.report.dr_ci import dr_ci_json
from bot.settings import Settings, SettingsError, load_settings

# Nothing comes back later, and the job starts well after the run that it reports on has ended.
# Most jobs write only a comment and a check, which need no pause between them.
TIMING = Timing(progress_interval=0, late_log_timeout=15, write_burst=1)
_PERSONAL_TOKENS = ("ghp_", "github_pat_", "gho_", "ghu_")
_OF_AN_APP = ("github_app_id", "github_private_key", "github_private_key_path")


def action() -> None:
    """Report on the event of the GitHub workflow that runs this. It needs GITHUB_TOKEN."""
    settings, invocation = load_settings(), invocation_from(os.environ)
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        raise SettingsError("GITHUB_TOKEN is not set")
    if token.startswith(_PERSONAL_TOKENS) and not settings.whyred_dry_run:
        # Its comment would be a person's, and never be found again.
        raise SettingsError("GITHUB_TOKEN must be the workflow's own, except in a dry run")
    configure_logging(settings.whyred_log_level, redact)
    result = asyncio.run(_run(settings, invocation, token))

    _append("GITHUB_STEP_SUMMARY", render_summary(result, dry_run=settings.whyred_dry_run))
    _append("GITHUB_OUTPUT", "".join(f"{name}={it}\n" for name, it in _outputs(result).items()))
    # The runner obeys commands in what a step prints, so no stranger's text is printed.
    for report in result.reports:
        typer.echo(f"#{report.pull.number}: {verdict_of(report)}")
    for what in dict.fromkeys(result.unread):
        typer.echo(f"::warning::whyred could not read {what}")
    for error in result.errors:
        typer.echo(f"::error::{error}")
    raise typer.Exit(1 if result.errors else 0)


async def _run(settings: Settings, invocation: Invocation, token: str) -> ActionResult:
    own = settings.model_copy(update=dict.fromkeys(_OF_AN_APP))
    async with open_temporary_services(own, timing=TIMING, token=token) as services:
        return await run_job(services, invocation)


def _outputs(result: ActionResult) -> dict[str, object]:
    # A job that failed part of the way may have missed a worse one.
    outputs: dict[str, object] = {"verdict": verdict_of(result.worst)}
    if result.errors and outputs["verdict"] != "blocked":
        outputs["verdict"] = "pending"
    if (report := result.worst) and os.environ.get("GITHUB_OUTPUT"):
        folder = os.environ.get("RUNNER_TEMP") or None
        with NamedTemporaryFile(
            "w", prefix="whyred-", suffix=".json", dir=folder, delete=False
        ) as file:
            json.dump(dr_ci_json(report), file, indent=2)
        outputs |= {"pull-request": report.pull.number, "report": file.name}
    return outputs


def _append(variable: str, text: str) -> None:
    if path := os.environ.get(variable):
        with Path(path).open("a", encoding="utf-8") as file:
            file.write(text)
