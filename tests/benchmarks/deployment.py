"""What the benchmarks of the running server share."""

import contextlib
import os
import tempfile
from pathlib import Path

from tests.harness import Bot
from tests.harness.postgres import Postgres
from tests.simulator import GitHub


def postgres_for(database):
    """None for SQLite."""
    return Postgres() if database == "postgresql" else contextlib.nullcontext()


@contextlib.contextmanager
def deployment(postgres=None, **options):
    with tempfile.TemporaryDirectory() as folder, GitHub() as github:
        url = postgres and postgres.create_database()
        with Bot(github, Path(folder), database_url=url, **options) as bot:
            yield bot


def spawn_worker(bot, machine):
    """With a data folder of its own, so that only its heartbeat shows others that it is alive."""
    bot.env["WHYRED_DATA_DIR"] = str(bot.data_dir / machine)
    return bot.spawn(web=False)


def usage(pid):
    """CPU seconds and resident MB of a process and its descendants. Linux only."""
    process = Path(f"/proc/{pid}")
    try:
        fields = (process / "stat").read_text().rpartition(")")[2].split()
        children = [c for f in process.glob("task/*/children") for c in f.read_text().split()]
    except (FileNotFoundError, ProcessLookupError):
        return 0, 0
    cpu = sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")
    memory = int(fields[21]) * os.sysconf("SC_PAGE_SIZE") / 1e6
    return tuple(map(sum, zip((cpu, memory), *map(usage, children), strict=True)))
