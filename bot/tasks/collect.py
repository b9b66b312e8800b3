"""Gathering all that the judge needs to know about a pull request."""

from collections.abc import Sequence
from dataclasses import replace

from bot.model.facts import Base, PullFacts, QueueEntry
from bot.model.jobs import ForeignCheck, Job, Origin, Outcome, Run
from bot.model.repo import Pull, Repo
from bot.rulebook.book import Rulebook
from bot.store.jobs import assign_to_pull
from bot.store.pulls import queue_entry, save_pull
from bot.tasks.base import branching_of, tested_bases
from bot.tasks.commands import overrules_for
from bot.tasks.comparisons import Comparer
from bot.tasks.concurrency import each
from bot.tasks.other_ci import foreign_checks
from bot.tasks.past import history_of
from bot.tasks.reading import LogReader
from bot.tasks.remembered import remembered
from bot.tasks.results import synced_jobs
from bot.tasks.services import Services
from bot.tasks.switches import switch_issues
from bot.verdict.job import went_wrong
from bot.verdict.runs import runs_of_pull, standings_of


async def collect(
    services: Services, repo: Repo, pull: Pull, book: Rulebook, reader: LogReader, running_too: bool
) -> PullFacts:
    runs, queued = await _runs(services, repo, pull)
    active_at = max([pull.updated_at, *(run.updated_at for run in runs)])
    await save_pull(services.db, repo.id, pull, active_at)
    jobs = await synced_jobs(services, repo, book, runs, running_too=running_too)
    jobs = await _assigned(services, repo, pull, jobs)
    branching = await branching_of(services, repo, pull)

    async def other_ci(sha: str) -> tuple[ForeignCheck, ...]:
        running = any(run.outcome is Outcome.PENDING and run.sha == sha for run in runs)
        return await foreign_checks(services, repo, book, sha, running=running, jobs=len(jobs))

    facts = PullFacts(
        repo=repo,
        pull=pull,
        now=services.now(),
        runs=tuple(runs),
        jobs=tuple(await reader.read_all(jobs, _worth_reading(runs, jobs, book))),
        queue_sha=queued.sha if queued else None,
        waiting_for_ci=not runs and pull.open and await _just_pushed(services, repo, pull),
        foreign=await other_ci(pull.head_sha),
        foreign_in_queue=await other_ci(queued.sha) if queued else (),
        issues=await switch_issues(services, repo),
        overrules=await overrules_for(services, repo, pull),
        changed_paths=branching.changed_paths,
    )
    if branching.merge_base:
        facts = await _with_base(services, facts, book, reader, branching.merge_base, queued)
    failed = [standing for standing in standings_of(runs, facts.jobs) if went_wrong(standing.job)]
    return replace(facts, history=await history_of(services, repo, pull, failed))


async def _runs(services: Services, repo: Repo, pull: Pull) -> tuple[list[Run], QueueEntry | None]:
    api = services.api(repo)
    runs = runs_of_pull(await api.runs_of(pull.head_sha), pull)
    queued = await queue_entry(services.db, repo.id, pull.number)
    if not queued or queued.head_sha != pull.head_sha:
        return runs, None
    in_queue = [run for run in await api.runs_of(queued.sha) if run.event == "merge_group"]
    # The event may have come so late that the head had moved on when it was noted.
    if runs and in_queue and min(run.id for run in in_queue) < min(run.id for run in runs):
        return runs, None
    return runs + runs_of_pull(in_queue, pull), queued


async def _assigned(services: Services, repo: Repo, pull: Pull, jobs: Sequence[Job]) -> list[Job]:
    unassigned = {j.run_id for j in jobs if j.pull_number is None and j.origin is not Origin.TRUNK}
    if unassigned:
        await assign_to_pull(services.db, repo.id, unassigned, pull.number)
    return [replace(j, pull_number=pull.number) if j.run_id in unassigned else j for j in jobs]


def _worth_reading(runs: Sequence[Run], jobs: Sequence[Job], book: Rulebook) -> list[Job]:
    """Every failed attempt, since they make the history; a cancellation only if it stands."""
    standing = [s.job for s in standings_of(runs, jobs) if s.job.outcome is Outcome.CANCELLED]
    failed = [job for job in jobs if job.outcome is Outcome.FAILED]
    return [job for job in failed + standing if not book.is_ignored(job.full_name)]


async def _just_pushed(services: Services, repo: Repo, pull: Pull) -> bool:
    now = services.now().timestamp()

    async def first_sight() -> float:
        return now

    key = f"first-seen:{pull.number}:{pull.head_sha}"
    seen = await remembered(services, repo, key, first_sight)
    return now - seen < services.timing.first_run_patience


async def _with_base(
    services: Services,
    facts: PullFacts,
    book: Rulebook,
    reader: LogReader,
    merge_base: str,
    queued: QueueEntry | None,
) -> PullFacts:
    repo, pull = facts.repo, facts.pull
    standing = (standing.job for standing in standings_of(facts.runs, facts.jobs))
    failed = [job for job in standing if went_wrong(job) and not book.is_ignored(job.full_name)]
    red_elsewhere = any(
        check.outcome is Outcome.FAILED and not book.is_ignored(check.name)
        for check in facts.foreign + facts.foreign_in_queue
    )
    if not failed and not red_elsewhere:
        return facts
    bases = await tested_bases(services, repo, pull, merge_base, failed, queued)
    comparisons = await Comparer(services, repo, book, reader).compare(failed, bases)
    base = next(iter(bases.values()), Base(sha=merge_base, branch=pull.base_branch))
    on_base = await foreign_checks(services, repo, book, base.sha) if red_elsewhere else ()

    compared = [
        job for job in failed if any(shard.failed for shard in comparisons[job.id].on_trunk)
    ]
    current = {job.id: job for job in await each(map(reader.under_current_rules, compared))}
    return replace(
        facts,
        base=base,
        comparisons=comparisons,
        jobs=tuple(current.get(job.id, job) for job in facts.jobs),
        foreign_on_base={check.name: check.outcome for check in on_base},
    )
