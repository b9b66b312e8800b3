"""Time and calls from a failed run to its comment, with the real waits and 50 ms a call."""

import statistics
import sys
import time

from tests.benchmarks.deployment import deployment
from tests.harness import eventually, logs
from tests.simulator import PASS

LATENCY = 0.05
ROUNDS = 5
SECONDS, COLD_CALLS, REFRESH_CALLS = 5, 55, 3

BROKEN = {f"broken ({n})": logs.pytest(f"test_broken_{n}") for n in range(5)}
FAILED = (
    {f"new ({n})": logs.pytest(f"test_new_{n}") for n in range(10)}
    | {f"outage ({n})": logs.apt_outage(f"203.0.113.{n}") for n in range(5)}
    | BROKEN
)
ALL_PASS = dict.fromkeys([*FAILED, *(f"fine ({n})" for n in range(20))], PASS)


def measure(bot, github):
    """The bot has never heard of the installation, the repository, the base or the PR."""
    with github.webhooks.muted():
        repo = github.create_repo()
        repo.push().run(ALL_PASS | BROKEN)
        pull = repo.open_pull(fork=True)
    github.calls.clear()
    started = time.monotonic()
    pull.run(ALL_PASS | FAILED)
    bot.settle(within=5)
    verdicts = list(bot.verdicts(pull).values())
    assert [verdicts.count(v) for v in ("new", "flaky", "broken_trunk")] == [10, 5, 5], verdicts
    written = repo.calls.writes.matching("/comments")[-1].at + LATENCY
    cold = len(repo.calls.counted)

    github.calls.clear()
    pull.label("changes nothing")
    eventually(lambda: repo.calls)
    bot.settle(within=5)
    return written - started, cold, len(repo.calls.counted), len(repo.calls.writes)


def main():
    with deployment(fast=False) as bot:
        bot.github.latency = LATENCY
        bot.settle()
        rounds = [measure(bot, bot.github) for _ in range(ROUNDS)]
    seconds, cold, refresh, writes = zip(*rounds, strict=True)
    print(
        f"Seconds to the comment: first {seconds[0]:.1f}, median {statistics.median(seconds):.1f}"
    )
    rows = [
        ("Seconds to the comment", round(max(seconds), 1), SECONDS),
        ("Counted calls, cold", max(cold), COLD_CALLS),
        ("Counted calls, refresh", max(refresh), REFRESH_CALLS),
        ("Writes, refresh", max(writes), 0),
    ]
    for name, worst, target in rows:
        print(f"{name}: worst {worst}, target {target}{'' if worst <= target else '  MISSED'}")
    return any(worst > target for _, worst, target in rows)


if __name__ == "__main__":
    sys.exit(main())
