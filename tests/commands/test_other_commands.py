from datetime import timedelta

import pytest

from bot.commands.answers import STRANGER_LIMIT
from bot.commands.table import help_text
from tests.commands.stories import OUTAGE, REAL, configure, failing_pull, say, shown
from tests.harness import eventually, logs
from tests.report.rendered import Rendered
from tests.simulator import PASS


def test_help_creates_the_comment_on_a_green_pull(bot, repo):
    pull, _ = failing_pull(bot, repo, {"test": PASS})
    assert pull.sticky is None
    asked = say(bot, pull, "@bot help")
    assert help_text() in shown(pull)
    assert asked.reactions == ["+1"]
    say(bot, pull, "@bot retyr\n@bot retry")
    assert "not a command" in shown(pull)
    assert "no job has failed" in shown(pull)
    assert len(pull.bot_comments) == 1


def test_refresh_finds_what_no_webhook_told(bot, github, repo):
    pull, run = failing_pull(bot, repo)
    with github.webhooks.muted():
        run.rerun_failed({"test": PASS})
    say(bot, pull, "@bot refresh")
    assert bot.verdicts(pull) == {}
    assert "Refreshed" in shown(pull)


def test_a_writer_overrides_for_one_commit_and_is_offered_a_rule(bot, repo):
    pull, _ = failing_pull(bot, repo)
    secret = "ghp_" + "a1B2" * 9
    say(bot, pull, f"@bot flaky test the totals race with {secret}", "maintainer")
    (job,) = bot.report(pull)["FLAKY"]
    assert "marked flaky by maintainer: the totals race" in job["reason"]
    assert secret not in pull.sticky.body + str(bot.query("SELECT * FROM commands"))
    (rule,) = (code for code in Rendered(pull.sticky.body).code if code.startswith("flaky:"))

    pull.push()
    pull.run({"test": REAL})
    bot.settle()
    assert bot.verdicts(pull) == {"CI / test": "new"}
    configure(bot, repo, rule)
    assert bot.verdicts(pull) == {"CI / test": "flaky"}


def test_flaky_covers_neither_another_failure_of_a_rerun_nor_the_merge_queue(bot, repo):
    pull, run = failing_pull(bot, repo)
    say(bot, pull, "@bot flaky test", "maintainer")
    run.rerun_failed({"test": REAL})
    pull.enqueue().run({"test": REAL})
    bot.settle()
    assert [len(bot.report(pull)[key]) for key in ("FLAKY", "FAILED")] == [1, 1]
    run.rerun_failed({"test": logs.pytest("test_total", "test_tax")})
    bot.settle()
    assert not bot.report(pull)["FLAKY"]


def test_real_makes_an_excused_job_block_and_the_last_word_holds(bot, repo):
    pull, _ = failing_pull(bot, repo, {"setup": OUTAGE})
    say(bot, pull, "@bot real setup", "maintainer")
    assert bot.verdicts(pull) == {"CI / setup": "new"}
    assert "maintainer" in bot.report(pull)["FAILED"][0]["reason"]
    say(bot, pull, "@bot flaky setup", "maintainer")
    assert bot.verdicts(pull) == {"CI / setup": "flaky"}


def test_an_override_is_refused_with_the_reason(bot, repo):
    configure(bot, repo, "never_excuse: [audit]")
    pull, _ = failing_pull(bot, repo, {"test": REAL, "audit": REAL, "lint": PASS})
    pull.run({"test": REAL}, "Docs")
    bot.settle()
    before = bot.verdicts(pull)
    for author, command, answer in [
        ("alice", "flaky CI / test", "only people with write access can overrule"),
        ("maintainer", "flaky", "Name the job"),
        ("maintainer", "flaky tset", "No job is named tset"),
        ("maintainer", "flaky lint", "CI / lint has not failed"),
        ("maintainer", "flaky test", "several workflows have such a job"),
        ("maintainer", "flaky audit", "never_excuse in the settings covers CI / audit"),
    ]:
        assert say(bot, pull, f"@bot {command}", author).reactions == ["confused"]
        assert answer in shown(pull)
    assert bot.verdicts(pull) == before


@pytest.mark.parametrize(
    ("command", "unread", "answer"),
    [
        ("real test", "/runs[?]head_sha|/runs/[0-9]+$", "Marked CI / test as real"),
        ("real test", "/jobs[?]", "Marked CI / test as real"),
        ("retry test", "/jobs[?]", "Re-ran 1 job"),
        ("quarantine test_total", "/logs$", "tests/test_cart.py::test_total"),
    ],
)
def test_a_command_waits_for_what_could_not_be_read(bot, github, repo, command, unread, answer):
    repo.head.run({"test": REAL})
    pull = repo.open_pull()
    bot.settle()
    with github.webhooks.muted():
        pull.run({"test": REAL})
    github.faults.fail(unread, times=None)
    comment = pull.comment(f"@bot {command}", author="maintainer")
    eventually(lambda: repo.calls.matching("/permission"))
    bot.settle(within=0, tolerate_errors=True)
    assert not {"confused", "+1"} & set(comment.reactions)
    github.faults.clear()
    bot.hurry()
    assert "+1" in comment.reactions
    assert answer in (repo.issues[0].title if repo.issues else shown(pull))


def test_a_command_is_not_answered_from_a_report_that_was_begun_before_it(bot, github, repo):
    repo.head.run({"test": REAL})
    pull = repo.open_pull()
    bot.settle()

    def fail_and_overrule():
        with github.webhooks.muted():
            pull.run({"test": REAL})
        pull.comment("@bot real test", author="maintainer")
        eventually(lambda: not github.webhooks.in_flight)

    github.faults.after("GET .*/runs[?]head_sha", fail_and_overrule)
    say(bot, pull, "@bot refresh")
    assert bot.verdicts(pull) == {"CI / test": "new"}


def test_an_override_that_is_delivered_late_excuses_no_newer_failure(bot, github, repo):
    pull, _ = failing_pull(bot, repo)
    with github.webhooks.muted():
        comment = pull.comment("@bot flaky test", author="maintainer")
    comment.created_at -= timedelta(hours=1)
    comment.announce("created", "maintainer")
    bot.settle()
    assert bot.verdicts(pull) == {"CI / test": "new"}
    assert "ended after that comment was written" in shown(pull)


def test_a_stranger_floods_neither_the_comment_nor_the_api(bot, github, repo):
    pull, run = failing_pull(bot, repo)
    say(bot, pull, "@bot retry nosuchjob")
    with github.webhooks.held():
        spam = [pull.comment(f"@bot retry buy-{n}", author="mallory") for n in range(20)]
    bot.settle()
    assert sum(bool(comment.reactions) for comment in spam) == STRANGER_LIMIT
    assert shown(pull).count("mallory") == 1
    assert "buy" not in shown(pull)
    assert "nosuchjob" in shown(pull)

    github.calls.clear()
    say(bot, pull, "@bot refresh", "mallory")
    assert not github.calls
    assert run.reruns == []

    own = repo.open_pull(author="mallory", fork=True)
    bot.settle()
    assert say(bot, own, "@bot help", "mallory").reactions == ["+1"]


def test_an_authors_limit_is_not_multiplied_by_opening_more_pull_requests(bot, github, repo):
    pulls = [repo.open_pull(author="mallory", fork=True) for _ in range(3)]
    bot.settle()
    with github.webhooks.held():
        for pull in pulls * 25:
            pull.comment("@bot help", author="mallory")
    bot.settle()
    assert bot.query("SELECT count(*) FROM commands WHERE repo_id = :id", id=repo.id) == [(60,)]


def test_answered_commands_cost_no_more_calls(bot, github, repo):
    configure(bot, repo, "retry: {auto: true}")
    pull, run = failing_pull(bot, repo)
    say(bot, pull, "@bot retry\n@bot help")
    run.finish(REAL)
    bot.settle()
    github.calls.clear()
    pull.label("anything")
    bot.settle()
    assert github.calls
    assert not github.calls.writes
    assert not github.calls.matching(r"permission|/actions/runs/\d+$")


def test_reactions_leave_most_of_the_hours_creations_to_comments(start_bot, github):
    bot = start_bot(timing={"creations_an_hour": 10, "creation_window": 600})
    repo = github.create_repo()
    pull, _ = failing_pull(bot, repo)
    asked = [pull.comment("@bot help") for _ in range(10)]
    bot.settle()
    assert 0 < sum(bool(comment.reactions) for comment in asked) <= 4
    assert failing_pull(bot, repo)[0].sticky
