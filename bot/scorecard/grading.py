"""Grades verdicts by what happened next."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from bot.model.jobs import Job, Outcome
from bot.model.report import BLOCKING, Basis, Evidence, JobVerdict, Report, Verdict
from bot.scorecard.model import Grade, GradedVerdict, Score

MAX_VERDICTS_PER_REPORT = 2000
STAYED_FOR = 3
"""Failing on this many trunk commits from the merge on is staying."""

# A re-run reuses the broken base, and an unstable job is expected to fail.
_SHOULD_PASS_AGAIN = frozenset({Verdict.FLAKY})
_ANSWERS_FOR_TRUNK = frozenset({Verdict.FLAKY, Verdict.UNSTABLE})


def revise(known: Sequence[GradedVerdict], report: Report) -> list[GradedVerdict]:
    """The verdicts that this report adds or changes."""
    before = {graded.key: graded for graded in known}
    after = dict(before)
    for graded in islice(_verdicts_in(report), MAX_VERDICTS_PER_REPORT):
        after[graded.key] = _updated(before[graded.key], graded) if graded.key in before else graded
    recovered = {(job.run_id, job.name) for job in report.recovered}
    for graded in known:
        if (graded.run_id, graded.job) in recovered and not graded.final:
            after[graded.key] = replace(graded, grade=_after_pass(graded))
    return [graded for key, graded in after.items() if before.get(key) != graded]


def could_reach_trunk(graded: GradedVerdict) -> bool:
    return graded.verdict in _ANSWERS_FOR_TRUNK and not graded.final


def reached_trunk(
    graded: GradedVerdict, before: Sequence[Job], since: Sequence[Sequence[Job]]
) -> bool:
    """`before` is the job on the commit before the merge; `since`, on each one from the merge."""

    def has_it(job: Job) -> bool:
        return any(failure.signature == graded.signature for failure in job.failures)

    def stays(jobs: Sequence[Job]) -> bool:
        failing = {job.name for job in jobs if has_it(job)}
        return bool(failing - {job.name for job in jobs if job.outcome is Outcome.PASSED})

    is_new_there = not any(map(has_it, before))
    return is_new_there and len(since) >= STAYED_FOR and all(map(stays, since))


def flagged(evidence: Evidence, score: Score | None) -> Evidence:
    if not score or not score.flagged:
        return evidence
    warning = (
        f"The rule {evidence.rule} keeps being wrong: {score.wrong} of its "
        f"{score.wrong + score.right} graded excuses were real failures."
    )
    return replace(evidence, caution=" ".join(filter(None, (evidence.caution, warning))))


def _verdicts_in(report: Report) -> Iterator[GradedVerdict]:
    for judged in report.verdicts:
        if judged.verdict is Verdict.KNOCK_ON or not judged.findings:
            yield _graded(judged, "", judged.verdict, judged.evidence)
            continue
        for finding in judged.findings:
            yield _graded(judged, finding.failure.signature, finding.verdict, finding.evidence)


def _graded(
    judged: JobVerdict, signature: str, verdict: Verdict, evidence: Evidence
) -> GradedVerdict:
    job = judged.job
    return GradedVerdict(
        run_id=job.run_id,
        job=job.name,
        signature=signature,
        attempt=job.attempt,
        job_key=job.key,
        sha=job.sha,
        verdict=verdict,
        basis=evidence.basis,
        rule=evidence.rule,
        failed_at=job.completed_at or job.started_at,
    )


def _updated(old: GradedVerdict, new: GradedVerdict) -> GradedVerdict:
    if old.final:
        return old
    excused = old.verdict not in BLOCKING
    if excused and new.basis is Basis.MAINTAINER and new.verdict in BLOCKING:
        return replace(old, grade=Grade.WRONG, final=True)
    if old.grade:
        return old
    if new.attempt > old.attempt:
        # It holds only until a later re-run passes.
        return replace(old, grade=Grade.WRONG) if old.verdict in _SHOULD_PASS_AGAIN else old
    return new


def _after_pass(graded: GradedVerdict) -> Grade | None:
    if graded.verdict is Verdict.NEW:
        return Grade.MISSED
    return None if graded.verdict in BLOCKING or graded.verdict is Verdict.KNOCK_ON else Grade.RIGHT
