from tests.commands.stories import OUTAGE, REAL, configure, failing_pull, shown
from tests.harness import logs, on_both_databases
from tests.simulator import CANCELLED, FAIL_FAST, PASS, RUNNING

AUTO = "retry: {auto: true}\n"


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


def test_only_the_pulls_own_runs_and_not_when_anything_else_would_be_rerun_too(bot, repo):
    configure(bot, repo, AUTO + "ignore: [ignored]\nunstable: [shaky]")
    pull = repo.open_pull()
    beside = {"test": REAL, "ignored": REAL, "shaky": REAL, "stopped": CANCELLED}
    with bot.github.webhooks.muted():
        left = [
            pull.run({"setup": OUTAGE, job: beside[job]}, f"W{n}") for n, job in enumerate(beside)
        ]
        left.append(pull.head.run({"upload": OUTAGE}, "Deploy", actor="maintainer"))
    flaky = pull.run({"build": OUTAGE}, "Docs")
    bot.settle()
    assert [run.reruns for run in left] == [[]] * 5
    assert flaky.reruns == ["failed"]


def spent(repo):
    return sum(len(run.reruns) for run in repo.runs)


def advance(bot, **span):
    bot.advance(**span)
    bot.settle(timeout=300)


def test_an_outage_over_thirty_pull_requests(start_bot, github, repo):
    bot = start_bot(timing={"first_run_patience": 0})
    configure(bot, repo, AUTO)
    repo.on_rerun = lambda run: run.finish(OUTAGE)
    with github.webhooks.muted():
        pulls = [repo.open_pull(fork=n % 2, author=f"dev{n}") for n in range(30)]
    for pull in pulls:
        pull.run({"test": logs.apt_outage(f"203.0.113.{pull.number}")})
    advance(bot, seconds=0)
    at_first = spent(repo)
    assert all("on hold" in shown(pull) for pull in pulls)

    repo.on_rerun = None
    advance(bot, minutes=11)
    (probing,) = (pull for pull in pulls if "probes an outage" in shown(pull))
    probing.push()
    probing.run({"test": OUTAGE})
    bot.settle()
    repo.on_rerun = lambda run: run.finish(OUTAGE)
    advance(bot, minutes=11)
    assert spent(repo) == at_first + 1, "the second wait is longer"
    advance(bot, minutes=31)
    during = spent(repo)
    assert during == at_first + 2 <= 5

    repo.on_rerun = lambda run: run.finish(PASS)
    advance(bot, minutes=161)
    assert during < spent(repo) < during + 30, "the release is gradual"
    assert any("will start shortly" in shown(pull) for pull in pulls)
    advance(bot, minutes=10)
    assert spent(repo) == during + 30
    assert all(shown(pull).strip().startswith("✅") for pull in pulls)


@on_both_databases
def test_an_own_rule_trips_the_breaker_and_a_retry_by_hand_releases_the_rest(bot, repo):
    configure(bot, repo, AUTO + "flaky: [{id: staging, match: staging is down}]")
    down = logs.pytest("test_save", error="OSError: staging is down")
    repo.on_rerun = lambda run: run.finish(down)
    with bot.github.webhooks.muted():
        pulls = [repo.open_pull() for _ in range(3)]
    runs = [pull.run({"test": down}) for pull in pulls]
    bot.settle()
    assert spent(repo) <= 3
    assert all("on hold" in shown(pull) for pull in pulls)

    repo.on_rerun = lambda run: run.finish(PASS)
    pulls[2].comment("@bot retry", author="maintainer")
    bot.settle()
    assert runs[2].conclusion == "success"
    assert not any("on hold" in shown(pull) for pull in pulls)
