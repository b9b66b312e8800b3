"""How fast webhooks are acknowledged: against a bare handler, and during the scan of a huge log.

python -m tests.benchmarks.webhooks
"""

import asyncio
import itertools
import json
import signal
import statistics
import sys
import time
from urllib.parse import urlsplit

from tests.benchmarks.bare_server import bare_server
from tests.benchmarks.deployment import deployment
from tests.harness import eventually, logs
from tests.harness.http import free_port, get_if_listening
from tests.harness.process import Child
from tests.simulator import RUNNING, actions_log

CONNECTIONS, EVENTS, ROUNDS = 32, 3000, 3
LOG_BYTES = 500 * 10**6


def failed_jobs(repo, commits):
    """Signed requests, as bytes, so that sending them costs little. Every one must be stored."""
    webhooks = repo.github.webhooks
    with webhooks.held(copies=0) as held:
        repo.head.run({"test": logs.pytest("test_total")})
    payload = next(it.payload for it in reversed(held) if it.event == "workflow_job")
    requests = []
    for commit in commits:
        payload["workflow_job"]["head_sha"] = f"{commit:040x}"
        body = json.dumps(payload).encode()
        headers = webhooks.headers("workflow_job", body) | {"Content-Length": len(body)}
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        requests.append(f"POST /webhook HTTP/1.1\r\nHost: bot\r\n{lines}\r\n".encode() + body)
    return requests


async def send(url, requests, pause=0.0):
    """Returns the seconds that each took."""
    waits, requests = [], iter(requests)

    async def connection():
        reader, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
        for each in requests:
            started = time.perf_counter()
            writer.write(each)
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 202"), head
            await reader.readexactly(int(head.partition(b"Content-Length:")[2].split()[0]))
            waits.append(time.perf_counter() - started)
            await asyncio.sleep(pause)
        writer.close()

    await asyncio.gather(*(connection() for _ in range(CONNECTIONS)))
    return waits


def rate(url, requests):
    started = time.perf_counter()
    asyncio.run(send(url, requests))
    return len(requests) / (time.perf_counter() - started)


def compare(title, commits, *, worker):
    with deployment(fast=False, worker=worker) as bot:
        repo, port = bot.github.create_repo(), free_port()
        requests = failed_jobs(repo, commits)
        options = {"port": port, "secret": bot.github.app.webhook_secret}
        bare = Child(bare_server, options | {"path": bot.data_dir / "bare.db"}, {}, bot.log_path)
        try:
            url = f"http://127.0.0.1:{port}"
            eventually(lambda: get_if_listening(url))
            rounds = []
            for _ in range(ROUNDS):
                rounds.append((rate(url, requests), rate(bot.url, requests)))
                if worker:
                    bot.settle()
                bot.forget_tasks()
        finally:
            bare.signal(signal.SIGKILL)
    theirs, ours = map(statistics.median, zip(*rounds, strict=True))
    print(f"{title}: {ours:.0f}/s, bare handler {theirs:.0f}/s, ratio {ours / theirs:.2f}")
    return ours / theirs >= 1 / 3


def during_scan():
    with deployment(fast=False) as bot:
        repo, log = bot.github.create_repo(), bot.data_dir.parent / "huge.log"
        line = "2026-01-01T00:00:00.0000000Z tests/test_cart.py::test_case[{}] PASSED [ 42%]\n"
        block = "".join(map(line.format, range(10_000))).encode()
        with log.open("wb") as file:
            file.writelines(itertools.repeat(block, LOG_BYTES // len(block)))
            file.write(actions_log(logs.pytest("test_total")))
        requests, pull = failed_jobs(repo, range(10)), repo.open_pull()
        run = pull.run({"test": RUNNING})
        bot.settle()
        started = time.monotonic()
        run.finish({"test": log})
        until_reported = itertools.takewhile(
            lambda _: not pull.sticky and time.monotonic() < started + 600,
            itertools.cycle(requests),
        )
        waits = asyncio.run(send(bot.url, until_reported, pause=0.1))
        assert "test_total" in pull.sticky.body
    p99 = statistics.quantiles(waits, n=100)[-1]
    print(
        f"during {time.monotonic() - started:.0f} s of fetching and scanning 500 MB: "
        f"{len(waits)} webhooks, p99 {p99 * 1000:.0f} ms, slowest {max(waits) * 1000:.0f} ms"
    )
    return p99 < 1


if __name__ == "__main__":
    met = [
        compare("web alone, each for another commit", range(EVENTS), worker=False),
        compare("web and worker, 10 commits", [n % 10 for n in range(EVENTS)], worker=True),
        during_scan(),
    ]
    sys.exit(not all(met))
