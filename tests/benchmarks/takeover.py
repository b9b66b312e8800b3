"""How long a killed worker's task waits for a worker on another machine, with the real waits.

python -m tests.benchmarks.takeover
"""

import sys
import time

from tests.benchmarks.deployment import deployment, spawn_worker
from tests.harness import eventually, logs
from tests.harness.postgres import Postgres

TARGET = 30


def main():
    with Postgres() as postgres, deployment(postgres, worker=False, fast=False) as bot:
        doomed, github = spawn_worker(bot, "a"), bot.github
        repo = github.create_repo()
        bot.settle()
        hang = github.faults.delay("GET /blobs/log", TARGET / 2)
        pull = repo.open_pull()
        pull.run({"test": logs.pytest("test_total")})
        eventually(lambda: hang.struck)
        spawn_worker(bot, "b")
        doomed.kill()
        killed_at = time.monotonic()
        assert "test_total" in eventually(lambda: pull.sticky).body
        seconds = repo.calls.writes.matching("/comments")[0].at - killed_at
    print(f"from the kill to the comment: {seconds:.1f} s, target {TARGET}")
    return not 0 < seconds <= TARGET


if __name__ == "__main__":
    sys.exit(main())
