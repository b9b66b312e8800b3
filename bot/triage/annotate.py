"""Where a report meets the flaky-test tracker and the scorecard."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial

from bot.flaky.model import TrackedTest
from bot.flaky.store.pull_hits import JobHit, add_hits, hits_of, withdraw_hits
from bot.flaky.store.tests import tests_named
from bot.model.report import Basis, Evidence, Finding, Report, Verdict
from bot.queue.tasks import track_issues_task
from bot.results.store.jobs import jobs_of_runs
from bot.rulebook.book import Rulebook
from bot.scorecard import grading
from bot.scorecard.model import Score
from bot.scorecard.rules import restart_changed_rules
from bot.scorecard.store import revise_verdicts, scorecard
from bot.services import Services
from bot.triage.subscriptions import LINKED_VERDICTS


async def annotate(services: Services, report: Report, book: Rulebook) -> Report:
    """Record the verdicts, link tests to their issues and flag bad rules. It calls no GitHub."""
    db, repo, number = services.db, report.repo, report.pull.number
    if not report.verdicts and not report.recovered:
        return report
    await restart_changed_rules(db, repo.id, book.flaky_rules)
    await revise_verdicts(
        db, repo.id, number, partial(grading.revise, report=report), services.now()
    )

    hits, real = await _innocent_failures(services, report), _withdrawn_excuses(report)
    names = {finding.failure.test for judged in report.verdicts for finding in judged.findings}
    tests = await tests_named(db, repo.id, {*filter(None, names), *(it.test for it in hits + real)})
    added = await add_hits(db, repo.id, hits, tests)
    withdrawn = await withdraw_hits(db, repo.id, real, tests)
    if (added or withdrawn) and any(test.issue for test in tests.values()):
        await services.queue.enqueue(track_issues_task(repo))

    rules = (await scorecard(db, repo.id)).rules
    verdicts = (
        replace(
            judged,
            evidence=_flagged(judged.evidence, rules),
            findings=tuple(_annotated(finding, tests, rules) for finding in judged.findings),
        )
        for judged in report.verdicts
    )
    return replace(report, verdicts=tuple(verdicts))


async def _innocent_failures(services: Services, report: Report) -> list[JobHit]:
    number = report.pull.number
    hits = [
        hit
        for judged in report.verdicts
        for hit in hits_of(judged.job, number, _tests(filter(_is_innocent, judged.findings)))
    ]
    if recovered := {job.id: job.run_id for job in report.recovered}:
        for job in await jobs_of_runs(services.db, report.repo.id, set(recovered.values())):
            if job.id in recovered:
                hits += hits_of(job, number, {it.test for it in job.failures if it.test})
    return hits


def _withdrawn_excuses(report: Report) -> list[JobHit]:
    """What a maintainer, or too many failures, has shown to be real: in every attempt."""
    return [
        hit
        for judged in report.verdicts
        if (names := _tests(filter(_is_overruled, judged.findings)))
        for job in (*judged.earlier, judged.job)
        for hit in hits_of(job, report.pull.number, names)
    ]


def _is_innocent(finding: Finding) -> bool:
    return finding.verdict in (Verdict.FLAKY, Verdict.BROKEN_TRUNK) and not finding.evidence.outage


def _is_overruled(finding: Finding) -> bool:
    overrules = finding.evidence.basis in (Basis.MAINTAINER, Basis.WITHDRAWN)
    return overrules and finding.verdict is Verdict.NEW


def _tests(findings: Iterable[Finding]) -> set[str]:
    return {finding.failure.test for finding in findings if finding.failure.test}


def _annotated(
    finding: Finding, tests: Mapping[str, TrackedTest], rules: Mapping[str, Score]
) -> Finding:
    test = tests.get(finding.failure.test or "")
    issue = test.issue if test and finding.verdict in LINKED_VERDICTS else None
    evidence = _flagged(finding.evidence, rules)
    if not issue and evidence is finding.evidence:
        return finding
    return replace(finding, issue=issue, evidence=evidence)


def _flagged(evidence: Evidence, rules: Mapping[str, Score]) -> Evidence:
    return grading.flagged(evidence, rules.get(evidence.rule or ""))
