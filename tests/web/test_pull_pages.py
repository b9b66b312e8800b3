"""The list of pull requests, and a large report."""

from bot.web.pull_pages import JOBS_A_PAGE
from tests.harness import logs, on_both_databases
from tests.simulator import PASS, RUNNING


def listed(bot, repo, query=""):
    assert bot.get(f"/{repo.full_name}/pulls{query}").status == 200
    return bot.get(f"/api/repos/{repo.full_name}/pulls{query}").json()


@on_both_databases
def test_the_list_counts_and_filters_by_state_and_has_those_without_a_report(bot, github, repo):
    repo.push({".github/whyred.yml": "flaky: [{id: clock, match: test_clock}]"}).run({"test": PASS})
    bot.settle()  # Else the first sweep may find the next one.
    with github.webhooks.muted():
        earlier = repo.open_pull("From before")
    results = {
        "blocked": logs.pytest("test_total"),
        "unrelated": logs.pytest("test_clock"),
        "passed": PASS,
        "pending": RUNNING,
    }
    pulls = {state: repo.open_pull() for state in results}
    for state, pull in pulls.items():
        pull.run({"test": results[state]})
    bot.settle()

    everything = listed(bot, repo)
    assert everything["counts"] == dict.fromkeys(results, 1)
    assert everything["without_report"] == [{"number": earlier.number, "title": "From before"}]
    for state, pull in pulls.items():
        (only,) = listed(bot, repo, f"?state={state}")["pulls"]
        assert only["pull"]["number"] == pull.number
    assert bot.get(f"/{repo.full_name}/pulls?state=odd").status == 400
    assert "ends before page 9" in bot.get(f"/{repo.full_name}/pulls?page=9").text
    assert "CI has started" in bot.get(f"/{repo.full_name}/pull/{earlier.number}").text
    assert bot.get(f"/{repo.full_name}/pull/9999").status == 404


def test_while_github_fails_the_list_does_not_say_that_there_are_none(bot, github, repo):
    bot.settle()
    github.faults.fail(f"GET /repos/{repo.full_name}/pulls", status=502, times=100)
    assert listed(bot, repo)["without_report"] is None
    assert "No open pull requests" not in bot.get(f"/{repo.full_name}/pulls").text


def test_a_long_report_is_paged_and_its_json_only_on_request(bot, repo):
    names = [f"job {n:02}" for n in range(JOBS_A_PAGE + 1)]
    tests = [f"test_case_{n:02}" for n in range(30)]
    repo.push().run(dict.fromkeys(names, PASS))
    pull = repo.open_pull("Round \u202ethe total")
    pull.run(dict.fromkeys(names, logs.pytest(*tests)))
    bot.settle()

    def verdicts(query):
        path = f"/api/repos/{repo.full_name}/pulls/{pull.number}/report{query}"
        return bot.get(path).json()["report"]["verdicts"]

    assert [len(verdicts(it)) for it in ("", "?page=1", "?page=2")] == [len(names), JOBS_A_PAGE, 1]
    page, job = f"/{repo.full_name}/pull/{pull.number}", verdicts("")[0]["job"]["id"]
    first = bot.get(page).text
    assert "\u202e" not in first
    alone = bot.get(f"{page}?job={job}").text
    assert ("(10 more)" in first, "(10 more)" in alone) == (True, False)
    assert all(test in alone for test in tests)

    stored = bot.query("SELECT document FROM distinct_failures WHERE repo_id = :id", id=repo.id)
    assert len(stored) == len(tests)
    for table in ("jobs", "pulls"):
        rows = bot.query(f"SELECT * FROM {table} WHERE repo_id = :id", id=repo.id)
        assert not [row for row in rows if '"excerpt"' in str(row)]

    # As retention may, a moment before it takes the report.
    bot.query("DELETE FROM distinct_failures WHERE repo_id = :id", id=repo.id)
    pull.label("any")
    bot.settle()
    assert len(verdicts("")[0]["findings"]) == len(tests)


def test_a_trailing_slash_leads_to_the_page_and_never_to_another_host(bot, repo):
    moved = bot.get(f"/{repo.full_name}/pulls/?page=2")
    assert (moved.status, moved.headers["Location"]) == (308, f"/{repo.full_name}/pulls?page=2")
    assert bot.get("//example.org/").status == 404


def test_search_finds_a_test_however_its_name_is_spelt(bot, repo):
    repo.push().run({"test": PASS})
    repo.push().run({"test": logs.pytest("test_drain[redis-eu]", "test_Überweisung")})
    bot.roll_up()
    for typed, name in {
        "test_drain%5Bredis-eu%5D": "test_drain",
        "tests.test_cart.test_drain": "test_drain",
        "%C3%BCberweisung": "test_Überweisung",
    }.items():
        (found,) = bot.get(f"/api/repos/{repo.full_name}/tests?q={typed}").json()["tests"]
        assert name in found["name"]
