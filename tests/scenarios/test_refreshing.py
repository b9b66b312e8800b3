"""A repository's settings, its history, and what makes an open pull request be judged again."""

from tests.harness import eventually, logs, on_both_databases
from tests.scenarios.story import RULES, TOTAL, expect, flips_on_trunk, green_trunk, pull_with
from tests.simulator import PASS, RUNNING

EXCUSE = "flaky:\n  - id: wrong-total\n    match: total is wrong\n"


def test_changing_the_rules_refreshes_open_pull_requests(bot, repo):
    green_trunk(repo)
    pull = pull_with(bot, repo, {"test": TOTAL})
    expect(bot, pull, {"test": "new"})
    repo.push({RULES: EXCUSE})
    expect(bot, pull, {"test": "flaky"})
    repo.push({RULES: None})
    expect(bot, pull, {"test": "new"})
    assert len(repo.calls.matching("/blobs/log/")) == 1


def test_rules_on_another_branch_do_not_count(bot, repo):
    green_trunk(repo)
    repo.push({RULES: EXCUSE}, branch="release/1").run({"test": PASS})
    expect(bot, pull_with(bot, repo, {"test": TOTAL}, base="release/1"), {"test": "new"})


@on_both_databases
def test_a_broken_rules_file_leaves_the_last_good_one_in_force(bot, repo):
    green_trunk(repo, files={RULES: EXCUSE})
    pull = pull_with(bot, repo, {"test": TOTAL})
    good = expect(bot, pull, {"test": "flaky"})
    repo.push({RULES: "comment: always\n\nunstabel: [nightly]\n"})
    body = expect(bot, pull, {"test": "flaky"})
    for part in (RULES, "3", "unstabel"):
        assert part in body[body.rindex("</details>") :]
    repo.push({RULES: EXCUSE})
    assert expect(bot, pull, {"test": "flaky"}) == good


def test_rules_that_github_fails_to_serve_are_not_taken_for_absent(bot, repo):
    refused = repo.github.faults.fail("GET .*/contents/", 500, times=8)
    repo.push({RULES: "never_excuse: [test]\n"}).run({"test": PASS})
    pull = pull_with(bot, repo, {"test": logs.apt_outage()})
    bot.settle()
    bot.hurry()
    assert refused.struck == 8
    assert not any("✅" in text for text in pull.sticky.versions)


def test_the_organisations_rules_hold_where_a_repository_has_none(bot, repo):
    green_trunk(repo)
    pull = pull_with(bot, repo, {"test": TOTAL})
    shared = repo.github.create_repo(".github", owner=repo.owner)
    expect(bot, pull, {"test": "new"})
    shared.push({RULES: EXCUSE})
    expect(bot, pull, {"test": "flaky"})
    repo.push({".github/whyred.yaml": "comment: on-failure\n"})
    expect(bot, pull, {"test": "new"})


def test_a_repositorys_links_and_its_branch_to_rebase_onto_are_shown(bot, repo):
    link = '{title: Docs preview, url: "https://docs.example.org/{pr}/"}'
    repo.push({RULES: f"rebase_onto: viable/strict\nlinks: [{link}]\n"}).run({"test": TOTAL})
    pull = pull_with(bot, repo, {"test": TOTAL})
    body = expect(bot, pull, {"test": "broken_trunk"})
    assert "viable/strict" in body
    assert f"[Docs preview](https://docs.example.org/{pull.number}/)" in body


def test_a_base_read_under_older_rules_is_read_again_to_compare(bot, repo):
    failure = logs.unrecognised("WIDGET-7 is bent\ncleaning up")
    repo.push().run({"test": failure})
    bot.settle()
    rule = "failures:\n  - id: widgets\n    match: '^WIDGET-\\d+ is .*'\n"
    repo.push({RULES: rule})
    body = expect(bot, pull_with(bot, repo, {"test": failure}), {"test": "broken_trunk"})
    assert RULES not in body


@on_both_databases
def test_a_trunk_result_that_a_verdict_waited_for_refreshes_it(bot, repo):
    green_trunk(repo, "test", "lint")
    base = repo.push().run({"test": RUNNING, "lint": RUNNING, "docs": RUNNING})
    pull = pull_with(bot, repo, {"test": TOTAL, "docs": TOTAL})
    expect(bot, pull, {"test": "new", "docs": "unknown"})
    base.finish({"test": TOTAL})
    expect(bot, pull, {"test": "broken_trunk", "docs": "unknown"})
    base.finish(PASS)
    expect(bot, pull, {"test": "broken_trunk", "docs": "new"})


def test_an_excuse_from_the_commit_before_ends_when_the_base_passes(bot, repo):
    repo.push().run({"test": TOTAL})
    base = repo.push().run({"test": RUNNING})
    pull = pull_with(bot, repo, {"test": TOTAL})
    expect(bot, pull, {"test": "broken_trunk"})
    base.finish(PASS)
    expect(bot, pull, {"test": "new"})


def test_only_open_pull_requests_active_in_three_days_are_refreshed(bot, repo):
    with repo.github.ago(days=4):
        green_trunk(repo)
        idle = pull_with(bot, repo, {"test": TOTAL})
        bot.settle()
    closed, active = (pull_with(bot, repo, {"test": TOTAL}) for _ in range(2))
    bot.settle()
    closed.close()
    bot.settle()
    incident = repo.open_issue("Runners are scarce", labels=["ci: sev"])
    bot.settle()
    shown = [incident.url in pull.sticky.body for pull in (idle, closed, active)]
    assert shown == [False, False, True]


def test_an_ordinary_issue_or_trunk_run_refreshes_nothing(bot, repo):
    green_trunk(repo)
    pull_with(bot, repo, {"test": TOTAL})
    bot.settle()
    repo.github.calls.clear()
    repo.open_issue("A wish", labels=["enhancement"])
    green_trunk(repo)
    bot.settle()
    assert repo.calls.matching("/pulls/|/comments") == []


def history_before_installing(github):
    repo = github.create_repo(installed=False)
    flips_on_trunk(repo, TOTAL)
    for _ in range(5):
        green_trunk(repo)
    return repo


@on_both_databases
def test_a_new_installation_backfills_recent_trunk_runs(bot, github):
    repo = history_before_installing(github)
    github.install(repo)
    expect(bot, pull_with(bot, repo, {"test": TOTAL}), {"test": "flaky"})


def test_the_backfill_leaves_most_of_the_rate_limit(bot, github):
    repo = github.create_repo(installed=False)
    for _ in range(100):
        green_trunk(repo)
    with github.lock:
        rate = github.install(repo).rate
        rate.limit = 100
    bot.settle()
    assert repo.calls.matching("/jobs")
    assert rate.remaining >= 45
    expect(bot, pull_with(bot, repo, {"test": TOTAL}), {"test": "new"})


def test_backfill_on_demand_shows_progress_and_writes_nothing(bot, github):
    repo = history_before_installing(github)
    with github.webhooks.muted():
        github.install(repo)
    done = bot.cli("backfill", repo.full_name)
    assert done.returncode == 0, done.stderr
    assert "read 7 runs" in done.stdout
    assert "7/7" in done.stderr
    assert repo.calls.writes == []
    expect(bot, pull_with(bot, repo, {"test": TOTAL}), {"test": "flaky"})


def test_a_run_that_ends_during_a_pass_costs_no_listing_of_its_jobs(bot, github, repo):
    repo.head.run({"a": PASS, "b": PASS})
    pull = repo.open_pull()
    run = pull.run({"a": logs.pytest("test_total"), "b": RUNNING})
    bot.settle()

    def end_the_run():
        run.finish(PASS)
        eventually(lambda: not github.webhooks.in_flight)

    github.calls.clear()
    github.faults.after(f"GET .*/actions/runs\\?head_sha={pull.head.sha}", end_the_run)
    pull.comment("@bot refresh")
    bot.settle()
    assert (run.conclusion, pull.check.status) == ("failure", "completed")
    assert not github.calls.matching("/jobs\\?")
