"""Crashes, lost answers and repeated events double no comment, issue, re-run or message."""

import pytest

from tests.breakages.story import fails_again, green_repo, merged, notices
from tests.harness import eventually, logs
from tests.harness.inbox import listening_inbox
from tests.simulator import PASS


@pytest.fixture
def inbox():
    with listening_inbox() as server:
        yield server


def test_nothing_is_said_twice(start_bot, github, inbox):
    urls = f"*/widgets={inbox.url}/team/s3cr3t\nother/*={inbox.url}/others"
    bot = start_bot(env={"WHYRED_NOTIFY_URLS": urls}, timing={"worker_silence": 2})
    repo = green_repo(bot, jobs=["test"])
    crashes = []

    def crash():
        bot.kill()
        crashes.append(True)

    def restart(after):
        eventually(lambda: len(crashes) == after)
        bot.start()

    def crash_once():
        inbox.after = lambda: None
        crash()

    fails_again(repo)
    github.faults.after("POST .*/comments$", crash)
    inbox.after = crash_once
    with github.webhooks.held(copies=2, seed=1):
        pull, run = merged(repo)
    eventually(lambda: crashes)
    github.faults.empty("GET .*/issues/\\d+/comments")  # The first look for it wrongly finds none.
    restart(after=1)
    restart(after=2)
    bot.settle()
    bot.hurry()

    github.faults.lose_answer("POST .*/issues$")
    lint = logs.lint("src/cart.py:3:8: F401 `os` imported but unused")
    fails_again(repo, lint)
    with github.webhooks.held(copies=2, seed=2):
        repo.push().run({"lint": lint}, "Lint")
    bot.settle()
    bot.hurry()
    assert (len(notices(pull)), len(repo.issues), run.attempt) == (1, 1, 2)

    with github.webhooks.held(copies=2, seed=3):
        repo.push().run({"test": PASS})
        repo.head.run({"lint": PASS}, "Lint")
    bot.settle()
    bot.hurry()
    (comment,), (issue,) = notices(pull), repo.issues
    assert ("Fixed" in comment.body, issue.state) == (True, "closed")
    where = f"{repo.full_name}: main is"
    assert inbox.messages == [
        ("/team/s3cr3t", f"{where} {news}") for news in ("broken", "broken", "fixed", "fixed")
    ]
    assert "s3cr3t" not in bot.log_path.read_text() + bot.stored_text()
