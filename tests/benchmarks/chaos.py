"""Tells one story twice, once with every fault at once, and compares what is left on GitHub.

python -m tests.benchmarks.chaos [--pulls 200] [--seed 1] [sqlite] [postgresql]
"""

import argparse
import difflib
import random
import re
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from tests.benchmarks.deployment import deployment, postgres_for, spawn_worker
from tests.harness import DATABASES, eventually, logs
from tests.simulator import PASS, RUNNING

PULLS_A_REPO = 20
WEBHOOK_FAULTS, CALL_FAULTS = 0.2, 0.1
TIMING = {"debounce": 0.3, "queue_poll": 0.25, "rollup_delay": 1}
BROKEN = {"legacy": logs.pytest("test_legacy", error="KeyError: 'legacy'")}
GREEN = {"test": PASS, "build": PASS, "legacy": PASS}


def own_failure(pull):
    return {"test": logs.pytest(f"test_{pull.author}", error=f"KeyError: '{pull.author}'")}


# Each story yields between its steps, so that the stories interleave.


def real_failure(pull):
    run = pull.run(GREEN | own_failure(pull) | {"build": RUNNING})
    yield
    run.finish(PASS)


def broken_trunk(pull):
    yield
    pull.run(GREEN | BROKEN)


def second_push(pull):
    pull.run(GREEN | {"build": logs.traceback()})
    yield
    pull.push()
    yield
    pull.run(GREEN | own_failure(pull))


def retried_outage(pull):
    pull.run(GREEN | {"build": logs.apt_outage()})
    pull.run(own_failure(pull), "Extra")
    yield
    pull.comment("@bot retry")


def answer_rerun(run):
    pull = next(pull for pull in run.repo.pulls if pull.head is run.commit)
    run.finish(own_failure(pull) if run.workflow == "Extra" else PASS)


STORIES = (real_failure, broken_trunk, second_push, retried_outage)


def steps(repos, pulls, seed):
    """The same for a seed, whatever the bot does."""
    chance, under_way = random.Random(seed), []
    for _ in range(2):  # The second failure in a row makes the tracker file an issue.
        for repo in repos:
            repo.push().run(GREEN | BROKEN)
            yield
    waiting = list(range(pulls))
    while waiting or under_way:
        if waiting and len(under_way) < 10:
            number = waiting.pop(0)
            pull = repos[number % len(repos)].open_pull(
                author=(author := f"dev{number}"),
                branch=author,
                files={f"{author}.py": "x = 1"},
                fork=chance.random() < 0.3,
            )
            under_way.append(STORIES[number // len(repos) % len(STORIES)](pull))
        elif next(story := chance.choice(under_way), "ended") == "ended":
            under_way.remove(story)
        yield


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


def sweep(bot):
    """Five minutes pass."""
    last = "SELECT done_until FROM schedules WHERE name = 'sweep'"
    before = bot.query(last)
    bot.advance(minutes=5)
    eventually(lambda: bot.query(last) != before)
    bot.settle(within=5, timeout=900, tolerate_errors=True)


def play(postgres, pulls, seed, *, faulty):
    """Returns what GitHub shows at the end, and a count of the faults."""
    with deployment(postgres, worker=not postgres, timing=TIMING) as bot:
        github = bot.github
        for machine in ("a", "b") if postgres else ():
            spawn_worker(bot, machine)
        files = {".github/whyred.yml": "tracker: {enabled: true}"}
        repos = [github.create_repo(files=files) for _ in range(max(1, pulls // PULLS_A_REPO))]
        for repo in repos:
            repo.on_rerun = answer_rerun
            repo.head.run(GREEN)
        bot.settle()
        havoc = Havoc(bot, postgres, seed, pulls)
        if faulty:
            github.webhooks.chaos(WEBHOOK_FAULTS, seed)
            github.faults.chaos(CALL_FAULTS, seed)
        for number, _ in enumerate(steps(repos, pulls, seed)):
            if faulty:
                havoc.step(number)
        havoc.revive()
        bot.settle(within=5, timeout=900, tolerate_errors=True)
        for _ in range(3 if faulty else 1):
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
        for pull in repo.pulls:
            name = f"{pull.author}'s"
            shown[f"{name} comments"] = [comparable(it.body) for it in pull.bot_comments]
            shown[f"{name} check"] = pull.check and (pull.check.conclusion, pull.check.title)
            shown[f"{name} re-runs"] = [run.reruns for run in pull.head.runs]
    return shown


def comparable(body):
    """Ports, hashes, times and the numbers that GitHub gives out differ between any two runs."""
    body = re.sub(r"127\.0\.0\.1:\d+|(/pull/|/issues/|#\u200b?)\d+", "…", body)
    return re.sub(r"\b[0-9a-f]{7,40}\b|\b\d\d:\d\d\b", "…", body)


def differences(calm, stormy):
    found = []
    for name, expected in calm.items():
        if name.endswith(("comments", "issues")) and len(expected) != 1:
            found.append(f"{name}: {len(expected)} even without faults")
        if stormy[name] != expected:
            both = (repr(it).split("\\n") for it in (expected, stormy[name]))
            found.append("\n".join([name, *difflib.unified_diff(*both, n=0, lineterm="")]))
    return found


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("databases", nargs="*", default=DATABASES)
    parser.add_argument("--pulls", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with ProcessPoolExecutor(1 + len(args.databases)) as pool:
        storms = {name: pool.submit(storm, name, args.pulls, args.seed) for name in args.databases}
        calm, _ = pool.submit(play, None, args.pulls, args.seed, faulty=False).result()
    reruns = sum(len(asked) for name in calm if name.endswith("re-runs") for asked in calm[name])
    issues = sum(len(calm[name]) for name in calm if name.endswith("issues"))
    print(f"without faults: {args.pulls} pull requests, {reruns} re-runs, {issues} issues")
    missed = False
    for database, played in storms.items():
        stormy, faults = played.result()
        found = differences(calm, stormy)
        print(f"{database}: {len(found)} differences, after {dict(+faults)}", *found, sep="\n")
        missed |= bool(found)
    sys.exit(missed)


if __name__ == "__main__":
    main()
