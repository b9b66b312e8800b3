"""Figures that must agree, across pages and issues."""

from datetime import timedelta

from tests.harness import logs, on_both_databases
from tests.simulator import PASS
from tests.web.test_pages import RULES, data, rolled_up

CLOCK = logs.pytest("test_clock")


@on_both_databases
def test_prs_hit_counts_those_before_trunk_and_not_one_that_was_really_at_fault(bot, github):
    with github.ago(days=1):
        repo = github.create_repo(files={RULES: "flaky: [{id: clock, match: test_clock}]"})
        repo.head.run({"test": PASS})
    bot.settle()
    with github.ago(hours=5):
        pulls = [repo.open_pull() for _ in range(3)]
        for pull in pulls:
            pull.run({"test": CLOCK})
    bot.settle()
    pulls[0].comment("@bot real test", author="maintainer")
    bot.settle()
    repo.push().run({"test": CLOCK})
    (test,) = rolled_up(bot, repo, "/tests")["tests"]
    hits = data(bot, repo, f"/test?id={test['id']}")["pulls"]
    assert (test["pulls_hit"], sorted(hit["number"] for hit in hits)) == (2, [2, 3])
    assert all(hit["at"] < (github.now() - timedelta(hours=4)).isoformat() for hit in hits)

    pulls[1].comment("@bot real test", author="maintainer")
    (after,) = rolled_up(bot, repo, "/tests")["tests"]
    assert (after["pulls_hit"], after["seconds_lost"]) == (1, test["seconds_lost"] * 2 // 3)

    excused = data(bot, repo, "/rules?rule=clock")["excused"]
    assert [(it["number"], it["wrongly"]) for it in excused][-1] == (3, False)
    assert sorted(it["number"] for it in excused if it["wrongly"]) == [1, 2]

    def record():
        rule = next(it for it in rolled_up(bot, repo, "/rules")["rules"] if it["id"] == "clock")
        return rule["hits"], rule["wrong"]

    repo.push({RULES: "flaky: [{id: clock, match: test_clock, reason: It drifts}]"})
    assert record() == (3, 2)
    repo.push({RULES: "flaky: [{id: clock, match: 'test_clock.*Timeout'}]"})
    assert record() == (0, 0)


def test_the_page_and_the_issue_say_which_runs_each_count_covers(bot, repo):
    repo.push({RULES: "tracker: {enabled: true}"})
    for result in (PASS, PASS, CLOCK):
        repo.push().run({"test": result})
        bot.settle()
    (test,) = data(bot, repo, "/tests")["tests"]
    path = f"/{repo.full_name}/test?id={test['id']}"
    page = bot.get(path).text
    assert "Too few failures to tell" in page
    assert "✓" not in page and "Former failure rate" not in page

    repo.push().run({"test": CLOCK})
    bot.settle()
    for text in (bot.get(path).text, repo.issues[0].body):
        assert "2 of 2 runs" in text and "in its latest episode" in text
        assert "stored runs" in text and "2 failed and 2 passed" in text


@on_both_databases
def test_the_home_page_has_causes_across_repositories_and_each_trunks_time_red(bot, github):
    with github.ago(days=1):
        repos = [github.create_repo(name, owner="overview") for name in ("one", "two")]
        repos.append(github.create_repo("closed", owner="overview", private=True))
    for hours, result in {9: PASS, 8: CLOCK, 5: PASS}.items():
        with github.ago(hours=hours):
            repos[0].push().run({"test": result})
    for repo in repos:
        repo.open_pull().run({"test": logs.apt_outage()})
    bot.roll_up()

    home = bot.get("/api/repos?q=overview/").json()
    hours = [round(it["trunk"]["red_seconds"] / 3600) for it in home["repos"]]
    shared = home["causes"][0]
    assert (hours, shared["pulls"]) == ([3, 0], 2)
    assert [it["repo"] for it in shared["repos"]] == ["overview/one", "overview/two"]
    assert data(bot, repos[1])["causes_by_pulls"][0]["pull_numbers"] == [1]


def test_a_proposal_with_errors_has_no_tick(bot, repo):
    pull = repo.open_pull(files={RULES: "flaky: 3\n"})
    pull.run({"test": PASS})
    bot.settle()
    for path in ("/pulls", f"/pull/{pull.number}"):
        page = bot.get(f"/{repo.full_name}{path}").text
        assert "the proposed rules have errors" in page
        assert "✓" not in page.partition("<main")[2].rpartition("</nav>")[2]
