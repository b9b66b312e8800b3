"""Whether the jobs that are known of a run are all that it has."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.model.jobs import (
    FIRST_ASSIGNED_ID,
    ExternalCheck,
    Job,
    LogAnalysis,
    LogState,
    Outcome,
    Run,
    Stop,
)
from bot.verdict.runs import is_red


def any_pending(jobs: Iterable[Job]) -> bool:
    return any(job.outcome is Outcome.PENDING for job in jobs)


def last_activity(run: Run, jobs: Iterable[Job]) -> datetime:
    return max([run.updated_at, *(job.completed_at or job.started_at for job in jobs)])


def seem_complete(run: Run, jobs: Sequence[Job]) -> bool:
    """Whether the events of an ended run's jobs add up to its conclusion.

    A re-run never does: only a listing shows which jobs it copied from the attempt before.
    """
    first_attempt = run.attempt == 1 and bool(jobs) and not any_pending(jobs)
    return first_attempt and any(map(is_red, jobs)) == (run.outcome is not Outcome.PASSED)


def contradict(run: Run, checks: Iterable[ExternalCheck], jobs: Iterable[Job]) -> bool:
    """Whether a run's check runs show a job that is not known, or not in that state."""
    known = {id_: job.outcome for job in jobs for id_ in (job.id, job.current_id)}
    if run.outcome is Outcome.PENDING:  # A job may have ended since they were listed.
        checks = (it for it in checks if it.outcome is not Outcome.PENDING or it.id not in known)
    return any(known.get(check.id) is not check.outcome for check in checks)


def covers(listed: Iterable[Job], known: Iterable[Job]) -> bool:
    """Whether a listing has the end of every job that is known to have ended."""
    ended = {
        (job.name, attempt)
        for job in listed
        if job.outcome is not Outcome.PENDING
        for attempt in range(job.attempt, job.last_attempt + 1)
    }
    return all(_may_yet_run(job) or (job.name, job.attempt) in ended for job in known)


def _may_yet_run(job: Job) -> bool:
    """Outside Actions, a retry or an approval starts the very jobs that were held back."""
    held_back = job.outcome in (Outcome.SKIPPED, Outcome.AWAITING_APPROVAL)
    return job.outcome is Outcome.PENDING or (held_back and job.id >= FIRST_ASSIGNED_ID)


def left_behind(runs: Iterable[Run], jobs: Iterable[Job]) -> list[tuple[Run, Job]]:
    """The jobs that are pending though their attempt has ended."""
    ended = {run.id: run for run in runs if run.outcome is not Outcome.PENDING}
    return [
        (run, job)
        for job in jobs
        if (run := ended.get(job.run_id))
        and job.outcome is Outcome.PENDING
        and job.attempt <= run.attempt
    ]


def with_stuck_jobs(
    runs: Sequence[Run], jobs: Sequence[Job], now: datetime, timeout: float
) -> list[Job]:
    """A job that is left behind for longer than the API can lag will never end."""
    analysis = LogAnalysis(log=LogState.NOT_NEEDED, first_tried_at=now, stop=Stop.STUCK)
    stuck = {
        job.id: replace(job, outcome=Outcome.FAILED, analysis=replace(analysis, first_tried_at=at))
        for run, job in left_behind(runs, jobs)
        if now - (at := run.updated_at) >= timedelta(seconds=timeout)
    }
    return [stuck.get(job.id, job) for job in jobs]


def idle_since(run: Run, jobs: Sequence[Job]) -> datetime | None:
    """When the last job ended of a run that is still in progress, if none is left."""
    own = [job for job in jobs if job.run_id == run.id and job.last_attempt >= run.attempt]
    idle = run.outcome is Outcome.PENDING and own and not any_pending(own)
    return last_activity(run, own) if idle else None
