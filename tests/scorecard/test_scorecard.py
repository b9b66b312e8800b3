"""Verdicts, graded by what happened next."""

from datetime import datetime

import pytest

from tests.flaky.story import FAILS, scores, tracked_repo, trunk
from tests.harness import logs, on_both_databases
from tests.simulator import PASS

LOCKED = logs.pytest("test_total", error="OSError: the lock is held")


@pytest.fixture
def repo(bot):
    repo = tracked_repo(bot, more="flaky: [{id: lock, match: the lock is held}]", enabled=False)
    trunk(bot, repo, ".")
    return repo


def failing_pull(bot, repo, failure=LOCKED):
    pull = repo.open_pull()
    run = pull.run({"test": failure})
    bot.settle()
    return pull, run


def test_an_excuse_is_wrong_while_it_fails_every_rerun_and_right_once_one_passes(bot, repo):
    _, run = failing_pull(bot, repo)
    assert scores(bot, repo) == {"lock": (1, 0, 0, 0), "rule": (1, 0, 0, 0)}
    run.rerun_failed({"test": LOCKED})
    bot.settle()
    assert scores(bot, repo)["lock"] == (1, 0, 1, 0)
    run.rerun_failed({"test": PASS})
    bot.settle()
    assert scores(bot, repo) == {"lock": (1, 1, 0, 0), "rule": (1, 1, 0, 0)}


def test_a_new_failure_that_passes_on_a_rerun_is_a_missed_flake(bot, repo):
    _, run = failing_pull(bot, repo, FAILS)
    run.rerun_failed({"test": PASS})
    bot.settle()
    assert scores(bot, repo) == {"passes_on_base": (1, 0, 0, 1)}


@on_both_databases
def test_an_excused_failure_that_reaches_trunk_and_stays_was_wrong(bot, repo):
    pull, _ = failing_pull(bot, repo)
    pull.merge()
    repo.head.run({"test": LOCKED})
    trunk(bot, repo, "x", LOCKED)
    assert scores(bot, repo)["lock"] == (1, 0, 0, 0)
    trunk(bot, repo, "xx", LOCKED)
    assert scores(bot, repo)["lock"] == (1, 0, 1, 0)


def test_a_rule_that_maintainers_keep_overriding_is_flagged(bot, repo):
    for _ in range(3):
        pull, _ = failing_pull(bot, repo)
        assert "keeps being wrong" not in pull.sticky.body
        pull.comment("@bot real test", author="maintainer")
        bot.settle()
    assert scores(bot, repo)["lock"] == (3, 0, 3, 0)
    pull, _ = failing_pull(bot, repo)
    assert "The rule lock keeps being wrong: 3 of its 3 graded" in pull.sticky.body


@on_both_databases
def test_a_hit_is_dated_by_its_job_in_whatever_order_they_are_judged(bot, repo):
    ends = {}
    for hours in (5, 30):
        with bot.github.ago(hours=hours):
            pull = repo.open_pull()
            ends[pull.number] = pull.run({"test": LOCKED}).jobs[0].completed_at
        bot.settle()
    page = bot.get(f"/api/repos/{repo.full_name}/rules?rule=lock").json()
    assert datetime.fromisoformat(page["rules"][0]["last_hit"]) == max(ends.values())
    assert {it["number"]: datetime.fromisoformat(it["at"]) for it in page["excused"]} == ends
