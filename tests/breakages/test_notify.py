"""`trunk.notify`, through the server. `test_blame.py` has the permutations."""

from tests.breakages.story import NOTIFY, fails_again, green_repo, merged, notices
from tests.harness import logs, on_both_databases
from tests.manual.pages import examples
from tests.simulator import CANCELLED, PASS, RUNNING, passed
from tests.trunk.story import OUTAGE, B

LINT = logs.lint("src/cart.py:3:8: F401 `os` imported but unused")


@on_both_databases
def test_the_author_is_told_once_and_the_comment_follows_the_fix(bot):
    (settings,) = examples("keep-trunk-green", "yaml")
    repo = green_repo(bot, settings, ["test", "lint"])
    broken = {"test": B, "lint": LINT}
    fails_again(repo, broken)
    pull = repo.open_pull(author="alice", files={"src/cart.py": "import os\n"})
    with bot.github.ago(hours=3):
        pull.head.at = bot.github.now()
        pull.run(dict.fromkeys(broken, PASS))
    run = pull.merge(squash=False).run(broken)
    bot.settle()
    blocked = repo.open_pull(author="bob")
    blocked.run(broken)
    bot.settle()
    bot.hurry()

    (comment,) = notices(pull)
    assert run.reruns == ["failed"]
    for expected in (
        *("@alice", "test_total", "F401", "CI / lint", "CI / test", f"#{blocked.number}"),
        *("passed on an older `main`", f"git revert -m 1 {run.commit.sha}"),
    ):
        assert expected in comment.body

    fix = repo.push()
    fix.run(dict.fromkeys(broken, PASS))
    bot.settle()
    assert (notices(pull), repo.issues) == ([comment], [])
    assert "Fixed on `main`" in comment.body
    assert fix.short in comment.body


def test_a_flake_and_an_outage_are_not_told_of(bot):
    repo = green_repo(bot)
    pulls = []
    for first, second in ((B, PASS), (OUTAGE, OUTAGE), (B, B)):
        fails_again(repo, second)
        pull, run = merged(repo, {"test": first})
        pulls.append(pull)
        bot.settle()
        assert run.attempt == 2
    assert [it for pull in pulls for it in pull.bot_comments] + repo.issues == []


def test_a_range_waits_for_its_results_then_gets_an_issue_that_mentions_nobody(bot, github):
    repo = green_repo(bot)
    fails_again(repo)
    with github.ago(minutes=30):
        docs = repo.open_pull("Thank @dana in the docs", files={"README.md": "Hi\n"})
        cart = repo.open_pull("Round the total", files={"src/cart.py": "total = 1\n"})
        docs.merge()
        slow = cart.merge().run({"test": RUNNING})
    last, _ = merged(repo)
    bot.settle()
    assert repo.issues == []
    with github.ago(minutes=5):
        slow.finish(CANCELLED)
    bot.settle()

    (issue,) = repo.issues
    order = [issue.body.index(f"{it.title}"[:5]) for it in (cart, last, docs)]
    assert order == sorted(order)
    assert "changes `src/cart.py`" in issue.body
    assert "@dana" not in issue.body
    assert f"#{cart.number})" not in issue.body
    assert docs.bot_comments + cart.bot_comments + last.bot_comments == []

    issue.edit(body=issue.body + "\r\n\r\nLooking into it.")
    repo.push().run({"test": PASS})
    bot.settle()
    assert (repo.issues, issue.state) == ([issue], "closed")
    assert "Fixed on `main`" in issue.body
    assert "Looking into it." in issue.body


def test_an_upstream_release_names_nobody(bot):
    repo = green_repo(bot, result=passed("Successfully installed numpy-2.1.3 six-1.17.0"))
    newer = logs.pytest("test_total", before="Successfully installed numpy-2.2.0 six-1.17.0")
    fails_again(repo, newer)
    pull, _ = merged(repo, {"test": newer})
    bot.settle()
    (issue,) = repo.issues
    assert "`numpy` 2.1.3 → 2.2.0" in issue.body
    assert (pull.bot_comments, "@" in issue.body) == ([], False)


def test_a_naming_is_taken_back_when_the_failure_appears_without_the_change(bot):
    repo = green_repo(bot)
    before = repo.head
    fails_again(repo)
    pull, _ = merged(repo)
    bot.settle()
    (comment,) = notices(pull)
    assert "@alice" in comment.body

    repo.open_pull(author="bob", start=before).run({"test": B}, onto=before)
    bot.settle()
    bot.hurry()
    assert "no longer thought" in comment.body
    (issue,) = repo.issues
    assert "also appears without that change" in issue.body


def test_a_nightly_shares_the_trackers_issue_even_if_that_is_late(start_bot, github):
    bot = start_bot()
    github.faults.fail("POST .*/issues$", status=503)
    repo = green_repo(bot, NOTIFY + "tracker: {enabled: true, passing_logs: 0}")
    repo.head.run({"test": PASS}, "Nightly", event="schedule")
    repo.on_rerun = lambda run: run.finish({"slow": RUNNING, "test": B})
    repo.push()
    run = repo.push().run({"test": B}, "Nightly", event="schedule")
    bot.settle()
    bot.advance(minutes=6)
    bot.settle()
    run.finish(PASS)
    bot.settle()
    assert repo.issues == []
    for _ in range(2):
        bot.advance(minutes=6)
        bot.settle()
    (issue,) = repo.issues
    (comment,) = notices(issue)
    assert "flaky-tracker" in issue.labels
    assert "Several commits may have brought it" in comment.body


def test_a_locked_pull_request_gives_way_to_an_issue(bot):
    repo = green_repo(bot)
    fails_again(repo)
    pull = repo.open_pull()
    pull.lock()
    pull.merge().run({"test": B})
    bot.settle()
    assert (len(repo.issues), pull.bot_comments) == (1, [])
