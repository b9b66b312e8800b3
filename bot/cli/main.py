"""The `whyred` command."""

import gc
import io
import logging
import os
import sys
from importlib import import_module

import typer

from bot.cli.errors import message_of

# Name: the function or `typer.Typer` behind it, and its line in the help.
COMMANDS = {
    "serve": ("bot.cli.serve:serve", "Run the bot: the web server and a worker."),
    "worker": ("bot.cli.serve:worker", "Run a worker alone."),
    "explain": ("bot.cli.explain:explain", "Say why the jobs with these logs failed."),
    "pr": ("bot.cli.pr:pr", "Print the report for a pull request."),
    "mcp": ("bot.mcp.server:serve", "Serve coding agents over MCP."),
    "action": ("bot.cli.action:action", "Report from inside a GitHub workflow."),
    "rules": ("bot.cli.rules:app", "Check, test and backtest rules."),
    "backfill": ("bot.cli.backfill:backfill", "Read a repository's past runs."),
    "upload": ("bot.cli.upload:upload", "Send test reports or a job's log to the server."),
    "quarantine": ("bot.cli.quarantine:quarantine", "Run tests, and pass over quarantined ones."),
    "tokens": ("bot.cli.tokens:app", "Create, list and revoke upload tokens."),
    "doctor": ("bot.cli.doctor:doctor", "Check the set-up and say what to fix."),
    "tasks": ("bot.cli.tasks:app", "List the tasks that were set aside, and run them again."),
}

_WAIT_FOR_SCANS = ("pr", "action")


def build_app(chosen: str | None) -> typer.Typer:
    """Only the chosen command is imported, so that `explain` loads no server library."""
    app = typer.Typer(
        help="Says why CI is red, and whether it is your change.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for name, (target, summary) in COMMANDS.items():
        if name != chosen:
            app.command(name, short_help=summary)(lambda: None)
            continue
        module, _, attribute = target.partition(":")
        command = getattr(import_module(module), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _start_scanning_processes() -> None:
    """They take half as long to load as the command does, so idle cores begin on them at once."""
    from bot.sandbox.processes import BUILTIN_PROCESSES, start_early

    start_early("bot.sandbox.scanner", min(BUILTIN_PROCESSES, (os.cpu_count() or 1) - 1))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A Windows code page lacks most letters.
    try:
        chosen = next((word for word in sys.argv[1:] if not word.startswith("-")), None)
        if chosen in _WAIT_FOR_SCANS:
            _start_scanning_processes()
        # Imports leave little garbage, and looking for it costs a sixth of a short command's time.
        gc.disable()
        app = build_app(chosen)
        gc.freeze()
        gc.enable()
        app(prog_name="whyred")
    except Exception as error:
        logging.getLogger(__name__).debug("command failed", exc_info=True)
        sys.exit(f"whyred: {message_of(error)}")
