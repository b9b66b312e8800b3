"""Plays the stories with or without faults, and compares what they leave."""

import difflib
import random
import re
import time
from collections import Counter
from datetime import UTC, datetime

from tests.benchmarks.chaos import stories
from tests.benchmarks.deployment import deployment, postgres_for, spawn_worker
from tests.harness import eventually
from tests.harness.inbox import listening_inbox

PULLS_A_REPO = 20
WEBHOOK_FAULTS, CALL_FAULTS = 0.2, 0.1
TIMING = {"debounce": 0.3, "queue_poll": 0.25, "rollup_delay": 10}
TIMING |= {"outage_first_wait": 2, "outage_release_spacing": 1}
BACKLOG, TIMEOUT = 150, 1800


class Havoc:
    """Kills each process in turn, starts it again a few steps later, and restarts the database."""

    def __init__(self, bot, postgres, seed, pulls):
        self.bot, self.postgres, self.chance = bot, postgres, random.Random(seed)
        self.every = min(100, pulls * 2)
        self.dead, self.done = None, Counter()

    def step(self, number):
        moment = number % self.every
        if moment == self.every // 2:
            self.dead = self.bot.processes[-1 - self.done["kills"] % len(self.bot.processes)]
            self.dead.kill()
            self.done["kills"] += 1
        elif moment == self.every // 2 + 5:
            self.revive()
        elif moment == self.every - 1 and self.postgres and number // self.every % 3 == 0:
            self.postgres.restart()
            self.done["database restarts"] += 1
        time.sleep(self.chance.uniform(0, 0.2))

    def revive(self):
        if self.dead:
            if self.postgres and self.done["kills"] % 4 == 0:
                # As on another machine: only its missing heartbeat shows that the last one died.
                self.dead.env["WHYRED_DATA_DIR"] += "-moved"
            self.dead.start()
            self.dead = None


def keep_up(bot):
    """Or the story, and with it the kills, would be over while most of the work is still to do."""
    now = datetime.now(UTC)
    eventually(lambda: bot.github.webhooks.in_flight < BACKLOG, TIMEOUT)
    eventually(lambda: sum(row.due_at <= now for row in bot.tasks()) < BACKLOG, TIMEOUT)


def sweep(bot):
    """Five minutes pass."""
    last = "SELECT done_until FROM schedules WHERE name = 'sweep'"
    before = bot.query(last)
    bot.advance(minutes=5)
    eventually(lambda: bot.query(last) != before)
    bot.settle(within=5, timeout=TIMEOUT, tolerate_errors=True)


def play(postgres, pulls, seed, *, faulty):
    """Returns what GitHub shows at the end, and a count of the faults."""
    with listening_inbox() as inbox:
        env = {"WHYRED_NOTIFY_URLS": f"{inbox.url}/team"}
        options = {"timing": TIMING, "env": env, "buildkite": True}
        with deployment(postgres, worker=not postgres, **options) as bot:
            shown, faults = tell(bot, postgres, pulls, seed, faulty)
        return shown | {"chat messages": len(inbox.messages)}, faults


def tell(bot, postgres, pulls, seed, faulty):
    github = bot.github
    for machine in ("a", "b") if postgres else ():
        spawn_worker(bot, machine)
    repos = [stories.new_repo(github, n) for n in range(max(1, pulls // PULLS_A_REPO))]
    bot.settle(timeout=TIMEOUT)
    havoc = Havoc(bot, postgres, seed, pulls)
    if faulty:
        github.webhooks.chaos(WEBHOOK_FAULTS, seed)
        github.faults.chaos(CALL_FAULTS, seed)
    for number, _ in enumerate(stories.steps(repos, pulls, seed)):
        if faulty:
            havoc.step(number)
        if number % 10 == 0 and not havoc.dead:
            keep_up(bot)
    havoc.revive()
    bot.settle(within=5, timeout=TIMEOUT, tolerate_errors=True)
    for _ in range(3 if faulty else 2):
        sweep(bot)
    havoc.done["failed deliveries"] = sum(not it.ok for it in github.webhooks.deliveries)
    havoc.done["deliveries"] = len(github.webhooks.deliveries)
    havoc.done["failed calls"] = github.faults.struck_by_chaos
    havoc.done["calls"] = len(github.calls)
    assert not github.crashes, github.crashes
    return outcome(repos) | {"set aside": bot.health()["queue"]["set_aside"]}, havoc.done


def storm(database, pulls, seed):
    with postgres_for(database) as postgres:
        return play(postgres, pulls, seed, faulty=True)


def outcome(repos):
    shown = {}
    for repo in repos:
        shown[f"{repo.full_name} issues"] = sorted(issue.title for issue in repo.issues)
        shown[f"{repo.full_name} notices"] = sum(len(it.bot_comments) for it in repo.issues)
        shown[f"{repo.full_name} re-runs"] = [run.reruns for run in repo.head.runs]
        for pull in repo.pulls:
            name = f"{pull.author}'s"
            shown[f"{name} comments"] = [comparable(it.body) for it in pull.bot_comments]
            shown[f"{name} check"] = pull.check and (pull.check.conclusion, pull.check.title)
            shown[f"{name} check in the queue"] = pull.queued and pull.queued.gate
            shown[f"{name} re-runs"] = [run.reruns for run in pull.head.runs]
    return shown


def comparable(body):
    """Ports, hashes, times and the numbers that GitHub gives out differ between any two runs."""
    body = re.sub(r"127\.0\.0\.1:\d+|(/pull/|/issues/|issue |#\u200b?)\d+", "…", body)
    return re.sub(r"\b[0-9a-f]{7,40}\b|\b\d\d:\d\d\b", "…", body)


def differences(calm, stormy):
    found = []
    for name, expected in calm.items():
        if name.endswith("comments") and len(expected) != 1:
            found.append(f"{name}: {len(expected)} even without faults")
        # A chat message goes at most once, so a crash may lose one.
        may_lose = name == "chat messages" and stormy[name] < expected
        if stormy[name] != expected and not may_lose:
            both = (repr(it).split("\\n") for it in (expected, stormy[name]))
            found.append("\n".join([name, *difflib.unified_diff(*both, n=0, lineterm="")]))
    return found
