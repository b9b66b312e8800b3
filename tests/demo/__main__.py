"""Print what the real server writes on simulated pull requests, then serve its pages."""

import argparse
import contextlib
import signal
import sys
import tempfile
import time
import zlib
from pathlib import Path

from tests.demo.history import fill
from tests.demo.pulls import read_logs, tell
from tests.harness import Bot
from tests.simulator import GitHub


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.demo", description=__doc__)
    parser.add_argument("logs", nargs="*", help="logs of failed jobs, plain or gzipped")
    parser.add_argument(
        "--serve",
        action=argparse.BooleanOptionalAction,
        default=sys.stdin.isatty() and sys.stdout.isatty(),
        help="serve the pages until Ctrl-C; the default in a terminal",
    )
    arguments = parser.parse_args()
    try:
        given_jobs = read_logs(arguments.logs)
    except (OSError, EOFError, zlib.error) as error:
        parser.error(f"a log cannot be read: {error}")
    with (
        tempfile.TemporaryDirectory() as folder,
        GitHub() as github,
        Bot(github, Path(folder)) as bot,
    ):
        repo = github.create_repo(owner="acme")
        tell(bot, repo, given_jobs)
        if arguments.serve:
            serve_pages(github, bot)
        else:
            print("\nTo see the pages too, run this in a terminal, or as `make demo SERVE=1`.")


def serve_pages(github, bot):
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt):
        print("\nFilling the pages with twelve days of simulated history…", flush=True)
        pull = fill(github, bot)
        home = f"{bot.url}/{pull.repo.full_name}"
        print(
            f"\n  Repositories  {bot.url}/ (sign in to see a private one)"
            f"\n  Trunk         {home}"
            f"\n  A report      {home}/pull/{pull.number}"
            f"\n  Flaky tests   {home}/tests"
            f"\n  Rules         {home}/rules"
            "\n\nPress Ctrl-C to stop.",
            flush=True,
        )
        while bot.process.alive:
            time.sleep(1)


if __name__ == "__main__":
    main()
