"""Gathering all that the judge needs to know about a pull request, and noting what is missing."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from bot.commands.run import overrides_for
from bot.concurrency import both, each
from bot.github.missing import Missing, noting
from bot.model.facts import Base, PullFacts, QueueEntry, UsualSkips
from bot.model.jobs import CHECKS, ExternalCheck, Job, Origin, Outcome, Run
from bot.model.missing import MissingEvidence, Source
from bot.model.repo import Issue, Pull, Repo
from bot.repos.control_issues import control_issues
from bot.results.check_jobs import record_branch_checks, record_pull_checks
from bot.results.checks import CommitChecks, checks_at, own_checks_among, with_annotations
from bot.results.jobs import RECENT, synced_jobs
from bot.results.log_reader import LogReader
from bot.results.runs import follow_links, runs_at
from bot.results.store.jobs import assign_to_pull
from bot.results.store.usual_skips import usual_skips
from bot.rulebook.book import Rulebook
from bot.services import Services
from bot.triage.base import Branching, tested_bases
from bot.triage.comparisons import Comparer
from bot.triage.elsewhere import with_later_trunk, with_others_failures
from bot.triage.freshness import Sync
from bot.triage.history import history_of
from bot.triage.shared_commit import Sharing
from bot.triage.store.pulls import queue_entry, save_pull
from bot.verdict.completeness import idle_since, with_stuck_jobs
from bot.verdict.external import not_jobs, without_outdated
from bot.verdict.housekeeping import is_housekeeping
from bot.verdict.job import went_wrong
from bot.verdict.runs import current_attempts, runs_of_pull
from bot.verdict.shared_commit import apart_from

_ORDER = list(Source)
"""Calls end in any order, and the report must not change with that."""

CommitResults = tuple[list[Run], CommitChecks]


@dataclass(frozen=True, slots=True, kw_only=True)
class Collector:
    """Serves one pass over one pull request. It never writes to GitHub."""

    services: Services
    repo: Repo
    pull: Pull
    book: Rulebook
    reader: LogReader
    sync: Sync
    missing: Missing = field(default_factory=list)

    async def collect(
        self, head: CommitResults, branching: Branching, sharing: Sharing
    ) -> PullFacts:
        services, repo, pull = self.services, self.repo, self.pull
        at_head, checks = head
        queued, in_queue, queue_checks = await self._in_queue(at_head)
        runs = runs_of_pull(apart_from(at_head, pull, sharing.others, sharing.strangers), pull)
        uploaded = await record_pull_checks(services, repo, self.book, pull, checks.external)
        checks = replace(checks, external=tuple(c for c in checks.external if c not in uploaded))
        runs += [*uploaded.values(), *in_queue]
        active_at = max([pull.updated_at, *(run.updated_at for run in runs)])
        await save_pull(services.db, repo.id, pull, active_at)
        jobs, issues = await both(self._jobs(runs, [checks, queue_checks]), self._issues())
        facts = PullFacts(
            repo=repo,
            pull=pull,
            now=services.now(),
            runs=tuple(self._marked_if_stuck(run, jobs) for run in runs),
            jobs=tuple(jobs),
            queue_sha=queued.sha if queued else None,
            waiting_for_ci=not runs and pull.open and await self._ci_may_yet_start(pull.head_sha),
            waiting_for_queue=bool(
                queued and not in_queue and await self._ci_may_yet_start(queued.sha)
            ),
            external=await self._external(checks, runs, jobs, at_head),
            external_in_queue=await self._external(queue_checks, runs, jobs, in_queue),
            issues=issues,
            overrides=await overrides_for(services, repo, pull),
            changed_paths=branching.changed_paths,
            diff=branching.diff,
            merge_base=branching.merge_base,
        )
        if branching.merge_base:
            with noting(self.missing, Source.BASE):
                facts = await self._with_base(facts, branching.merge_base, queued)
        failed = [it for it in current_attempts(runs, facts.jobs) if went_wrong(it.job)]
        history = await history_of(services, repo, pull, failed, self.missing, self.reader)
        facts = replace(facts, history=history)
        if failed_jobs := [attempt.job for attempt in failed]:
            facts = await with_others_failures(services, facts, failed_jobs, self.book)
            with noting(self.missing, Source.BASE):
                facts = await with_later_trunk(services, facts, failed_jobs, self.reader)
        return replace(
            facts,
            usual_skips=await self._usual_skips(failed_jobs, jobs),
            missing=tuple(
                sorted(dict.fromkeys(self.missing), key=lambda it: _ORDER.index(it.source))
            ),
        )

    async def _usual_skips(
        self, failed: Sequence[Job], jobs: Sequence[Job]
    ) -> dict[int, UsualSkips]:
        with_skips = {job.run_id for job in jobs if job.outcome is Outcome.SKIPPED}
        since = self.services.now() - RECENT
        return {
            job.id: await usual_skips(self.services.db, self.repo.id, job, since)
            for job in failed
            if job.run_id in with_skips or not all(map(is_housekeeping, job.skipped_steps))
        }

    async def results_at(self, sha: str) -> CommitResults:
        services, repo, missing = self.services, self.repo, self.missing
        checks = await checks_at(services, repo, self.book, sha, missing, ask=self.sync.confirms)
        hinted = {check.run_id for check in checks.of_jobs if check.run_id}
        ask = self.sync is not Sync.EVENTS
        if not ask:  # A status may be stored before the task that follows its link has run.
            await follow_links(services, repo, sha, checks.external, missing)
        runs = await runs_at(services, repo, sha, missing, ask=ask, hinted=hinted)
        runs = [run for run in runs if run.system != CHECKS]  # They are made from `checks` anew.
        return [run for run in runs if run.workflow_id != services.own_workflow], checks

    async def _in_queue(
        self, runs: Sequence[Run]
    ) -> tuple[QueueEntry | None, list[Run], CommitChecks]:
        queued = await queue_entry(self.services.db, self.repo.id, self.pull.number)
        if queued and queued.head_sha == self.pull.head_sha:
            found, checks = await self.results_at(queued.sha)
            found = [run for run in found if run.event == "merge_group"]
            # The event may have come so late that the head had moved on when it was noted.
            if not (runs and any(all(map(it.is_older_than, runs)) for it in found)):
                return queued, runs_of_pull(found, self.pull), checks
        return None, [], CommitChecks((), ())

    async def _jobs(self, runs: Sequence[Run], checks: Sequence[CommitChecks]) -> list[Job]:
        services, repo, number = self.services, self.repo, self.pull.number
        jobs = await synced_jobs(
            services,
            repo,
            self.book,
            runs,
            self.missing,
            confirm=self.sync.confirms,
            checks=[check for of_commit in checks for check in of_commit.of_jobs],
        )
        # GitHub can list a test reporter's check among a run's jobs.
        reports = {c.id for of_commit in checks for c in of_commit.external if c.by_actions}
        reports |= await own_checks_among(services, repo, self.book, jobs, self.missing)
        jobs = [job for job in jobs if job.id not in reports]
        if unassigned := {
            j.run_id for j in jobs if not j.pull_number and j.origin is not Origin.TRUNK
        }:
            await assign_to_pull(services.db, repo.id, unassigned, number)
            jobs = [replace(j, pull_number=number) if j.run_id in unassigned else j for j in jobs]
        jobs = await self.reader.read_all(jobs, _worth_reading(runs, jobs, self.book))
        stale = [job for job in jobs if self.reader.would_judge_otherwise(job)]
        current = {job.id: job for job in await each(map(self.reader.under_current_rules, stale))}
        jobs = [current.get(job.id, job) for job in jobs]
        if self._lacks(Source.JOBS):
            return jobs
        return with_stuck_jobs(runs, jobs, services.now(), services.timing.first_run_timeout)

    def _marked_if_stuck(self, run: Run, jobs: Sequence[Job]) -> Run:
        since = None if self._lacks(Source.RUNS, Source.JOBS) else idle_since(run, jobs)
        idle = (self.services.now() - since).total_seconds() if since else 0
        return replace(run, stuck=True) if idle >= self.services.timing.stuck_run_timeout else run

    async def _external(
        self, checks: CommitChecks, runs: Sequence[Run], jobs: Sequence[Job], seen: Sequence[Run]
    ) -> tuple[ExternalCheck, ...]:
        """`seen` has the commit's replaced runs too, whose statuses may linger."""
        unlisted = () if self._lacks(Source.JOBS) else not_jobs(checks.of_jobs, runs, jobs)
        others = self.services.ci(self.repo).without_repeats(checks.external, seen, jobs)
        found = (*without_outdated(others, runs), *unlisted)
        return await with_annotations(self.services, self.repo, found, self.missing)

    async def _issues(self) -> tuple[Issue, ...]:
        with noting(self.missing, Source.ISSUES):
            return await control_issues(self.services, self.repo)
        return ()

    async def _ci_may_yet_start(self, sha: str) -> bool:
        """Until two listings, minutes apart, have both been empty."""
        if self._lacks(Source.RUNS):
            return False  # That is said instead.
        now = self.services.now().timestamp()

        async def first_listing() -> float:
            return now

        key = f"first-seen:{self.pull.number}:{sha}"
        seen = await self.services.cached(self.repo, key, first_listing)
        return now - seen < self.services.timing.first_run_timeout

    def _lacks(self, *sources: Source) -> bool:
        return any(missing.source in sources for missing in self.missing)

    async def _with_base(
        self, facts: PullFacts, merge_base: str, queued: QueueEntry | None
    ) -> PullFacts:
        services, repo, pull, book = self.services, self.repo, self.pull, self.book
        latest = (attempt.job for attempt in current_attempts(facts.runs, facts.jobs))
        failed = [job for job in latest if went_wrong(job) and not book.is_ignored(job.full_name)]
        red_elsewhere = any(
            check.outcome is Outcome.FAILED and not book.is_ignored(check.name)
            for check in facts.external + facts.external_in_queue
        )
        if not failed and not red_elsewhere:
            return facts
        bases = await tested_bases(services, repo, pull, merge_base, failed, queued)
        for tested in {bases[job.run_id] for job in failed if job.is_check}:
            names = {job.name for job in failed if job.is_check}
            alike = [check for check in await self._checks_on_base(tested) if check.name in names]
            await record_branch_checks(services, repo, book, tested.sha, tested.branch, alike)
        comparer = Comparer(services, repo, book, self.reader, self.missing, self.sync.confirms)
        comparisons = await comparer.compare(failed, bases)
        base = next(iter(bases.values()), Base(sha=merge_base, branch=pull.base_branch))
        on_base = await self._checks_on_base(base) if red_elsewhere else ()
        return replace(
            facts,
            base=base,
            comparisons=comparisons,
            external_on_base={check.name: check.outcome for check in on_base},
        )

    async def _checks_on_base(self, base: Base) -> tuple[ExternalCheck, ...]:
        unread, ask = Missing(), self.sync.confirms
        checks = await checks_at(self.services, self.repo, self.book, base.sha, unread, ask=ask)
        self.missing.extend(MissingEvidence(Source.BASE, each.reason) for each in unread)
        return checks.external


def _worth_reading(runs: Sequence[Run], jobs: Sequence[Job], book: Rulebook) -> list[Job]:
    """Every failed attempt, since they make the history; a cancellation only if it stands."""
    stopped = [s.job for s in current_attempts(runs, jobs) if s.job.outcome is Outcome.CANCELLED]
    failed = [job for job in jobs if job.outcome is Outcome.FAILED]
    return [job for job in failed + stopped if not book.is_ignored(job.full_name)]
