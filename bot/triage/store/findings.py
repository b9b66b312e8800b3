"""A report's findings as they are stored beside it: each failure and each judgement once."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

from bot.model.failure import Failure
from bot.model.report import Finding, JobVerdict, Report
from bot.results.store.failures import FailureRef, FailureWriter

T = TypeVar("T")

_BLANK = Failure(line=0, text="", signature="")


@dataclass(frozen=True, slots=True)
class VerdictFindings:
    refs: list[FailureRef]
    of_job: list[int]
    """The job's failures, as indexes into `refs`."""
    of_findings: list[int]
    """Likewise, the failure of each finding."""
    judgements: list[int]
    """For each finding, an index into the report's."""


@dataclass(frozen=True, slots=True)
class StoredFindings:
    """It is stored as JSON, so a new field needs a default."""

    judgements: list[Finding]
    """Their failures are blank."""
    verdicts: list[VerdictFindings]

    @property
    def refs(self) -> Iterator[FailureRef]:
        return (ref for verdict in self.verdicts for ref in verdict.refs)


def without_findings(report: Report, writer: FailureWriter) -> tuple[Report, StoredFindings]:
    judgements: dict[Finding, int] = {}

    def of_verdict(judged: JobVerdict) -> VerdictFindings:
        failures: dict[Failure, int] = {}
        of_job = _indexes(judged.job.failures, failures)
        of_findings = _indexes((finding.failure for finding in judged.findings), failures)
        blank = (replace(finding, failure=_BLANK) for finding in judged.findings)
        refs = list(map(writer.ref_to, failures))
        return VerdictFindings(refs, of_job, of_findings, _indexes(blank, judgements))

    verdicts = list(map(of_verdict, report.verdicts))
    bare = (replace(it, job=it.job.with_failures(()), findings=()) for it in report.verdicts)
    return replace(report, verdicts=tuple(bare)), StoredFindings(list(judgements), verdicts)


def _indexes(items: Iterable[T], known: dict[T, int]) -> list[int]:
    return [known.setdefault(item, len(known)) for item in items]


def with_findings(
    bare: Report, stored: StoredFindings, found: Mapping[FailureRef, Failure]
) -> Report | None:
    """None if a failure is gone, since the rest would look like the whole."""
    if not all(ref in found for ref in stored.refs):
        return None

    def whole(judged: JobVerdict, its: VerdictFindings) -> JobVerdict:
        failures = [found[ref] for ref in its.refs]
        findings = (
            replace(stored.judgements[judgement], failure=failures[failure])
            for failure, judgement in zip(its.of_findings, its.judgements, strict=True)
        )
        job = judged.job.with_failures(failures[index] for index in its.of_job)
        return replace(judged, job=job, findings=tuple(findings))

    return replace(bare, verdicts=tuple(map(whole, bare.verdicts, stored.verdicts)))
