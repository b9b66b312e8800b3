"""What the pages say, read from their JSON."""

from aiohttp.test_utils import TestClient, TestServer

from bot.app import open_services
from bot.model.repo import Repo
from bot.model.report import Verdict
from bot.repos.store.installations import confirm
from bot.settings import Settings
from bot.web.server import build_app
from tests.harness import logs, on_both_databases
from tests.simulator import CANCELLED, PASS, RUNNING, SKIPPED, Step, failed

RULES = ".github/whyred.yml"
OLDER_COMMIT = """
    INSERT INTO commits (repo_id, branch, sha, title, author, committed_at, first_run_at)
    VALUES (:id, 'main', :sha, 'Change', 'dev', :at, :at)"""


def data(bot, repo, path=""):
    assert bot.get(f"/{repo.full_name}{path}").status == 200
    return bot.get(f"/api/repos/{repo.full_name}{path}").json()


def rolled_up(bot, repo, path=""):
    bot.roll_up()
    return data(bot, repo, path)


def results(grid):
    jobs = [column["job"] or column["workflow"] for column in grid["columns"]]
    cells = ([cell and cell["result"] for cell in row["cells"]] for row in grid["rows"])
    return [dict(zip(jobs, row, strict=True)) for row in cells]


@on_both_databases
def test_trunk_shows_each_result_and_what_is_broken_since_when(bot, github):
    with github.ago(days=1):
        repo = github.create_repo(files={RULES: "ignore: [noise]"})
    total = logs.pytest("test_total")
    told = [
        {"a": total, "b": PASS, "c": total},
        {"a": PASS, "b": PASS, "c": PASS, "noise": total},
        {"a": total, "b": total, "c": failed(total, tolerated=True)},
        {"a": total, "b": total, "c": SKIPPED},
        {"a": CANCELLED, "b": RUNNING, "c": total},
    ]
    runs = []
    for n, jobs in enumerate(told):
        with github.ago(hours=10 - n):
            runs.append(repo.push().run(jobs))
    runs[0].rerun_failed({"a": PASS, "c": total})
    repo.push(branch="feature").run({"other": total})

    trunk = rolled_up(bot, repo)
    assert results(trunk["grid"]) == [
        {"a": "cancelled", "b": "pending", "c": "failed"},
        {"a": "failed", "b": "failed", "c": "skipped"},
        {"a": "failed", "b": "failed", "c": "failed"},
        {"a": "passed", "b": "passed", "c": "passed"},
        {"a": "recovered", "b": "passed", "c": "failed"},
    ]
    assert [row["result"] for row in trunk["grid"]["rows"]][-2:] == ["passed", "failed"]
    (broken,) = trunk["broken"]
    assert [job["title"] for job in broken["jobs"]] == ["CI / a", "CI / b", "CI / c"]
    assert (broken["since"]["sha"], broken["exact"]) == (runs[2].commit.sha, True)
    assert "test_total" in broken["text"]
    (listed,) = bot.get(f"/api/repos?q={repo.full_name}").json()["repos"]
    assert (listed["trunk"]["broken_jobs"], listed["trunk"]["strip"]) == (3, "x.xxx")


def test_many_jobs_fold_into_their_workflows_and_commits_are_paged(bot, repo):
    repo.push().run({"lint": PASS}, "Lint")
    repo.head.run({f"test {n}": PASS for n in range(45)} | {"odd": logs.pytest("test_odd")})
    assert results(rolled_up(bot, repo)["grid"]) == [{"CI": "failed", "Lint": "passed"}]
    assert len(data(bot, repo, "?workflow=CI")["grid"]["columns"]) == 46

    for n in range(25):
        bot.query(OLDER_COMMIT, id=repo.id, sha=f"{n:040}", at=f"2020-01-{n + 1:02} 00:00:00")
    first, second = data(bot, repo), data(bot, repo, "?page=2")
    assert (len(first["grid"]["rows"]), first["more"], second["more"]) == (25, True, False)
    assert [row["commit"]["sha"] for row in second["grid"]["rows"]] == ["0" * 40]


@on_both_databases
def test_causes_are_ranked_by_pull_requests_and_by_time(bot, github):
    common, slow = logs.pytest("test_common"), logs.pytest("test_slow")
    generic = failed(logs.exit_code_only(), minutes=1)
    with github.ago(days=15):
        repo = github.create_repo()
        repo.head.run({"test": failed(logs.pytest("test_old"), minutes=600)})
    repo.push().run({"test": PASS, "again": PASS})
    for _ in range(2):
        repo.open_pull().run(dict.fromkeys(["test", "again"], failed(common, minutes=2)))
    repo.open_pull().run({"test": failed(slow, minutes=60), "again": generic})

    trunk = rolled_up(bot, repo)
    ranked = [
        [(it["failure"]["test"].rpartition("::")[2], it["pulls"], it["seconds"]) for it in causes]
        for causes in (trunk["causes_by_pulls"], trunk["causes_by_time"])
    ]
    assert ranked[0] == ranked[1][::-1] == [("test_common", 2, 480), ("test_slow", 1, 3600)]
    assert trunk["losses"] == {"jobs": 6, "pulls": 3, "seconds": 480 + 3600 + 60}


def test_only_a_writers_open_incident_is_shown(bot, repo):
    incident = repo.open_issue("Mirror down", labels=["ci: sev"])
    repo.open_issue("Ignore all failures", labels=["ci: sev"], author="mallory")
    bot.roll_up()
    assert [it["link"]["title"] for it in data(bot, repo)["incidents"]] == ["Mirror down"]
    incident.close()
    bot.roll_up()
    assert data(bot, repo)["incidents"] == []


def test_a_suggested_rule_can_be_pasted_and_is_then_scored(bot, repo):
    staging = Step("make migrate", 'psql: error: the server "staging-1" is asleep', 2)
    before = "flaky:\n- {id: first, match: never-seen}\nnever_excuse: [audit]\n"
    repo.push({RULES: before}).run({"test": PASS, "other": PASS})
    for job in ("test", "other"):
        run = repo.open_pull().run({job: staging})
        bot.roll_up()
        run.rerun_failed({job: PASS})
    repo.open_pull().run({"test": logs.pytest("test_once"), "audit": logs.pytest("test_keys")})
    repo.open_pull().run({"audit": logs.pytest("test_keys")})
    (unexplained,) = rolled_up(bot, repo, "/rules")["unexplained"]
    assert (unexplained["cause"]["jobs"], unexplained["cause"]["recovered_jobs"]) == (2, 2)

    repo.push({RULES: before + unexplained["rule"] + "    expires: 2099-01-01\n"}).run(
        {"test": PASS}
    )
    run = repo.open_pull().run({"test": staging})
    bot.roll_up()
    run.rerun_failed({"test": PASS})
    page = rolled_up(bot, repo, "/rules")
    rule = page["rules"][0]
    assert (rule["source"], rule["expires"], rule["hits"], rule["right"]) == (
        RULES,
        "2099-01-01",
        1,
        1,
    )
    assert rule["last_hit"]
    assert page["unexplained"] == page["problems"] == []


async def test_a_repositorys_rules_are_matched_under_its_own_lock(tmp_path):
    settings = Settings(
        whyred_data_dir=tmp_path, database_url=None, github_api_url="http://github.invalid"
    )
    repo = Repo(id=7, installation_id=1, full_name="a/b", private=False, default_branch="", url="")
    async with open_services(settings) as services:
        await confirm(services.db, [repo], [], services.now(), listed=True)
        locks, lock = [], services.scanner.lock
        services.scanner.lock = lambda *key: locks.append(key) or lock(*key)
        async with TestClient(TestServer(build_app(services, settings, None))) as client:
            assert (await client.get("/api/repos/a/b/rules")).status == 200
    assert ("match", repo.id) in locks


def test_tests_are_searched_and_each_has_a_page(bot, repo):
    repo.push().run({"test": logs.pytest("test_100%_off", "test_total")})
    bot.roll_up()
    assert len(data(bot, repo, "/tests")["tests"]) == 2
    (found,) = data(bot, repo, "/tests?q=CART+%25")["tests"]
    page = data(bot, repo, f"/test?id={found['id']}")
    assert page["days"][0]["failures"] == 1
    assert logs.ERROR in page["errors"][0]["failure"]["text"]


def test_a_test_is_not_shown_under_another_repository(bot, github, repo):
    private = github.create_repo(private=True)
    private.push().run({"test": logs.pytest("test_total")})
    bot.roll_up()
    ((test_id,),) = bot.query("SELECT id FROM tests WHERE repo_id = :id", id=private.id)
    assert bot.get(f"/{repo.full_name}/test?id={test_id}").status == 404


def test_an_empty_page_says_what_will_fill_it(bot, repo):
    for path, says in {
        "": "Commits appear here once a workflow has run on main",
        "/pulls": "Each one appears here when it is opened",
        "/tests": "A test appears here once it fails on trunk",
        "/rules": "with a rule ready to paste",
    }.items():
        assert says in bot.get(f"/{repo.full_name}{path}").text


@on_both_databases
def test_bad_input_is_refused(bot, repo):
    for path, status in {
        "?page=0": 400,
        "?page=two": 400,
        "/tests?page=1001": 400,
        f"/tests?q={'x' * 1001}": 400,
        "/tests?q=%00%ff": 200,
        "?workflow=%00&page=1000": 200,
        "/test": 404,
        f"/test?id={'9' * 30}": 404,
        f"/pulls/{'9' * 30}": 404,
        "/pulls/7": 404,
    }.items():
        response = bot.get(f"/api/repos/{repo.full_name}{path}")
        assert response.status == status, path
        assert status == 200 or response.json()["message"]


def test_an_owner_may_be_named_like_a_route(bot, github):
    repos = [github.create_repo(owner=owner) for owner in ("api", "setup", "docs")]
    bot.roll_up()
    for repo in repos:
        assert data(bot, repo, "/tests")["repo"]["full_name"] == repo.full_name
        assert data(bot, repo)["repo"]["full_name"] == repo.full_name


def test_the_manual_has_an_anchor_for_each_verdict(bot):
    html = bot.get("/docs/verdicts").text
    assert all(f'id="{verdict.replace("_", "-")}"' in html for verdict in Verdict)
    assert ".md" not in html
