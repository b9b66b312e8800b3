"""Counting a finished run, or an upload, into the histories of trunk's tests."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bot.flaky.model import Occurrence
from bot.flaky.passing_logs import with_passing_logs
from bot.flaky.quarantined import may_hide_a_failure, quarantined_tests
from bot.flaky.runs import IsOutage, TestRun, jobs_as_test_runs, outage_test, upload_as_test_run
from bot.flaky.store.pull_hits import adopt_hits
from bot.flaky.store.runs import record_test_runs, uncounted_jobs, watched_leaves
from bot.github.errors import NotFound
from bot.junit.attribution import maker
from bot.junit.report import JUnitReport
from bot.model.failure import Failure
from bot.model.jobs import Job, Origin
from bot.model.queue import Task
from bot.model.repo import Repo
from bot.queue.tasks import quarantine_notices_task, track_issues_task
from bot.repos.control_issues import control_issues
from bot.repos.rules import stored_rulebook
from bot.repos.store.control_issues import known_numbers
from bot.results.artifacts import read_artifact, reports_of
from bot.results.store.jobs import jobs_of_runs
from bot.rulebook.book import Rulebook
from bot.scorecard.merged import grade_by_trunk
from bot.services import Services
from bot.trunk.store.commits import commits_named, has_run_landed
from bot.verdict.control_issues import read_control_issues

ARTIFACTS_PER_RUN = 30


async def track_run(services: Services, repo: Repo, task: Task) -> None:
    book = await stored_rulebook(services, repo)
    jobs = [
        job
        for job in await jobs_of_runs(services.db, repo.id, [int(task.subject)])
        if job.attempt <= int(task.args["attempt"]) and not book.is_ignored(job.full_name)
    ]
    if jobs and jobs[0].origin is not Origin.TRUNK:
        landed = await has_run_landed(services.db, repo.id, jobs[0].run_id)
        jobs = [
            replace(job, origin=Origin.TRUNK, branch=repo.default_branch) for job in jobs if landed
        ]
    if not jobs:
        return
    release, enabled = _release(repo, jobs[0].branch), book.settings.tracker.enabled
    new = await uncounted_jobs(services.db, repo.id, jobs, release)
    # A green job's report matters for its framework's retries, and for which tests still run.
    wanted = [job for job in new if job.failed or enabled]
    reports, all_read = await _reports(services, repo, jobs, wanted)
    quarantined = await quarantined_tests(services, repo)
    hiding = {job.id for job in wanted if may_hide_a_failure(job, reports[job.id], quarantined)}
    unreported = [job for job in wanted if job.id in hiding or not reports[job.id]]
    read = await with_passing_logs(services, repo, book, unreported, hiding)
    jobs = [read.get(job.id, job) for job in jobs]
    failures = [failure for job in jobs for failure in _failures(job, reports[job.id])]
    test_runs = jobs_as_test_runs(
        jobs,
        reports,
        at=await _place_of(services, repo, jobs[0], str(task.args["created_at"])),
        all_read=all_read,
        release=release,
        is_outage=await _outage_test(services, repo, book, failures),
        quarantined=frozenset(test.id for test in quarantined),
    )
    await _record(
        services, repo, book, await services.scanner.match(repo.id, lambda: list(test_runs))
    )
    await grade_by_trunk(services, repo, [job for job in jobs if job.id not in read])


async def track_upload(
    services: Services,
    repo: Repo,
    book: Rulebook,
    report: JUnitReport,
    branch: str,
    seen: Occurrence,
) -> bool:
    """False if it had been counted before."""
    failures = [*report.results.failures, *report.results.retried]
    is_outage = await _outage_test(services, repo, book, failures)
    make = partial(upload_as_test_run, report, _release(repo, branch), seen, is_outage)
    return await _record(services, repo, book, [await services.scanner.match(repo.id, make)])


async def _record(
    services: Services, repo: Repo, book: Rulebook, test_runs: Sequence[TestRun]
) -> bool:
    counted = await record_test_runs(services.db, repo.id, test_runs, book.settings.tracker)
    await adopt_hits(services.db, repo.id, {c.name for it in test_runs for c in it.failure_counts})
    if book.settings.tracker.enabled:
        await services.queue.enqueue(track_issues_task(repo))
        if await known_numbers(services.db, repo.id):
            await services.queue.enqueue(quarantine_notices_task(repo))
    return bool(counted)


async def _place_of(services: Services, repo: Repo, job: Job, run_created_at: str) -> datetime:
    """The time that orders the job's commit: by its ancestry, if that is known."""
    commit = (await commits_named(services.db, repo.id, job.branch, [job.sha])).get(job.sha)
    if commit and commit.parent is not None:
        return commit.pushed_at
    # Runs are timed to the second; their ids order those of the same second.
    return datetime.fromisoformat(run_created_at) + timedelta(microseconds=job.run_id % 1_000_000)


def _release(repo: Repo, branch: str) -> str:
    return "" if branch == repo.default_branch else branch


def _failures(job: Job, reports: Sequence[JUnitReport]) -> list[Failure]:
    found = [*job.failures, *(job.diagnosis.retried if job.diagnosis else ())]
    for report in reports:
        found += (*report.results.failures, *report.results.retried)
    return found


async def _outage_test(
    services: Services, repo: Repo, book: Rulebook, failures: Sequence[Failure]
) -> IsOutage:
    rules = [rule for rule in book.flaky_rules if rule.builtin]
    if any(failure.test for failure in failures):
        rules += (
            rule for rule, _ in read_control_issues(await control_issues(services, repo)).rules
        )
    return outage_test(rules, services.now())


async def _reports(
    services: Services, repo: Repo, jobs: Sequence[Job], wanted: Sequence[Job]
) -> tuple[dict[int, list[JUnitReport]], bool]:
    """Each job's reports, and whether every report was read and its job found."""
    reports: dict[int, list[JUnitReport]] = defaultdict(list)
    if not wanted:
        return reports, False
    # Those that were read are read again: their passes are needed, and are not stored.
    found = await reports_of(services, repo, jobs, wanted)
    unread = [it for it in found if not it.artifact.problem]
    unread.sort(key=lambda it: not any(job.failed for job in it.makers))
    watched = await watched_leaves(services.db, repo.id) if unread else frozenset()
    all_read = len(unread) <= ARTIFACTS_PER_RUN
    for listed, makers in unread[:ARTIFACTS_PER_RUN]:
        try:
            artifact, report = await read_artifact(services, repo, jobs[0].sha, listed, watched)
        except NotFound:  # A full re-run puts the attempt before it out of reach.
            all_read = False
            continue
        if report and (job := maker(artifact, makers)):
            reports[job.id].append(report)
        elif report:
            all_read = False
    return reports, all_read
