"""JUnit in a run's artifacts."""

import pytest

from bot.junit.archive import REPORT_LIMIT
from tests.flaky.story import FAILS, TOTAL, only_issue, states, tracked_repo, trunk
from tests.harness import logs
from tests.junit.reports import pytest_xml, real
from tests.simulator import PASS

SECRET = "ghp_" + "a1B2" * 9


def run_with(bot, target, jobs, artifacts):
    with bot.github.webhooks.held():
        run = target.run(jobs)
        for name, files in artifacts.items():
            run.upload(name, files)
    bot.settle()


def test_an_artifact_names_the_failure_that_the_log_hides(bot, repo):
    jobs = ["test (linux)", "test (macos)"]
    repo.head.run(dict.fromkeys(jobs, PASS))
    pull = repo.open_pull()
    failing = pytest_xml(test_total=f"KeyError: '{SECRET}'")
    artifacts = {"junit-linux": {"a.xml": failing}, "junit-macos": b"<testsuite><", "dist": b"1"}
    run_with(bot, pull, dict.fromkeys(jobs, logs.exit_code_only()), artifacts)
    lines = {job["jobName"]: job["failure_lines"] for job in bot.report(pull)["FAILED"]}
    assert lines["test (linux)"][0] == f"{TOTAL}: KeyError: '***'"
    assert "test_total" not in str(lines["test (macos)"])
    assert SECRET not in bot.stored_text()
    assert len(repo.calls.matching("/artifacts/.*/zip")) == 2


@pytest.mark.parametrize("log", [logs.exit_code_only(), FAILS], ids=["bare", "naming one"])
def test_a_verdict_rests_on_the_artifacts_of_both_sides(bot, repo, log):
    on_trunk = {"test_total": logs.ERROR}
    run_with(bot, repo.head, {"test": log}, {"junit": {"a.xml": pytest_xml(**on_trunk)}})
    for more, verdict in (({}, "broken_trunk"), ({"test_tax": "KeyError: 'vat'"}, "new")):
        pull = repo.open_pull(fork=True)
        run_with(bot, pull, {"test": log}, {"junit": {"a.xml": pytest_xml(**on_trunk, **more)}})
        assert bot.verdicts(pull) == {"CI / test": verdict}
    assert "KeyError: 'vat'" in pull.sticky.body


def test_a_log_that_is_read_again_keeps_its_reports_failures_when_calls_are_short(bot, repo):
    on_trunk = {"test_total": logs.ERROR}
    run_with(bot, repo.head, {"test": FAILS}, {"junit": {"a.xml": pytest_xml(**on_trunk)}})
    pull, report = repo.open_pull(), pytest_xml(**on_trunk, test_tax="KeyError: 'vat'")
    run_with(bot, pull, {"test": FAILS}, {"junit": {"a.xml": report}})
    repo.installation.rate.used = 3000
    repo.push({".github/whyred.yml": "failures: [{id: audit, match: ^AUDIT rejected}]"})
    bot.settle()
    assert len(repo.calls.matching("/blobs/log/")) == 4
    assert bot.verdicts(pull) == {"CI / test": "new"}


@pytest.mark.parametrize("expired", [True, False], ids=["expired", "too large"])
def test_a_report_out_of_reach_is_named_unfetched_and_its_job_is_not_excused(bot, repo, expired):
    content = b"<" if expired else bytes(REPORT_LIMIT + 1)
    repo.head.run({"test": FAILS})
    for name, verdict in (("screenshots", "broken_trunk"), ("junit-linux", "unknown")):
        pull = repo.open_pull()
        with bot.github.webhooks.held():
            pull.run({"test": FAILS}).upload(name, content).expired = expired
        bot.settle()
        assert bot.verdicts(pull) == {"CI / test": verdict}
    assert "junit-linux could not be read" in pull.sticky.body.replace("\\", "")
    assert repo.calls.matching("/artifacts[?]") and not repo.calls.matching("/zip")


def test_a_report_that_may_be_another_jobs_does_not_explain_an_exit_code(bot):
    repo = tracked_repo(bot, more="flaky: [{id: lock, match: the lock is held}]", enabled=False)
    report = {"junit": {"a.xml": pytest_xml(test_total="OSError: the lock is held")}}
    repo.head.run({"lint": PASS, "test": PASS})
    for red, verdict in (("test", "flaky"), ("lint", "new")):
        pull = repo.open_pull()
        run_with(bot, pull, {"lint": PASS, "test": PASS, red: logs.exit_code_only()}, report)
        assert bot.verdicts(pull) == {f"CI / {red}": verdict}


def test_a_test_is_the_same_in_a_log_and_in_junit(bot):
    repo = tracked_repo(bot)
    report = {"junit": {"a.xml": pytest_xml(test_total=logs.ERROR)}}
    trunk(bot, repo, "x")
    run_with(bot, repo.push(), {"test": logs.exit_code_only()}, report)
    run_with(bot, repo.push(), {"test": FAILS}, report)
    assert "failed 3 of 3 runs" in only_issue(repo).body
    assert "Other errors" not in only_issue(repo).body


def test_retries_in_a_green_jobs_unzipped_report_are_flakes(bot):
    repo = tracked_repo(bot)
    for _ in range(3):
        run_with(bot, repo.push(), {"test": PASS}, {"TEST-shop.CartTest.xml": real("surefire")})
    issue = only_issue(repo)
    assert "`shop.CartTest.syncs`" in issue.title
    assert "at shop.CartTest.syncs(CartTest.java:12)" in issue.body


def test_a_green_job_is_no_pass_of_a_test_that_its_report_lacks(bot):
    repo = tracked_repo(bot)
    run_with(bot, repo.push(), {"test": FAILS}, {"junit": {"a.xml": pytest_xml(test_total="x")}})
    run_with(bot, repo.push(), {"test": PASS}, {"junit": {"a.xml": pytest_xml(test_empty=None)}})
    run_with(bot, repo.push(), {"test": PASS}, {"junit": {"a.xml": pytest_xml(test_total=None)}})
    assert states(bot, repo)[TOTAL]["strip"] == "x."


def test_artifacts_are_read_when_needed_however_few_calls_are_left(bot, repo):
    report = {"junit": {"a.xml": pytest_xml(test_total=None)}}
    run_with(bot, repo.push(), {"test": PASS}, report)
    assert not bot.github.calls.matching("artifacts")
    busy = tracked_repo(bot)
    busy.installation.rate.used = 3000
    run_with(bot, busy.push(), {"test": FAILS}, report)
    assert busy.calls.matching("artifacts/.*/zip")
    assert TOTAL in states(bot, busy)


def test_a_report_that_cannot_be_read_is_named_and_no_job_that_may_have_made_it_is_excused(
    bot, repo
):
    jobs, whole = {"one": FAILS, "two": FAILS}, pytest_xml(test_tax=None)
    run_with(bot, repo.head, jobs, {})
    for path, verdict in (("pom.xml", "broken_trunk"), ("TEST-Mail.xml", "unknown")):
        pull = repo.open_pull()
        run_with(bot, pull, jobs, {"junit": {"a.xml": whole, path: "<"}})
        assert bot.verdicts(pull) == {"CI / one": verdict, "CI / two": verdict}
    assert "TEST-Mail.xml could not be read" in pull.sticky.body.replace("\\", "")


def test_runs_are_not_asked_for_artifacts_until_the_repository_has_one(bot, repo):
    repo.head.run({"test": PASS})
    run_with(bot, repo.open_pull(), {"test": logs.exit_code_only()}, {})
    assert not repo.calls.matching(r"/runs/\d+/artifacts")
    pull, report = repo.open_pull(), {"a.xml": pytest_xml(test_total="KeyError: 'price'")}
    run_with(bot, pull, {"test": logs.exit_code_only()}, {"junit": report})
    assert "KeyError" in pull.sticky.body


def test_trunks_report_is_downloaded_once_for_the_verdicts_and_the_tracker(bot):
    repo = tracked_repo(bot)
    report = {"a.xml": pytest_xml(test_total="KeyError: 'price'")}
    run_with(bot, repo.push(), {"test": logs.exit_code_only()}, {"junit": report})
    assert list(states(bot, repo)) == [TOTAL]
    assert len(repo.calls.matching("/artifacts/.*/zip")) == 1
