"""Bringing the stored jobs of runs up to date, with as few calls as will do."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from bot.github.errors import NotFound
from bot.model.jobs import Job, Origin, Outcome, Run
from bot.model.repo import Repo
from bot.rulebook.book import Rulebook
from bot.store import history
from bot.store.jobs import jobs_of_runs, save_jobs
from bot.store.runs import Listing, listings, mark_announced, mark_listed, save_trunk_commit
from bot.tasks.concurrency import each
from bot.tasks.rollup import note_results
from bot.tasks.services import Services
from bot.tasks.thrift import relies_on_events
from bot.tasks.track import on_run_recorded
from bot.tasks.watches import refresh_pulls, topics_of_results
from bot.verdict.runs import origin_of

RECENT = timedelta(days=30)
RUNS_LISTED_FOR_A_RESULT = 30
RUNS_READ_FOR_A_RESULT = 3
RUNS_LISTED_FOR_PROGRESS = 2
"""In one interval, on average, only to count the jobs that are still running."""


async def sync_runs(services: Services, repo: Repo, book: Rulebook, runs: Sequence[Run]) -> None:
    known = await listings(services.db, repo.id, (run.id for run in runs))
    running = sum(run.outcome is Outcome.PENDING for run in runs)
    rest = services.timing.progress_interval * max(1, running / RUNS_LISTED_FOR_PROGRESS)
    since = services.now() - timedelta(seconds=min(rest, services.timing.sweep_interval))
    stale = [run for run in runs if _is_stale(run, known.get(run.id), since)]
    if relies_on_events(services, repo):
        stale = [run for run in stale if _has_news(run, known.get(run.id))]
    await each(_list_jobs(services, repo, run, origin_of(run, repo, book)) for run in stale)


def _state(run: Run) -> str:
    return f"{run.attempt} {run.outcome} {run.updated_at.isoformat()}"


def _is_stale(run: Run, listing: Listing | None, since: datetime) -> bool:
    if not listing or not listing.listed_at or listing.listed_state != _state(run):
        return True
    if run.outcome is not Outcome.PENDING:
        return False
    # The jobs of an unfinished run change all the time, but a failure among them sends an event.
    return listing.listed_at <= max(listing.changed_at, since)


def _has_news(run: Run, listing: Listing | None) -> bool:
    """A first attempt that is under way has none until an event says that a job failed."""
    if run.outcome is not Outcome.PENDING or run.attempt > 1:
        return True
    return bool(listing and (not listing.listed_at or listing.changed_at >= listing.listed_at))


async def _list_jobs(services: Services, repo: Repo, run: Run, origin: Origin) -> None:
    began = services.now()
    try:
        jobs = await services.api(repo).jobs(run, origin)
    except NotFound:
        jobs = []  # The run was deleted a moment ago.
    await save_jobs(services.db, repo.id, run.id, jobs)
    if origin is Origin.TRUNK:
        await save_trunk_commit(services.db, repo.id, run)
    lagging = run.outcome is not Outcome.PENDING and _has_pending(jobs)
    await mark_listed(services.db, repo.id, run, "lagging" if lagging else _state(run), began)


def _has_pending(jobs: Sequence[Job]) -> bool:
    return any(job.outcome is Outcome.PENDING for job in jobs)


async def announce(
    services: Services,
    repo: Repo,
    runs: Sequence[Run],
    jobs: Sequence[Job],
    number: int | None = None,
) -> None:
    """Tell the tracker and the waiting PRs, other than `number`, of each newly finished attempt."""
    await note_results(services, repo, jobs)
    known = await listings(services.db, repo.id, (run.id for run in runs))
    for run in runs:
        if run.outcome is Outcome.PENDING or known[run.id].announced_attempt >= run.attempt:
            continue
        its_jobs = [job for job in jobs if job.run_id == run.id]
        await on_run_recorded(services, repo, run, its_jobs)
        await refresh_pulls(services, repo, set(topics_of_results(its_jobs)), but=number)
        if not _has_pending(its_jobs) and not any(job.log_is_late for job in its_jobs):
            await mark_announced(services.db, repo.id, run)


async def results_elsewhere(services: Services, repo: Repo, book: Rulebook, job: Job) -> list[Job]:
    """The job's results on other commits, a pass first. GitHub is asked if no pass is stored."""
    since = services.now() - RECENT
    stored = await history.results_elsewhere(services.db, repo.id, job, since)
    if stored and stored[0].outcome is Outcome.PASSED:
        return stored
    listed = await services.api(repo).workflow_runs(job.workflow_id, RUNS_LISTED_FOR_A_RESULT)
    others = [
        r for r in listed if r.sha != job.sha and r.outcome in (Outcome.PASSED, Outcome.FAILED)
    ]
    others.sort(key=lambda run: run.outcome is not Outcome.PASSED)
    await sync_runs(services, repo, book, others[:RUNS_READ_FOR_A_RESULT])
    return await history.results_elsewhere(services.db, repo.id, job, since)


async def synced_jobs(
    services: Services, repo: Repo, book: Rulebook, runs: Sequence[Run], *, running_too: bool
) -> list[Job]:
    """Without `running_too`, an unfinished run has only the jobs that are stored already."""
    wanted = [run for run in runs if running_too or run.outcome is not Outcome.PENDING]
    await sync_runs(services, repo, book, wanted)
    return await jobs_of_runs(services.db, repo.id, (run.id for run in runs))
