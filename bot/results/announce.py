"""Telling the other features that a run has ended, by queueing their tasks."""

from collections.abc import Iterator, Sequence
from itertools import islice

from bot.model.jobs import Job, Origin, Outcome, Run
from bot.model.repo import Repo
from bot.queue.tasks import rollup_task, track_run_task
from bot.repos.subscriptions import failure_in_trunk_job, failure_on, refresh_pulls
from bot.results.store.runs import (
    mark_announced,
    run_states,
)
from bot.services import Services
from bot.verdict.completeness import any_pending

MAX_FAILURE_TOPICS = 4000


async def announce(
    services: Services,
    repo: Repo,
    runs: Sequence[Run],
    jobs: Sequence[Job],
    number: int | None = None,
) -> None:
    """Tell the tracker and the waiting PRs, other than `number`, of each newly finished attempt."""
    if any(job.failed or job.origin is Origin.TRUNK for job in jobs):
        await services.queue.enqueue(rollup_task(repo), delay=services.timing.rollup_delay)
    known = await run_states(services.db, repo.id, (run.id for run in runs))
    for run in runs:
        if run.outcome is Outcome.PENDING or known[run.id].announced_attempt >= run.attempt:
            continue
        its_jobs = [job for job in jobs if job.run_id == run.id]
        # One that is not whole is announced again when it is.
        whole = not any_pending(its_jobs) and not any(job.log_is_late for job in its_jobs)
        if number and not whole:
            continue  # Two pull requests with a late log would refresh each other without end.
        # The tracker counts a check's tests when they are uploaded.
        if whole and any(job.origin is Origin.TRUNK and not job.is_check for job in its_jobs):
            await services.queue.enqueue(track_run_task(repo, run))
        failures = islice(_topics_of_failures(its_jobs), MAX_FAILURE_TOPICS if whole else 0)
        topics = {*topics_of_results(its_jobs), *failures}
        await refresh_pulls(services, repo, topics, but=number, as_progress=True)
        if whole:
            await mark_announced(services.db, repo.id, run)


def topics_of_results(jobs: Sequence[Job]) -> Iterator[str]:
    """What a finished run's jobs may settle."""
    passed = {job.name for job in jobs if job.outcome is Outcome.PASSED}
    still_failing = {job.key for job in jobs if job.failed and job.name not in passed}
    for job in jobs:
        yield f"result:{job.key}"
        if job.origin is not Origin.PULL and job.name in passed and job.key not in still_failing:
            yield f"pass:{job.key}"
        if job.name in passed:
            yield from (f"flip:{failure.signature}" for failure in job.failures)


def _topics_of_failures(jobs: Sequence[Job]) -> Iterator[str]:
    for job in jobs:
        trunk = job.origin is Origin.TRUNK
        for failure in job.failures:
            yield failure_on(failure.signature, trunk=trunk)
            if trunk:
                yield failure_in_trunk_job(failure.signature, job.key)
