"""A pull request whose 100 jobs each fail the same 200 tests, with 50 readers of its page.

python -m tests.benchmarks.large_report [sqlite|postgresql]

The readers open the page and poll it as it does, every 5 seconds. Meanwhile webhooks arrive, and
the report is rebuilt twice, so that all of them load it again.
"""

import asyncio
import itertools
import re
import statistics
import sys
import time
from pathlib import Path

import aiohttp

from tests.benchmarks.deployment import deployment, postgres_for, usage
from tests.benchmarks.webhooks import failed_jobs, send
from tests.harness import logs
from tests.simulator import PASS, actions_log

JOBS, TESTS, READERS = 100, 200, 50
POLL, SECONDS = 5, 45
MEGABYTES, POLL_RATIO, WEBHOOK_SECONDS = 300, 2, 1


def large_pull(repo):
    """Each job's failures are on other lines of its log."""
    names, tests = [f"test ({n})" for n in range(JOBS)], [f"test_case_{n}" for n in range(TESTS)]
    repo.push().run(dict.fromkeys(names, PASS))
    pull = repo.open_pull()
    outputs = (logs.pytest(*tests, before="Collecting\n" * n) for n in range(JOBS))
    pull.run(dict(zip(names, map(actions_log, outputs), strict=True)))
    return pull


async def fetch(session, url, version=None):
    """The version that the page has, and its size."""
    async with session.get(url, headers={"If-None-Match": f'"{version}"'}) as answer:
        assert answer.status in (200, 304), answer.status
        text = await answer.text()
    return (re.search(r'data-version="(\w+)"', text)[1] if text else version), len(text)


async def read(session, url, until):
    """Returns how many versions it has seen."""
    seen, version = set(), None
    while time.monotonic() < until:
        version, _ = await fetch(session, url, version)
        seen.add(version)
        await asyncio.sleep(POLL)
    return len(seen)


async def under_load(bot, pull, url):
    """The waits of the webhooks, and the fewest versions that a reader saw."""
    until, requests = time.monotonic() + SECONDS, failed_jobs(bot.github.create_repo(), range(10))

    async def rebuild():
        for name in ("one", "two"):
            await asyncio.sleep(SECONDS / 5)
            pull.label(name)

    webhooks = itertools.takewhile(lambda _: time.monotonic() < until, itertools.cycle(requests))
    async with aiohttp.ClientSession() as session:
        readers = [read(session, url, until) for _ in range(READERS)]
        waits, _, *seen = await asyncio.gather(send(bot.url, webhooks, 1), rebuild(), *readers)
    return waits, min(seen)


async def poll_against_health(bot, url):
    """The page's size, and the median seconds of each. They take turns."""
    times = {url: [], f"{bot.url}/healthz": []}
    async with aiohttp.ClientSession() as session:
        version, size = await fetch(session, url)
        for address in [*times] * 500:
            began = time.perf_counter()
            async with session.get(address, headers={"If-None-Match": f'"{version}"'}) as answer:
                await answer.read()
            times[address].append(time.perf_counter() - began)
            assert answer.status == (304 if address == url else 200)
    return size, *map(statistics.median, times.values())


def peak_megabytes(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1000


def main(database="sqlite"):
    with postgres_for(database) as postgres, deployment(postgres, fast=False) as bot:
        repo = bot.github.create_repo()
        bot.settle()
        began, pull = time.monotonic(), large_pull(repo)
        bot.settle(within=5, timeout=600)
        assert f"Fix {TESTS} new failures in {JOBS} jobs" in pull.sticky.body
        print(f"reported in {time.monotonic() - began:.0f} s")
        if not postgres:
            pages, size = (bot.query(f"PRAGMA {it}")[0][0] for it in ("page_count", "page_size"))
            print(f"database: {pages * size / 1e6:.1f} MB")
        url = f"{bot.url}/{repo.full_name}/pull/{pull.number}"
        waits, versions = asyncio.run(under_load(bot, pull, url))
        assert versions >= 2, "the report was not rebuilt while it was read"
        bot.settle(within=5, timeout=600)
        size, poll, health = asyncio.run(poll_against_health(bot, url))
        peak, with_children = peak_megabytes(bot.process.pid), usage(bot.process.pid)[1]
    print(f"page: {size / 1000:.0f} KB; poll {poll * 1000:.2f} ms, /healthz {health * 1000:.2f} ms")
    print(f"{len(waits)} webhooks, the slowest {max(waits):.2f} s")
    print(f"MB at the end, with the idle children that scan logs: {with_children:.0f}")
    rows = [
        ("The server's peak MB", round(peak), MEGABYTES),
        ("An unchanged poll, against /healthz", round(poll / health, 2), POLL_RATIO),
        (
            "Webhooks' p99, seconds",
            round(statistics.quantiles(waits, n=100)[-1], 2),
            WEBHOOK_SECONDS,
        ),
    ]
    for name, measured, target in rows:
        print(f"{name}: {measured}, target {target}{'' if measured < target else '  MISSED'}")
    return any(measured >= target for _, measured, target in rows)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
