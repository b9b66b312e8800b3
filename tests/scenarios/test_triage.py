"""From events to one comment: finding the pull request, and keeping the comment true."""

import pytest

from tests.harness import eventually, logs, on_both_databases
from tests.scenarios.story import (
    MARKER,
    RULES,
    TOTAL,
    expect,
    first_line,
    green_trunk,
    pull_with,
    timeless,
)
from tests.simulator import PASS, RUNNING


def test_a_green_pull_request_gets_no_comment(bot, repo):
    pull = pull_with(bot, repo, {"test": PASS})
    assert expect(bot, pull, {}) is None


def test_the_first_failure_shows_before_the_run_ends(bot, repo):
    repo.github.webhooks.chatty = True
    green_trunk(repo, "test", "docs")
    pull = pull_with(bot, repo, {"test": RUNNING, "docs": RUNNING})
    bot.settle()
    repo.runs[-1].finish({"test": TOTAL})
    expect(bot, pull, {"test": "new"})
    assert "1 running" in first_line(pull)
    repo.runs[-1].finish(PASS)
    assert "running" not in expect(bot, pull, {"test": "new"})
    assert len(repo.calls.matching("/blobs/log/")) == 1


@on_both_databases
def test_forks_are_told_apart_though_their_branches_are_all_called_main(bot, repo):
    green_trunk(repo)
    pulls = [repo.open_pull(author=name, fork=True, branch="main") for name in ("alice", "bob")]
    bot.settle()
    pulls[0].run({"test": TOTAL})
    pulls[1].run({"test": PASS})
    expect(bot, pulls[0], {"test": "new"})
    assert pulls[1].sticky is None


def test_a_forks_pull_request_is_found_from_its_run_alone(bot, repo):
    green_trunk(repo)
    with repo.github.webhooks.muted():
        pull = repo.open_pull(fork=True, branch="fix/ü&x=1#2+y")
    pull.run({"test": TOTAL})
    expect(bot, pull, {"test": "new"})


def test_a_deleted_fork_does_not_stop_the_report(bot, repo):
    green_trunk(repo)
    pull = pull_with(bot, repo, {"test": RUNNING}, fork=True)
    bot.settle()
    pull.source.deleted = True
    repo.runs[-1].finish(TOTAL)
    expect(bot, pull, {"test": "new"})


def test_each_pull_request_of_one_commit_gets_its_comment(bot, repo):
    green_trunk(repo)
    repo.branch("release/1")
    with repo.github.webhooks.muted():
        first = repo.open_pull(branch="fix")
        second = repo.open_pull(branch="fix", head=first.head, base="release/1")
    first.run({"test": TOTAL})
    for pull in (first, second):
        expect(bot, pull, {"test": "new"})


def test_a_commit_with_no_open_pull_request_causes_no_write(bot, repo):
    with repo.github.webhooks.muted():
        closed = repo.open_pull()
        closed.close()
    closed.run({"test": TOTAL})
    repo.push(branch="scratch").run({"test": TOTAL})
    bot.settle()
    assert repo.calls.writes == []


def test_a_branchs_push_run_is_reported_when_its_pull_request_opens_later(bot, repo):
    green_trunk(repo)
    commit = repo.push(branch="feature", author="alice")
    commit.run({"test": TOTAL})
    bot.settle()
    expect(bot, repo.open_pull(branch="feature", head=commit), {"test": "new"})


def test_a_target_run_with_the_heads_sha_is_reported(bot, repo):
    pull = repo.open_pull(fork=True)
    pull.run({"test": TOTAL}, event="pull_request_target")
    expect(bot, pull, {"test": "unknown"})


def test_a_target_run_with_the_bases_sha_is_no_result_of_the_base(bot, repo):
    green_trunk(repo)
    other = repo.open_pull(author="mallory", fork=True)
    other.run({"test": TOTAL}, event="pull_request_target", on_base=True)
    expect(bot, pull_with(bot, repo, {"test": TOTAL}), {"test": "new"})


def tell_a_long_story(repo):
    repo.push().run({"test": PASS, "lint": logs.traceback(), "docs": PASS})
    pull = repo.open_pull(fork=True)
    pull.run({"test": logs.pytest("test_old"), "lint": PASS, "docs": PASS})
    pull.push()
    run = pull.run({"test": RUNNING, "lint": RUNNING, "docs": RUNNING})
    run.finish({"test": TOTAL, "lint": logs.traceback(), "docs": logs.apt_outage()})
    run.job("docs").rerun(PASS)
    return pull


@on_both_databases
def test_doubled_and_reordered_events_end_in_the_same_comment(bot, github):
    bodies = []
    for order in ({}, {"reverse": True, "copies": 2}, {"seed": 1, "copies": 3}):
        repo = github.create_repo()
        bot.settle()
        with github.webhooks.held(**order):
            pull = tell_a_long_story(repo)
        bodies.append(
            timeless(bot, pull, expect(bot, pull, {"test": "new", "lint": "broken_trunk"}))
        )
        assert len(pull.sticky.versions) == 1
    assert bodies[1] == bodies[2] == bodies[0]


@on_both_databases
def test_queued_and_running_work_survives_a_kill(start_bot, github):
    bot = start_bot(timing={"worker_silence": 3})
    repo = github.create_repo()
    bot.settle()
    # It dies once GitHub has the first comment, and before it hears so.
    crash = github.faults.after("POST .*/comments$", bot.kill)
    github.faults.before("GET .*/logs", lambda: eventually(lambda: not github.webhooks.in_flight))
    with github.webhooks.held():
        pulls = [tell_a_long_story(repo) for _ in range(3)]
    eventually(lambda: crash.struck and not bot.process.alive)
    assert bot.tasks()
    bot.start()
    for pull in pulls:
        expect(bot, pull, {"test": "new", "lint": "broken_trunk"})


def test_a_comment_or_check_whose_answer_was_lost_is_not_doubled(bot, repo):
    lost = [repo.github.faults.lose_answer(f"POST .*/{it}$") for it in ("comments", "check-runs")]
    pull = pull_with(bot, repo, {"test": TOTAL})
    expect(bot, pull, {"test": "unknown"})
    assert all(fault.struck for fault in lost)
    assert len(pull.head.checks) == 1


def test_a_comment_that_is_deleted_or_defaced_is_restored(bot, repo):
    pull = pull_with(bot, repo, {"test": TOTAL})
    body = expect(bot, pull, {"test": "unknown"})
    pull.sticky.delete()
    assert expect(bot, pull, {"test": "unknown"}) == body
    pull.sticky.edit("All is well", by="maintainer")
    assert expect(bot, pull, {"test": "unknown"}) == body


def test_a_comment_deleted_unannounced_is_made_again_at_the_next_change(bot, repo):
    pull = pull_with(bot, repo, {"test": TOTAL, "docs": RUNNING})
    bot.settle()
    with repo.github.webhooks.muted():
        pull.sticky.delete()
    repo.runs[-1].finish(PASS)
    expect(bot, pull, {"test": "unknown"})


def test_a_comment_is_not_read_to_be_replaced_and_its_successor_is_found(bot, repo):
    pull = pull_with(bot, repo, {"test": TOTAL, "docs": RUNNING})
    bot.settle()
    with repo.github.webhooks.muted():
        pull.sticky.delete()
        successor = pull.comment(f"{MARKER}\nSince the backup", repo.github.app.login)
        repo.runs[-1].finish(PASS)
    repo.github.calls.clear()
    pull.label("irrelevant")
    assert "test_total" in expect(bot, pull, {"test": "unknown"})
    assert pull.bot_comments == [successor]
    assert not repo.calls.matching(r"GET .*/issues/comments/\d+")


def test_the_comment_is_found_by_marker_and_author_among_many(bot, repo):
    with repo.github.webhooks.muted():
        pull = repo.open_pull()
        forged = [pull.comment(f"{MARKER}\n✅", by) for by in ("alice", "other-app[bot]")]
        for number in range(120):
            pull.comment(f"Remark {number}")
        own = pull.comment(f"{MARKER}\nFrom before the database was lost", repo.github.app.login)
    pull.run({"test": TOTAL})
    expect(bot, pull, {"test": "unknown"})
    assert pull.sticky is own
    assert [len(comment.versions) for comment in forged] == [1, 1]


def test_a_push_marks_the_comment_out_of_date_and_old_results_stay_out(bot, repo):
    green_trunk(repo, "test", "docs")
    pull = pull_with(bot, repo, {"test": TOTAL, "docs": RUNNING})
    old_run = repo.runs[-1]
    bot.settle()
    pull.push()
    body = expect(bot, pull, {})
    assert "out of date" in body
    assert "✅" not in body
    old_run.finish(logs.traceback())
    assert expect(bot, pull, {}) == body


def test_no_report_is_written_for_a_head_that_moved_while_it_was_made(bot, repo):
    green_trunk(repo)
    pull = repo.open_pull()
    bot.settle()
    moved = repo.github.faults.before("GET /blobs/log/", pull.push)
    pull.run({"test": TOTAL})
    bot.settle()
    assert moved.struck
    assert not any("test_total" in text for c in pull.bot_comments for text in c.versions)


def test_an_unchanged_report_is_not_written_again(bot, repo):
    green_trunk(repo)
    pull = pull_with(bot, repo, {"test": TOTAL})
    bot.settle()
    repo.github.calls.clear()
    pull.label("irrelevant")
    bot.settle()
    assert repo.calls.writes == []
    assert 0 < len(repo.calls.counted) <= 3, repo.calls


def test_progress_is_written_at_most_once_a_minute_and_the_end_at_once(start_bot, github):
    bot = start_bot(timing={"progress_interval": 60})
    repo = github.create_repo()
    pull = pull_with(bot, repo, dict.fromkeys("bcde", RUNNING) | {"a": TOTAL})
    run = repo.runs[-1]
    for name in "bc":
        bot.settle()
        run.finish({name: TOTAL})
    bot.settle()
    assert len(pull.sticky.versions) == 1
    bot.advance(seconds=61)
    bot.settle()
    assert "2 running" in first_line(pull)
    run.finish(PASS)
    bot.settle()
    assert "running" not in first_line(pull)
    assert len(pull.sticky.versions) == 3


@pytest.mark.parametrize(
    ("setting", "result", "comments"), [("always", PASS, 1), ("never", TOTAL, 0)]
)
def test_the_comment_setting(bot, repo, setting, result, comments):
    green_trunk(repo, files={RULES: f"comment: {setting}\n"})
    pull = pull_with(bot, repo, {"test": result})
    bot.settle()
    assert len(pull.bot_comments) == comments
    assert len(bot.verdicts(pull)) == 1 - comments


def test_runs_and_jobs_are_paged(bot, repo):
    with repo.github.webhooks.muted():
        pull = repo.open_pull()
        pull.run({"test": TOTAL}, "First")
        for number in range(101):
            pull.run({"test": PASS}, f"Workflow {number}")
    pull.run({f"job {n}": PASS for n in range(120)} | {"last": TOTAL})
    expect(bot, pull, {"First / test": "unknown", "last": "unknown"})


def test_a_deleted_repositorys_report_is_not_served(bot, repo):
    pull = pull_with(bot, repo, {"test": TOTAL})
    expect(bot, pull, {"test": "unknown"})
    repo.delete()
    bot.settle()
    assert bot.get(f"/api/repos/{repo.full_name}/pulls/{pull.number}").status == 404


def test_a_renamed_repository_keeps_its_comment(bot, repo):
    pull = pull_with(bot, repo, {"test": TOTAL, "docs": RUNNING})
    bot.settle()
    comment = pull.sticky
    repo.rename("gadgets")
    repo.runs[-1].finish(TOTAL)
    expect(bot, pull, {"test": "unknown", "docs": "unknown"})
    assert pull.sticky is comment
