"""An installation that is spending its hour's calls too fast."""

from tests.harness import logs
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


def test_the_events_of_many_runs_are_gathered_and_none_is_lost(bot, repo):
    repo.installation.rate.used = 2000
    pull = repo.open_pull()
    bot.settle()
    runs = [pull.run(JOBS, f"Suite {number}") for number in range(3)]
    bot.settle()
    bot.github.calls.clear()
    runs[0].finish(PASS)
    runs[1].finish({"first": logs.pytest("test_first")})
    bot.settle()
    assert not repo.calls
    bot.query("DELETE FROM memos WHERE key LIKE 'many-runs:%'")  # As if the wait were over.
    bot.hurry()
    assert "test_first" in pull.sticky.body
