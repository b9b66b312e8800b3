"""What a report subscribes to: the news that could change it."""

from collections.abc import Iterator

from bot.model.facts import PullFacts
from bot.model.jobs import Stop
from bot.model.report import Basis, JobVerdict, Report, Verdict
from bot.repos.subscriptions import (
    ANY_FAILURE,
    INCIDENTS,
    UNFILED,
    checks_on,
    failure_in_trunk_job,
    failure_on,
    runs_on,
)
from bot.rulebook.book import Rulebook

LINKED_VERDICTS = (Verdict.FLAKY, Verdict.BROKEN_TRUNK, Verdict.UNSTABLE)
"""Beside a failure that blocks, "known to be flaky" would read as an excuse."""


def subscriptions_of(
    facts: PullFacts, report: Report, book: Rulebook, *, commented: bool
) -> set[str]:
    topics = {INCIDENTS} if commented else set()
    if report.queue_sha:
        topics.add(checks_on(report.queue_sha))
    for verdict in report.verdicts:
        topics |= {ANY_FAILURE, INCIDENTS}
        if comparison := facts.comparisons.get(verdict.job.id):
            topics.update(map(runs_on, comparison.awaited))
        if verdict.verdict is Verdict.BROKEN_TRUNK and not verdict.fixed_by:
            topics.add(f"pass:{verdict.job.key}")
        if verdict.evidence.basis is Basis.NOTHING_TO_COMPARE:
            topics.add(f"result:{verdict.job.key}")
        if verdict.job.is_check and report.base_sha:
            topics.add(checks_on(report.base_sha))
        if any(
            f.failure.test and not f.issue and f.verdict in LINKED_VERDICTS
            for f in verdict.findings
        ):
            topics.add(UNFILED)
        if verdict.blocks:
            topics |= {f"flip:{finding.failure.signature}" for finding in verdict.findings}
            topics.update(_others_failures(facts, verdict, book))
    return topics


def _others_failures(facts: PullFacts, verdict: JobVerdict, book: Rulebook) -> Iterator[str]:
    """Every failure that blocks must be excused for the job to be, so the first stands for all."""
    first = next(iter(verdict.findings), None)
    if not first or first.verdict is Verdict.KNOCK_ON:
        return
    if first.failure.generic and verdict.job.stop is not Stop.TIMEOUT:
        return
    # Another job of trunk can only bear a rule out, and no built-in one excuses a test.
    may_be_borne_out = first.evidence.basis is Basis.LONE_OUTAGE or any(
        rule.needs_corroboration for rule in book.settings.flaky
    )
    if first.failure.test and not may_be_borne_out:
        yield failure_in_trunk_job(first.failure.signature, verdict.job.key)
    else:
        yield failure_on(first.failure.signature, trunk=True)
    if first.evidence.basis is not Basis.OTHERS_FAIL_ALIKE:
        yield failure_on(first.failure.signature, trunk=False)
    if first.failure.test and any(not other.author for other in facts.history.elsewhere):
        yield UNFILED  # The tracker may yet find it flaky.
