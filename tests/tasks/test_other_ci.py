"""Reading other CI systems' check runs without listing every job of Actions."""

import pytest

from bot.store.queue_tables import WAITING
from tests.harness import on_both_databases
from tests.simulator import PASS
from tests.store.test_upgrade import task_id


def test_a_long_listing_of_checks_is_read_once_and_finds_an_unheard_app(bot, repo):
    pull = repo.open_pull()
    bot.settle()
    with repo.github.webhooks.muted():
        pull.head.add_check("Unheard", "failure", app="unheard")
    pull.run({f"job {number}": PASS for number in range(101)})
    bot.settle()
    assert bot.verdicts(pull) == {"Unheard": "unknown"}

    repo.github.calls.clear()
    pull.head.add_check("Cirrus", "failure")
    bot.settle()
    assert bot.verdicts(pull) == {"Unheard": "unknown", "Cirrus": "unknown"}
    listings = repo.calls.matching(f"GET .*{pull.head.sha}/check-runs")
    assert listings and all("app_id=" in call.path for call in listings)


@on_both_databases
def test_apps_that_are_first_heard_together_are_both_asked(bot, repo):
    repo.installation.rate.used = 3000
    pulls = {app: repo.open_pull() for app in ("cirrus", "azure")}
    bot.settle()
    with repo.github.webhooks.held():
        for app, pull in pulls.items():
            pull.head.add_check(app, "failure", app=app)
    bot.settle()
    assert [list(bot.verdicts(pull)) for pull in pulls.values()] == [["cirrus"], ["azure"]]


@pytest.mark.parametrize("stored", ["memo", "task"])
def test_another_ci_that_was_stored_without_its_app_is_still_read(bot, repo, stored):
    repo.installation.rate.used = 3000
    pull = repo.open_pull()
    bot.settle()
    with repo.github.webhooks.muted():
        pull.head.add_check("Cirrus", "failure")
    values = {"repo": repo.id, "at": "2020-01-01 00:00:00.000000"}
    if stored == "memo":
        bot.query("INSERT INTO memos VALUES (:repo, 'other-ci-uses-checks', 'true', :at)", **values)
        pull.label("refresh")
    else:
        bot.query(
            "INSERT INTO tasks (id, ticket, name, installation_id, repo_id, subject, args,"
            " priority, due_at, failures) VALUES (:id, :ticket, 'checks', :installation, :repo,"
            " :sha, :args, 2, :at, 0)",
            id=task_id(repo, "checks", pull.head.sha, check_run=1),
            ticket=WAITING,
            installation=repo.installation.id,
            sha=pull.head.sha,
            args='{"check_run": 1}',
            **values,
        )
    bot.settle()
    assert bot.verdicts(pull) == {"Cirrus": "unknown"}
