"""Print the comments that the real server writes on simulated pull requests."""

import argparse
import tempfile
import zlib
from pathlib import Path

from tests.demo.pulls import read_logs, tell
from tests.harness import Bot
from tests.simulator import GitHub


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.demo", description=__doc__)
    parser.add_argument("logs", nargs="*", help="logs of failed jobs, plain or gzipped")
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


if __name__ == "__main__":
    main()
