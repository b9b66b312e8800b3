"""What the scenarios share: steps of a story, and checks that every report must pass."""

import itertools
import os
import re
from pathlib import Path

from tests.harness import logs
from tests.simulator import PASS, RUNNING

SNAPSHOTS = Path(__file__).with_name("snapshots")
RULES = ".github/whyred.yml"
MARKER = "<!-- whyred -->"
TOTAL = logs.pytest("test_total")

KEYS = {
    "new": "FAILED",
    "cancelled": "FAILED",
    "unknown": "UNKNOWN",
    "awaiting_approval": "AWAITING_APPROVAL",
    "broken_trunk": "BROKEN_TRUNK",
    "flaky": "FLAKY",
    "unstable": "UNSTABLE",
}
BLOCKING_KEYS = ("FAILED", "UNKNOWN", "AWAITING_APPROVAL")


def past_run(run_of, jobs):
    """Only its end is announced. News of its start would have the bot do the same work twice."""
    with run_of.github.lock:
        with run_of.github.webhooks.muted():
            run = run_of.run(dict.fromkeys(jobs, RUNNING))
        return run.finish(jobs)


def green_trunk(repo, *names, files=None):
    """A new trunk commit on which these jobs pass."""
    commit = repo.push(files)
    past_run(commit, dict.fromkeys(names or ["test"], PASS))
    return commit


def pull_with(bot, repo, jobs, **options):
    """A pull request with one run, opened once the bot has taken in all that went before."""
    bot.settle()
    with repo.github.lock:
        pull = repo.open_pull(**options)
        pull.run(jobs)
    return pull


def flip(run_of, failure, name="test"):
    """On a commit or a pull request, the job fails and then passes."""
    past_run(run_of, {name: failure}).rerun_failed({name: PASS})


def flips_on_trunk(repo, failure, days=(6, 3), name="test"):
    for ago in days:
        with repo.github.ago(days=ago):
            flip(repo.push(), failure, name)


def first_line(pull):
    return pull.sticky.body.removeprefix(MARKER).strip().partition("\n")[0]


def open_part(pull):
    """What a reader sees without unfolding anything."""
    return re.sub(r"(?s)</summary>.*?</details>", "", pull.sticky.body)


def entries(bot, pull):
    """The JSON route's jobs, by name without the default workflow's."""
    report = bot.report(pull)
    listed = [job | {"key": key} for key, jobs in report.items() for job in jobs]
    named = {job["name"].removeprefix("CI / "): job for job in listed}
    assert len(named) == len(listed), "a job is listed twice"
    return named


def expect(bot, pull, verdicts):
    """The JSON route gives just these verdicts, and the comment agrees. Returns its text."""
    bot.settle()
    jobs = entries(bot, pull)
    reasons = {name: job["reason"] for name, job in jobs.items()}
    assert {name: job["verdict"] for name, job in jobs.items()} == verdicts, reasons
    for job in jobs.values():
        assert job["key"] == KEYS.get(job["verdict"], job["key"])
        assert job["reason"]
    if not jobs and pull.sticky is None:
        return None
    body = pull.sticky.body
    assert body.startswith(MARKER)
    assert pull.head.short in body
    blocks = any(job["key"] in BLOCKING_KEYS for job in jobs.values())
    assert blocks == bool(re.search("[❌❓🚫✋]", first_line(pull))), body
    return body


def expect_blocked(bot, pull, name="test"):
    """For where new and unknown are both defensible, and an excuse is not."""
    bot.settle()
    job = entries(bot, pull)[name]
    assert job["key"] in BLOCKING_KEYS, job
    assert "✅" not in first_line(pull)
    return pull.sticky.body


def timeless(bot, pull, text):
    """Without the ids, the port and the owner's number, which differ from run to run."""
    text = text.replace(bot.url, "https://whyred.example.org").replace(pull.repo.owner, "acme")
    numbers, seen = itertools.count(1), {}

    def renumber(found):
        return seen.get(found[0]) or seen.setdefault(found[0], str(next(numbers)))

    return re.sub(r"\b3\d{10}\b", renumber, text)


def assert_snapshot(bot, pull, name):
    """`UPDATE_SNAPSHOTS=1` writes the file anew. Read the difference before committing it."""
    path, text = SNAPSHOTS / f"{name}.md", timeless(bot, pull, pull.sticky.body) + "\n"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8")
    assert text == path.read_text(encoding="utf-8")
