"""The default branch's timeline, from its stored results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, datetime

from bot.model.failure import Failure
from bot.model.jobs import Job, Outcome
from bot.model.repo import Repo
from bot.rulebook.book import Rulebook
from bot.rulebook.budget import MatchBudget
from bot.services import Services
from bot.timeline.breakages import breakages
from bot.timeline.model import Breakage, JobResult
from bot.timeline.results import Excuse, job_results, remembering, start_results
from bot.trunk.ancestry import after_gaps, line_of
from bot.trunk.grid import ABSENCE_FROM_BRANCH, still_run
from bot.trunk.model import TrunkCommit
from bot.trunk.store import commits as store

COMMITS_SEARCHED = 1000


@dataclass(frozen=True, slots=True)
class Timeline:
    commits: Mapping[str, TrunkCommit]
    """The newest first."""
    breakages: list[Breakage]
    jobs: Mapping[int, Job]
    """Those that it was made from, by id."""
    lacks_excuses: bool = False
    """The flaky rules cost too much to try, so a known flake may stand as a breakage."""


def by_flaky_rule(book: Rulebook, today: date) -> Excuse:
    def excuse(job: Job, failure: Failure) -> str | None:
        rule = book.flaky_rule_for(job.full_name, failure, today)
        return rule.id if rule else None

    return remembering(excuse, book.flaky_rules)


async def trunk_timeline(
    services: Services,
    repo: Repo,
    book: Rulebook,
    excuse: Excuse,
    followed: Iterable[tuple[str, datetime]] = (),
) -> Timeline:
    """Of the jobs that have failed since their last green commit, and are still run.

    `followed` adds jobs, by key, each with the push time of a commit to go back to.
    """
    db = services.db
    line = line_of(await store.latest_commits(db, repo, COMMITS_SEARCHED))
    spans = still_run(await store.job_spans(db, repo, line))
    oldest = min((commit.pushed_at for commit in line.values()), default=services.now())
    starts = {span.key: span.passed or oldest for span in spans if span.is_red}
    run = {span.key for span in spans}
    for key, at in followed:
        if key in run:
            starts[key] = min(at, starts.get(key, at))
    jobs: dict[int, Job] = {}
    for start in set(starts.values()):
        keys = [key for key, at in starts.items() if at == start]
        shas = [sha for sha, commit in line.items() if commit.pushed_at >= start]
        jobs |= {job.id: job for job in await store.jobs_on(db, repo, shas, keys)}
    failed_runs = {job.run_id for job in jobs.values() if job.failed}
    jobs |= {job.id: job for job in await store.red_jobs_of(db, repo.id, failed_runs, but=starts)}
    beginnings = await _start_results(services, repo, line)

    def work() -> list[Breakage]:
        results = [it for it in job_results(list(jobs.values()), excuse) if it.key in starts]
        results += beginnings
        ignored = set(filter(book.is_ignored, {result.name for result in results}))
        counted = (result for result in results if result.name not in ignored)
        return breakages(list(line)[::-1], counted, after_gaps(line))

    budget = MatchBudget()
    found = await services.scanner.match(repo.id, work, budget)
    return Timeline(line, found, jobs, lacks_excuses=budget.is_spent)


async def _start_results(
    services: Services, repo: Repo, line: Mapping[str, TrunkCommit]
) -> Iterable[JobResult]:
    """Of the workflows that have lately failed to start."""
    not_started = await store.runs_not_started(services.db, repo, line)
    newest = max((commit.pushed_at for commit in line.values()), default=services.now())
    lately = (run for run in not_started if newest - run.updated_at <= ABSENCE_FROM_BRANCH)
    if not (workflows := {run.workflow_id for run in lately}):
        return ()
    started = await store.runs_started(services.db, repo, line, workflows)
    return start_results(
        (run for run in started if run.outcome is not Outcome.SKIPPED),
        (run for run in not_started if run.workflow_id in workflows),
    )
