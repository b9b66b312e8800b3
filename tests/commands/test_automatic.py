import pytest

from tests.commands.stories import OUTAGE, REAL, configure, failing_pull, shown
from tests.harness import logs, on_both_databases
from tests.simulator import CANCELLED, FAIL_FAST, PASS, RUNNING

AUTO = "retry: {auto: true}\n"


def test_it_is_off_by_default(bot, repo):
    _, run = failing_pull(bot, repo, {"setup": OUTAGE})
    assert run.reruns == []


def test_a_flaky_run_is_retried_when_it_ends_within_the_budget(bot, repo):
    configure(bot, repo, "retry: {auto: true, per_commit: 1}")
    pull, run = failing_pull(bot, repo, {"t (1)": OUTAGE, "t (2)": FAIL_FAST, "slow": RUNNING})
    assert run.reruns == []
    run.finish(PASS)
    bot.settle()
    assert run.reruns == ["failed"]
    assert "Re-ran CI automatically" in shown(pull)
    run.finish(OUTAGE)
    bot.settle()
    assert run.reruns == ["failed"]
    assert "retry budget is used" in shown(pull)


@pytest.mark.parametrize(
    ("name", "result"),
    [("test", REAL), ("ignored", REAL), ("shaky", REAL), ("stopped", CANCELLED)],
)
def test_not_when_anything_else_would_be_rerun_too(bot, repo, name, result):
    configure(bot, repo, AUTO + "ignore: [ignored]\nunstable: [shaky]")
    pull, mixed = failing_pull(bot, repo, {"setup": OUTAGE, name: result})
    flaky = pull.run({"build": OUTAGE}, "Docs")
    bot.settle()
    assert (mixed.reruns, flaky.reruns) == ([], ["failed"])


def outage_over(bot, repo, count):
    configure(bot, repo, AUTO)
    repo.head.run({"test": PASS})
    repo.on_rerun = lambda run: run.finish(OUTAGE)
    pulls = [repo.open_pull(fork=n % 2, author=f"dev{n}") for n in range(count)]
    return pulls, [p.run({"test": logs.apt_outage(f"203.0.113.{p.number}")}) for p in pulls]


def spent(runs):
    return sum(len(run.reruns) for run in runs)


def advance(bot, **span):
    bot.advance(**span)
    bot.settle()


@on_both_databases
def test_an_outage_over_thirty_pull_requests(start_bot, repo):
    bot = start_bot()
    bot.spawn(web=False)
    pulls, runs = outage_over(bot, repo, 30)
    bot.settle()
    at_first = spent(runs)
    assert sum("on hold" in shown(pull) for pull in pulls) == 30

    advance(bot, minutes=11)
    assert spent(runs) == at_first + 1
    advance(bot, minutes=11)
    assert spent(runs) == at_first + 1, "the second wait is longer"
    advance(bot, minutes=31)
    during = spent(runs)
    assert during == at_first + 2 <= 5

    repo.on_rerun = lambda run: run.finish(PASS)
    advance(bot, minutes=161)
    assert during < spent(runs) < during + 10, "the release is gradual"
    assert any("will start shortly" in shown(pull) for pull in pulls)
    advance(bot, minutes=10)
    assert spent(runs) == during + 30
    assert all(shown(pull).strip().startswith("✅") for pull in pulls)


def test_a_probe_that_is_pushed_over_is_replaced(start_bot, repo):
    bot = start_bot()
    pulls, runs = outage_over(bot, repo, 5)
    bot.settle()
    repo.on_rerun = None
    advance(bot, minutes=11)
    (probing,) = (pull for pull in pulls if "probes an outage" in shown(pull))
    before = spent(runs)
    probing.push()
    bot.settle()
    advance(bot, minutes=46)
    assert spent(runs) == before + 1


def test_a_retry_by_hand_is_not_held_and_its_pass_releases_the_rest(bot, repo):
    pulls, runs = outage_over(bot, repo, 4)
    bot.settle()
    repo.on_rerun = lambda run: run.finish(PASS)
    pulls[3].comment("@bot retry", author="maintainer")
    bot.settle()
    assert runs[3].conclusion == "success"
    assert not any("on hold" in shown(pull) for pull in pulls)
