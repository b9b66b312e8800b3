"""Spending few calls, above all in an installation that is short of them."""

from tests.conftest import NO_SCHEDULES
from tests.harness import logs
from tests.scenarios.story import first_line
from tests.simulator import PASS, RUNNING

JOBS = {"first": RUNNING, "second": RUNNING}


def test_progress_waits_but_the_first_failure_a_command_and_the_end_do_not(bot, repo):
    repo.head.run(dict.fromkeys(JOBS, PASS))
    repo.installation.rate.used = 2000
    bot.settle()
    pull = repo.open_pull()
    run, other = pull.run(JOBS | {"third": RUNNING}), pull.run(JOBS, "Other")
    bot.settle()
    run.finish({"first": logs.pytest("test_first")})
    bot.settle()
    assert "test_first" in pull.sticky.body
    assert not repo.calls.matching(f"/runs/{other.id}/jobs")

    run.finish({"second": logs.pytest("test_second")})
    bot.settle()
    assert "test_second" not in pull.sticky.body
    pull.comment("@bot help")
    bot.settle()
    assert "test_second" in pull.sticky.body

    run.finish(logs.pytest("test_third"))
    other.finish(PASS)
    bot.settle()
    assert "test_third" in pull.sticky.body
    assert pull.check.status == "completed"


def test_the_events_of_many_runs_are_gathered_until_the_last_one_ends(start_bot, github):
    bot, repo = start_bot(), github.create_repo()
    repo.installation.rate.used = 2000
    repo.head.run(dict.fromkeys(JOBS, PASS), "Suite 1")
    pull = repo.open_pull()
    with github.webhooks.held():
        runs = [pull.run(JOBS, f"Suite {number}") for number in range(4)]

    def calls_after(run, result):
        bot.settle()
        github.calls.clear()
        run.finish(result)
        bot.settle()
        return repo.calls

    assert not calls_after(runs[0], PASS)
    assert not calls_after(runs[1], {"first": logs.pytest("test_first")})
    bot.advance(seconds=30)
    bot.settle()
    assert "test_first" in pull.sticky.body

    # It is red now, so the rest is progress.
    assert not calls_after(runs[1], PASS)
    assert not calls_after(runs[2], logs.pytest("test_second"))
    assert calls_after(runs[3], PASS)
    assert "test_second" in pull.sticky.body
    assert pull.check.status == "completed"
    assert not repo.calls.matching("artifacts")


def test_a_run_that_ends_while_calls_are_spare_is_not_waited_for_later(bot, repo):
    def spend(calls):
        bot.settle()
        repo.installation.rate.used = calls
        pull.comment("@bot help")
        bot.settle()

    pull = repo.open_pull()
    spend(3000)
    pull.run({"lint": logs.traceback()}, "Lint")
    early, late = pull.run(JOBS), pull.run(JOBS, "Other")
    spend(0)
    early.finish(PASS)
    spend(3000)
    late.finish(PASS)
    bot.settle()
    assert "running" not in first_line(pull)


def test_progress_is_put_off_once_and_not_again_after_the_look(start_bot, github):
    bot, repo = start_bot(timing=NO_SCHEDULES), github.create_repo()
    repo.installation.rate.used = 3000
    pull = repo.open_pull()
    with github.webhooks.held():
        lint = pull.run({"lint": logs.traceback()}, "Lint")
        pull.run(JOBS)
    bot.settle()
    bot.forget_tasks()
    lint.job("lint").rerun(PASS)
    bot.settle()
    bot.advance(minutes=10)
    bot.settle()
    assert bot.verdicts(pull) == {}


def test_many_quiet_runs_are_listed_less_often_than_a_few(start_bot, github):
    bot, repo = start_bot(timing={"progress_interval": 60}), github.create_repo()
    pull = repo.open_pull()
    with github.webhooks.held():
        runs = [pull.run(JOBS, f"Suite {number}") for number in range(6)]
    for minutes, name, listed in ((2, "first", 1), (2, "second", 6)):
        bot.settle()
        bot.advance(minutes=minutes)
        github.calls.clear()
        runs[0].finish({name: logs.traceback()})
        bot.settle()
        assert len({call.path for call in repo.calls.matching("/jobs[?]")}) == listed


def test_a_lost_end_of_a_run_only_delays_the_final_report(start_bot, github):
    bot, repo = start_bot(), github.create_repo()
    repo.installation.rate.used = 2000
    pull = repo.open_pull()
    with github.webhooks.held():
        pull.run({"lint": logs.traceback()}, "Lint")
        unheard, heard = pull.run(JOBS), pull.run(JOBS, "Other")
    bot.settle()
    with github.webhooks.muted():
        unheard.finish(PASS)
    heard.finish(PASS)
    bot.settle()
    assert "running" in first_line(pull)
    bot.advance(minutes=10)
    bot.settle()
    assert "running" not in first_line(pull)
