"""The verdict on one red job, taken by itself."""

from collections.abc import Sequence
from dataclasses import replace

from bot.model.failure import Failure
from bot.model.jobs import Job, LogState, Outcome, Stop
from bot.model.missing import MissingEvidence, Source
from bot.model.report import Basis, Finding, JobVerdict, Link, Verdict
from bot.verdict.base_comparison import compare_with_base
from bot.verdict.circumstances import in_its_circumstances, relation_of
from bot.verdict.context import (
    TOO_MANY_ATTEMPTS,
    Decision,
    JobContext,
    decision,
    severity,
    withdrawn,
)
from bot.verdict.excuses import excuse_for
from bot.verdict.overrides import override_for

_RUNNER_FAULTS = {Stop.RUNNER_LOST: "lost its runner", Stop.NO_RUNNER: "never got a runner"}
_NO_LOG = {
    LogState.LATE: "has no log yet",
    LogState.EXPIRED: "has a log that has expired",
    LogState.UNREADABLE: "has a log that could not be read",
    LogState.READ: "has a log that shows no failure",
}
_NEVER_RAN = {
    Stop.UNPAID: (
        Basis.UNPAID,
        "was not started, because of the account's billing or spending limit",
    ),
    Stop.STUCK: (Basis.STUCK, "never finished, though its run did; run the whole workflow again"),
}
_MAY_UNDO_AN_OVERRIDE = (Source.PULL, Source.RULES)
_MAY_UNDO_AN_EXCUSE = (*_MAY_UNDO_AN_OVERRIDE, Source.ISSUES, Source.PERMISSIONS, Source.JOBS)
_NEVER_EXCUSED = "The repository's settings never excuse this job."


def judge_job(context: JobContext, given: Decision | None = None) -> JobVerdict:
    """`given` stands in for the log where there is none to judge, as for another CI's check."""
    failures = _own_failures(context.job)
    override = override_for(context)
    if (
        override
        and (override := _unless_never_excused(context, override)).evidence.basis
        is not Basis.WITHDRAWN
    ):
        override = _unless_missing(context, override, context.facts.lacks(*_MAY_UNDO_AN_OVERRIDE))
        return _verdict(
            context, override, [_finding(context, failure, override) for failure in failures]
        )
    missing = context.job.missing or context.facts.lacks(*_MAY_UNDO_AN_EXCUSE)
    distinct: dict[Decision, Decision] = {}  # Hundreds of failures may have the same.
    findings = []
    for failure in failures:
        found = _unless_missing(context, _judge_failure(context, failure), missing)
        findings.append(_finding(context, failure, distinct.setdefault(found, found)))
    findings.sort(key=lambda finding: severity(finding.verdict))
    whole = given or _judge_whole(context, findings)
    return _verdict(context, _unless_missing(context, whole, missing), findings)


def _unless_missing(
    context: JobContext, found: Decision, missing: MissingEvidence | None
) -> Decision:
    """No excuse stands while something that could undo it is unread."""
    if not missing or not found.excuses:
        return found
    reason = f"is not excused until whyred has read {missing.description}"
    return decision(Verdict.UNKNOWN, Basis.MISSING_EVIDENCE, reason, context.log)


def went_wrong(job: Job) -> bool:
    """It failed, or had shown a failure by the time that it was cancelled."""
    return job.failed or bool(_own_failures(job))


def _own_failures(job: Job) -> tuple[Failure, ...]:
    """The log of a job that was stopped from outside ends anywhere, so a guess means nothing."""
    if job.failed and job.stop not in _RUNNER_FAULTS:
        return job.failures
    return tuple(failure for failure in job.failures if failure.rule and not failure.generic)


def _judge_failure(context: JobContext, failure: Failure) -> Decision:
    found = excuse_for(context, failure)
    found = found and _unless_never_excused(context, found)
    if (
        found
        and found.verdict is Verdict.BROKEN_TRUNK
        and failure.places
        and not context.facts.diff
    ):
        # The diff could show that it is at another place.
        found = _unless_missing(context, found, context.facts.lacks(Source.DIFF))
    if found and found.evidence.basis is not Basis.WITHDRAWN:
        return found
    compared = compare_with_base(context, failure)
    if found and compared.evidence.basis is not Basis.PASSES_ON_BASE:
        return found
    if found:
        return compared.with_caution(found.evidence.caution)
    return in_its_circumstances(context, failure, compared)


def _unless_never_excused(context: JobContext, found: Decision) -> Decision:
    if found.excuses and context.rulebook.never_excuses(context.job.full_name):
        return withdrawn(f"{_NEVER_EXCUSED} It {found.evidence.reason}.", *found.evidence.links)
    return found


def _judge_whole(context: JobContext, findings: Sequence[Finding]) -> Decision:
    job = context.job
    worst = Decision(findings[0].verdict, findings[0].evidence) if findings else None
    if worst and not worst.excuses:
        return worst
    if job.diagnosis and not job.diagnosis.complete:
        reason = "has more failures than could be read, or a log that was only partly read"
        if job.diagnosis.unread_reports:
            reason = "has a test report that could not be read"
        return decision(Verdict.UNKNOWN, Basis.PARTLY_READ, reason, context.log)
    if job.stop in _NEVER_RAN:
        return decision(Verdict.UNKNOWN, *_NEVER_RAN[job.stop], Link("job", job.url))
    if job.stop in _RUNNER_FAULTS and not _may_hide_a_failure(job):
        return _unless_never_excused(context, _runner_fault(context, _RUNNER_FAULTS[job.stop]))
    if job.outcome is Outcome.AWAITING_APPROVAL:
        return NEEDS_APPROVAL
    if not job.failed:
        return STOPPED
    reason = _NO_LOG.get(job.analysis.log, "has no log") if job.analysis else "has no log"
    return worst or decision(Verdict.UNKNOWN, Basis.NO_LOG, reason, context.log)


def _may_hide_a_failure(job: Job) -> bool:
    """A step failed, or there was a log, and nothing is known of what it said."""
    had_log = job.analysis and job.analysis.log in (LogState.UNREADABLE, LogState.EXPIRED)
    return not job.diagnosis and bool(had_log or not job.interrupted)


def _runner_fault(context: JobContext, reason: str) -> Decision:
    link = Link("job", context.job.url)
    attempts = 1 + sum(job.stop in _RUNNER_FAULTS for job in context.earlier)
    if attempts >= TOO_MANY_ATTEMPTS:
        return decision(Verdict.UNKNOWN, Basis.LONE_OUTAGE, reason, link).with_caution(
            f"That happened in {attempts} attempts, so the job itself may be the cause."
        )
    found = decision(Verdict.FLAKY, Basis.RUNNER, reason, link)
    return Decision(found.verdict, replace(found.evidence, outage=True))


def _finding(context: JobContext, failure: Failure, found: Decision) -> Finding:
    relation = None if found.excuses else relation_of(failure, context.facts.diff)
    return Finding(
        failure=failure, verdict=found.verdict, evidence=found.evidence, relation=relation
    )


def _verdict(context: JobContext, found: Decision, findings: Sequence[Finding]) -> JobVerdict:
    fixed_in = context.comparison.fixed_in if context.comparison else None
    fixed_by = None
    if fixed_in and found.verdict is Verdict.BROKEN_TRUNK:
        fixed_by = Link(fixed_in.sha[:7], context.facts.repo.commit_url(fixed_in.sha))
    return JobVerdict(
        job=context.job,
        verdict=found.verdict,
        counts_as=found.verdict,
        evidence=found.evidence,
        findings=tuple(findings),
        fixed_by=fixed_by,
        base_running=bool(context.comparison and context.comparison.running and not found.excuses),
        earlier=tuple(replace(job, analysis=None) for job in context.earlier),
    )


STOPPED = decision(Verdict.CANCELLED, Basis.STOPPED, "was cancelled before it finished")
NEEDS_APPROVAL = decision(
    Verdict.AWAITING_APPROVAL, Basis.NEEDS_APPROVAL, "needs a maintainer's approval to run"
)
