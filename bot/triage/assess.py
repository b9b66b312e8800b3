"""From a pull request to its report, asking GitHub no more than the moment needs."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from bot.concurrency import both
from bot.github.missing import Missing, noting
from bot.model.facts import PullFacts
from bot.model.missing import Source
from bot.model.queue import Priority, Task
from bot.model.repo import Pull, Repo
from bot.model.report import Report
from bot.model.rule_files import SETTINGS_PATHS, RuleProblem
from bot.repos.rules import Rules
from bot.results.log_reader import LogReader
from bot.results.runs import runs_at
from bot.results.store.runs import stored_runs
from bot.rulebook.book import Rulebook
from bot.rulebook.budget import MatchBudget
from bot.services import Services
from bot.triage.base import branching_of
from bot.triage.collect import Collector
from bot.triage.freshness import Sync, events_are_coming
from bot.triage.review_rules import review_rules
from bot.triage.shared_commit import Sharing, sharing_of
from bot.triage.store import pulls as store
from bot.triage.store.pulls import StoredPull
from bot.verdict.judge import judge


@dataclass(frozen=True, slots=True)
class Assessment:
    facts: PullFacts
    report: Report
    sharing: Sharing
    sync: Sync


class Assessor:
    """Serves one task. Only a pass that has asked the API for everything may be final."""

    def __init__(
        self, services: Services, repo: Repo, rules: Rules, reader: LogReader, missing: Missing
    ) -> None:
        self._services = services
        self._repo = repo
        self._rules = rules
        self._reader = reader
        self._missing = missing

    async def for_task(
        self, task: Task, stored: StoredPull | None, previous: Report | None
    ) -> Assessment:
        may_have_changed = task.priority == Priority.COMMAND or task.args.get("reread")
        known, confirmed_at = (stored.pull, stored.confirmed_at) if stored else (None, None)
        at_rest = stored and not stored.retrying_since and previous and previous.final
        # News from elsewhere, or an event that adds nothing, is no cause to confirm it all again.
        may_repeat = task.priority == Priority.HISTORY or at_rest
        if (
            known
            and not may_have_changed
            and (may_repeat or await self._under_way(known, confirmed_at))
        ):
            found = await self._assess(known, Sync.EVENTS)
            if _may_stand(found.report, previous) and (found.report.running or may_repeat):
                return found
            return await self.confirmed(await self._read_pull(known.number, known))

        pull = await self._read_pull(int(task.subject), known)
        if task.priority != Priority.COMMAND:
            if not await stored_runs(self._services.db, self._repo.id, pull.head_sha):
                # A push's event comes before its runs', and CI that has just begun can wait.
                await runs_at(self._services, self._repo, pull.head_sha, Missing(), ask=True)
            if await self._under_way(pull, confirmed_at):
                found = await self._assess(pull, Sync.RUNS)
                if found.report.running and _may_stand(found.report, previous):
                    return found
        return await self.confirmed(pull)

    async def confirmed(self, pull: Pull) -> Assessment:
        began = self._services.now()
        found = await self._assess(pull, Sync.EVERYTHING)
        await store.mark_confirmed_at(self._services.db, self._repo.id, pull.number, began)
        return found

    async def _assess(self, pull: Pull, sync: Sync) -> Assessment:
        return await assess(
            self._services, self._repo, pull, self._rules, self._reader, sync, self._missing
        )

    async def _under_way(self, pull: Pull, confirmed_at: datetime | None) -> bool:
        return await events_are_coming(
            self._services, self._repo, pull, self._rules.book, confirmed_at
        )

    async def _read_pull(self, number: int, known: Pull | None) -> Pull:
        """The one that is known stands in, so that a check cannot stay green for want of it."""
        api = self._services.api(self._repo)
        if not known:
            return await api.pull(number)
        with noting(self._missing, Source.PULL):
            return await api.pull(number)
        return known


async def assess(
    services: Services,
    repo: Repo,
    pull: Pull,
    rules: Rules,
    reader: LogReader,
    sync: Sync,
    missing: Missing,
) -> Assessment:
    """Reads from GitHub, and never writes to it. `missing` is what was found so before."""
    book, missing = rules.book, list(missing)
    collector = Collector(
        services=services,
        repo=repo,
        pull=pull,
        book=book,
        reader=reader,
        sync=sync,
        missing=missing,
    )
    head, branching = await both(
        collector.results_at(pull.head_sha), branching_of(services, repo, pull, missing)
    )
    sharing = await sharing_of(services, repo, pull, missing)
    review = None
    with noting(missing, Source.DIFF):
        review = await review_rules(services, repo, pull, book, branching)
    facts = await collector.collect(head, branching, sharing)
    site = services.public_url
    report = await _judged(services, facts, book)
    report = replace(
        report,
        rule_problems=(*rules.problems, *report.rule_problems),
        rules_review=review,
        page_url=site and f"{site}/{repo.full_name}/pull/{pull.number}",
        docs_url=site and f"{site}/docs/verdicts",
    )
    return Assessment(facts, report, sharing, sync)


async def _judged(services: Services, facts: PullFacts, book: Rulebook) -> Report:
    budget, match = MatchBudget(), services.scanner.match
    report = await match(facts.repo.id, partial(judge, facts, book), budget)
    if not budget.is_spent:
        return report
    # Now none of them matches, so that no verdict depends on where the budget ended.
    report = await match(facts.repo.id, partial(judge, facts, book), budget)
    own = next((rule for rule in book.flaky_rules if not rule.builtin), None)
    problem = RuleProblem(
        path=own.path if own else SETTINGS_PATHS[0],
        line=own.line if own else 1,
        message="the flaky rules, with any in an incident, cost too much to try on these failures",
        remedy="Simplify their patterns, above all long counts such as .{100}.",
        warning=True,
    )
    return replace(report, rule_problems=(problem,))


def _may_stand(report: Report, confirmed: Report | None) -> bool:
    """Whether each of its commits is still running, or only repeats what was confirmed before."""

    def gist(it: Report) -> object:
        jobs = [(v.job.id, v.verdict, v.evidence.basis, v.fails_gate) for v in it.verdicts]
        return it.pull.head_sha, it.queue_sha, it.head, it.queue, it.running, it.missing, jobs

    parts = [Report.of_head, *([Report.of_queue] if report.queue_sha else [])]
    return all(
        part(report).pending or (confirmed and gist(part(report)) == gist(part(confirmed)))
        for part in parts
    )
