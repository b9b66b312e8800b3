"""Bringing the stored jobs of runs up to date: from their events, and else from a listing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta

from bot.concurrency import each
from bot.github.errors import Unavailable
from bot.github.missing import Missing, noting, require_all
from bot.model.jobs import CHECKS, ExternalCheck, Job, Origin, Outcome, Run
from bot.model.missing import Source
from bot.model.repo import Repo
from bot.results.store import history
from bot.results.store.job_events import forget_job_events, jobs_heard_of
from bot.results.store.jobs import add_jobs, jobs_of_runs, save_jobs
from bot.results.store.runs import (
    RunState,
    mark_confirmed,
    mark_listed,
    run_states,
    save_runs,
    save_trunk_commit,
)
from bot.rulebook.book import Rulebook
from bot.services import Services
from bot.verdict.completeness import any_pending, contradict, covers, last_activity, seem_complete
from bot.verdict.runs import origin_of

RECENT = timedelta(days=30)
RUNS_LISTED_FOR_A_RESULT = 30
RUNS_READ_FOR_A_RESULT = 3


async def synced_jobs(
    services: Services,
    repo: Repo,
    book: Rulebook,
    runs: Sequence[Run],
    missing: Missing,
    *,
    confirm: bool = True,
    checks: Iterable[ExternalCheck] = (),
) -> list[Job]:
    """Every attempt of the runs' jobs.

    With `confirm`, the API vouches that an ended run has no others. The commit's `checks` can do
    that for all its runs at once, since each job is also a check run.
    """
    db, ids = services.db, [run.id for run in runs]
    if not runs:
        return []
    states = await run_states(db, repo.id, ids)
    await save_runs(
        db, repo.id, [r for r in runs if r.id not in states or states[r.id].version < r.version]
    )
    origins = {run.id: origin_of(run, repo, book) for run in runs}
    of_reruns, heard_of = await _take_in_events(services, repo, runs, origins, states)
    jobs = await jobs_of_runs(db, repo.id, ids)
    jobs_of, checks_of = defaultdict(list), defaultdict(list)
    for job in jobs:
        jobs_of[job.run_id].append(job)
    for check in checks:
        checks_of[check.run_id].append(check)

    # An event may have been lost, unless the counts are not shown anywhere yet.
    curious = confirm or any(job.failed for job in jobs)
    doubted, agreed = [], []
    for run in runs:
        state, its, its_checks = states.get(run.id), jobs_of[run.id], checks_of[run.id]
        if run.system:  # No event tells of its jobs.
            if run.system != CHECKS and not (state and state.confirmed_version == run.version):
                doubted.append(run)
        elif run.id in of_reruns or contradict(run, its_checks, its):
            doubted.append(run)
        elif run.outcome is Outcome.PENDING:
            quiet = _is_quiet(services, run, its, state)
            if quiet and run.id in heard_of:  # Its events are late, and not lost.
                await mark_listed(db, repo.id, run, services.now(), news=False)
            elif quiet or ((its or curious) and not any_pending(its)):
                doubted.append(run)
        elif state and state.confirmed_version == run.version:
            continue
        elif seem_complete(run, its) and len(its_checks) == len(its):
            agreed.append(run)
        elif confirm or not seem_complete(run, its):
            doubted.append(run)
    await mark_confirmed(db, repo.id, agreed)
    doubted = await _without_overtaken(services, repo, doubted)

    async def list_doubted(run: Run) -> None:
        with noting(missing, Source.JOBS):
            heard = of_reruns.get(run.id, [])
            await list_jobs(services, repo, run, origins[run.id], jobs_of[run.id], heard)

    await each(map(list_doubted, doubted))
    return await jobs_of_runs(db, repo.id, ids) if doubted else jobs


async def _without_overtaken(services: Services, repo: Repo, runs: list[Run]) -> list[Run]:
    """A run whose end was heard of during this pass only seems to disagree with its jobs.

    It stays pending for now, and that event brings another pass.
    """
    pending = [run.id for run in runs if run.outcome is Outcome.PENDING and not run.system]
    states = await run_states(services.db, repo.id, pending) if pending else {}
    return [run for run in runs if run.id not in states or states[run.id].version <= run.version]


async def _take_in_events(
    services: Services,
    repo: Repo,
    runs: Sequence[Run],
    origins: dict[int, Origin],
    states: dict[int, RunState],
) -> tuple[dict[int, list[Job]], set[int]]:
    """Returns the events that only a listing can place, those of re-runs, and the runs heard of."""
    db, by_id = services.db, {run.id: run for run in runs}
    heard = await jobs_heard_of(db, repo.id, {run.sha for run in runs}, by_id)
    of_reruns, taken, added = defaultdict(list), [], []
    for job in heard:
        run, state = by_id[job.run_id], states.get(job.run_id)
        if job.attempt > 1 or run.attempt > 1:
            of_reruns[run.id].append(job)
            continue
        taken.append(job)
        if job.outcome is not Outcome.PENDING or not (state and state.confirmed_version):
            added.append(job.in_run(run, origins[run.id]))
    await add_jobs(db, repo.id, added)
    for run_id in {job.run_id for job in added if job.origin is Origin.TRUNK}:
        await save_trunk_commit(db, repo.id, by_id[run_id])
    await forget_job_events(db, repo.id, taken)
    return dict(of_reruns), {job.run_id for job in heard}


def _is_quiet(services: Services, run: Run, jobs: Sequence[Job], state: RunState | None) -> bool:
    since = services.now() - timedelta(seconds=services.timing.quiet_period)
    listed_lately = state and state.listed_at and state.listed_at > since
    return last_activity(run, jobs) <= since and not listed_lately


async def list_jobs(
    services: Services, repo: Repo, run: Run, origin: Origin, stored: list[Job], heard: list[Job]
) -> None:
    db, began = services.db, services.now()
    listed = await services.ci(repo).jobs(run, origin)
    if not listed and (run.outcome is Outcome.PASSED or stored):
        raise Unavailable(0, "a run's jobs are not listed")
    await save_jobs(db, repo.id, run.id, listed)
    if origin is Origin.TRUNK:
        await save_trunk_commit(db, repo.id, run)
    news = not covers(stored, listed)
    await mark_listed(db, repo.id, run, began, news=news)
    if not covers(listed, [*stored, *heard]):
        raise Unavailable(0, "the listing of a run's jobs is behind their events")
    await forget_job_events(db, repo.id, heard)
    # With no job at all it is listed again each time, which costs nothing while that is true.
    if run.outcome is not Outcome.PENDING and listed and not any_pending(listed):
        await mark_confirmed(db, repo.id, [run])


async def results_elsewhere(
    services: Services, repo: Repo, book: Rulebook, job: Job, missing: Missing, *, confirm: bool
) -> list[Job]:
    """The job's results on other commits, a pass first. GitHub is asked if no pass is stored."""
    since = services.now() - RECENT
    stored = await history.results_elsewhere(services.db, repo.id, job, since)
    if stored and stored[0].outcome is Outcome.PASSED:
        return stored

    async def take_in() -> bool:
        unread = Missing()
        listed = await services.ci(repo).workflow_runs(job.workflow_id, RUNS_LISTED_FOR_A_RESULT)
        ended = (Outcome.PASSED, Outcome.FAILED)
        others = [run for run in listed if run.sha != job.sha and run.outcome in ended]
        others.sort(key=lambda run: run.outcome is not Outcome.PASSED)
        await synced_jobs(services, repo, book, others[:RUNS_READ_FOR_A_RESULT], unread)
        require_all(unread)
        return True

    with noting(missing, Source.BASE):
        if confirm:
            await take_in()
        else:  # The listing changes with every run, and a pass comes with every failure.
            key = f"runs-beside:{job.sha}:{job.workflow_id}"
            await services.cached(repo, key, take_in)
    return await history.results_elsewhere(services.db, repo.id, job, since)
