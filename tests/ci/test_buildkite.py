"""Buildkite's builds, through the server."""

import pytest

from tests.action.scenarios import numbered
from tests.ci.scenarios import play
from tests.harness import logs
from tests.junit.reports import pytest_xml
from tests.scenarios.gated import assert_never_green, expect_missing_evidence, gated_trunk
from tests.scenarios.story import RULES, TOTAL, entries, expect, first_line, green_trunk, pull_with
from tests.simulator import PASS, RUNNING, SKIPPED, failed
from tests.simulator.buildkite.api import TOKEN


@pytest.mark.parametrize("number", [2, 17, 20, 23, 26, 36])
def test_the_verdicts_are_those_of_actions(bot, repo, number):
    """`python -m tests.benchmarks.buildkite_scenarios` plays them all."""
    play(numbered()[number], bot, repo)


def test_a_status_for_each_step_leads_to_one_build_and_a_scripts_own_status_stays(bot, repo):
    repo.use_buildkite(per_step=True)
    fine = [f"fine {n}" for n in range(12)]
    green_trunk(repo, "test", *fine)
    pull = pull_with(bot, repo, dict.fromkeys(["test", *fine], RUNNING))
    bot.settle()
    build = repo.runs[-1]
    repo.github.calls.clear()
    build.finish(dict.fromkeys(fine, PASS))
    bot.settle()
    assert not repo.calls.matching("/v2/"), "a step that passes is no news"
    build.finish(TOTAL)
    assert build.job("test").url in expect(bot, pull, {"test": "new"})
    pull.head.add_status("coverage", "failure", build.job("fine 1").url, "62% of the diff")
    assert "62% of the diff" in expect(bot, pull, {"test": "new", "coverage": "unknown"})
    assert TOKEN not in bot.stored_text() + bot.log_path.read_text()


@pytest.mark.parametrize("how", ["from a fork", "by hand"])
def test_a_build_that_only_calls_its_branch_main_is_not_trunk(bot, repo, how):
    repo.use_buildkite(prefix=False)
    green_trunk(repo)
    other = repo.open_pull(author="mallory", fork=True, branch="main")
    if how == "by hand":
        other.head.run({"test": TOTAL}, branch="main", by="api")
    else:
        other.run({"test": TOTAL})
    bot.settle()
    origins = bot.query(
        "SELECT origin FROM jobs WHERE repo_id = :id AND sha = :sha", id=repo.id, sha=other.head.sha
    )
    assert origins == [("other" if how == "by hand" else "pull",)]


def test_a_soft_failure_is_tolerated_only_if_it_is_on_trunk(bot, repo):
    soft = failed(TOTAL, tolerated=True)
    repo.push().run({"canary": failed(logs.traceback(), tolerated=True), "test": PASS})
    pull = pull_with(bot, repo, {"canary": soft, "test": soft})
    assert repo.runs[-1].state == "passed"
    expect(bot, pull, {"canary": "unstable", "test": "new"})


def test_a_blocked_build_waits_unless_its_pipeline_calls_it_passed(bot, repo):
    gated_trunk(bot, repo)
    waiting, optional = repo.open_pull(), repo.open_pull()
    build = waiting.run({"test": PASS}, conclusion="action_required")
    optional.run({"test": PASS}, conclusion="action_required", blocked_state="passed")
    expect(bot, waiting, {"Unblock": "awaiting_approval"})
    assert (waiting.head.gate, optional.head.gate) == ("failure", "success")
    build.approve({"deploy": PASS})
    expect(bot, waiting, {})
    assert waiting.head.gate == "success"


def test_a_retry_reruns_each_failed_job_once_and_then_what_waited_for_them(bot, repo):
    green_trunk(repo, "test", "lint", "e2e")
    pull = pull_with(
        bot, repo, {"test": TOTAL, "lint": logs.traceback(), "e2e": SKIPPED}, fork=True
    )
    build = repo.runs[-1]
    bot.settle()
    repo.github.faults.lose_answer("PUT .*/retry")
    pull.comment("@bot retry", author=pull.author)
    assert "Re-ran 2 jobs" in expect(bot, pull, {})
    assert sorted(build.reruns) == ["lint", "test"]
    build.finish({"test": PASS, "lint": PASS, "e2e": logs.pytest("test_checkout")})
    expect(bot, pull, {"e2e": "new"})
    repo.github.buildkite.scopes.remove("write_builds")
    pull.comment("@bot retry", author=pull.author)
    assert "Buildkite said" in expect(bot, pull, {"e2e": "new"})


def test_a_link_is_followed_only_to_this_commits_build_in_a_listed_organisation(bot, repo):
    secret = bot.github.create_repo().use_buildkite().head.run({"test": logs.pytest("test_secret")})
    assert secret.commit.sha == repo.head.sha
    earlier = repo.push().run({"test": PASS})
    pull = repo.open_pull(head=repo.commits[secret.commit.sha], branch="old")
    bot.settle()
    repo.github.calls.clear()
    links = {
        "buildkite/other-repository": secret.url,
        "buildkite/other-commit": earlier.url,
        "buildkite/other-org": earlier.url.replace("/acme/", "/rival/"),
        "buildkite/escape": earlier.url.replace("/builds/", "/../x/builds/"),
    }
    for name, url in links.items():
        pull.head.add_status(name, "failure", url)
    assert "test_secret" not in expect(bot, pull, dict.fromkeys(links, "unknown"))
    asked = {call.path.partition("/builds/")[0] for call in bot.github.calls.matching("/v2/")}
    assert asked == {
        f"/v2/organizations/acme/pipelines/{it.pipeline.slug}" for it in (secret, earlier)
    }


@pytest.mark.parametrize("private", [False, True], ids=["public", "private"])
def test_a_private_pipelines_log_is_shown_only_on_a_private_repository(bot, private):
    repo = bot.github.create_repo(private=private).use_buildkite(private=True)
    pull = pull_with(bot, repo, {"test": TOTAL})
    bot.settle()
    assert ("test_total" in pull.sticky.body) is private
    assert "❓" in first_line(pull)


def test_a_failure_that_only_a_report_names_blocks_and_the_rate_limit_only_delays(bot, repo):
    gated_trunk(bot, repo)
    repo.push().run({"test": TOTAL})
    pull = pull_with(bot, repo, {"test": RUNNING, "docs": RUNNING})
    bot.settle()
    build = repo.runs[-1]
    build.upload("", {"junit.xml": pytest_xml(test_tax="KeyError: 'vat'"), "pom.xml": "<"}, "test")
    repo.github.buildkite.calls_left = 2
    build.finish({"test": TOTAL, "docs": PASS})
    assert "test_tax" in expect(bot, pull, {"test": "new"})
    assert_never_green(pull)
    # A second call may be on its way when the first is refused.
    assert [call.status for call in repo.calls].count(429) in (1, 2)


def test_a_build_that_cannot_be_read_holds_the_gate_whatever_its_status_says(bot, repo):
    gated_trunk(bot, repo)
    repo.github.faults.fail("GET /v2/", status=401, times=None)
    pull = pull_with(bot, repo, {"test": failed(TOTAL, tolerated=True)})
    expect_missing_evidence(bot, pull)
    assert "Buildkite answered 401" in pull.sticky.body


def test_actions_and_buildkite_are_judged_side_by_side(bot, repo):
    base = repo.push({RULES: "comment: always\n"})
    base.run({"test": TOTAL}, "Premerge")
    base.run({"lint": PASS}, actions=True)
    pull = repo.open_pull()
    pull.run({"test": TOTAL}, "Premerge")
    pull.run({"lint": logs.traceback()}, actions=True)
    expect(bot, pull, {"lint": "new", "Premerge / test": "broken_trunk"})
    assert entries(bot, pull)["Premerge / test"]["id"] < 2**53
