"""Pull requests and their reports."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from bot.web.api.shared import (
    ApiModel,
    FailureJson,
    IncidentJson,
    LinkJson,
    RepoJson,
    RuleProblemJson,
)

VerdictName = Literal[
    "new",
    "unknown",
    "cancelled",
    "awaiting_approval",
    "broken_trunk",
    "flaky",
    "unstable",
    "knock_on",
]


class PullJson(ApiModel):
    number: int
    url: str
    title: str
    author: str
    head_sha: str
    head_branch: str
    head_repo_id: int | None
    base_branch: str
    updated_at: datetime
    body: str
    labels: list[str]
    open: bool
    merged: bool
    merge_sha: str | None
    locked: bool


class HeadlineJson(ApiModel):
    state: Literal["blocked", "pending", "clear", "empty"]
    text: str


class CheckoutJson(ApiModel):
    head: str
    base: str


class DiagnosisJson(ApiModel):
    rules_version: str
    failures: list[FailureJson]
    retried: list[FailureJson]
    unread: int
    cut: bool
    step: str | None
    tail: str
    last_test: str | None
    checkout: CheckoutJson | None


class LogAnalysisJson(ApiModel):
    log: str
    first_tried_at: datetime
    diagnosis: DiagnosisJson | None
    stop: str | None
    output: str


class JobJson(ApiModel):
    id: int
    run_id: int
    attempt: int
    workflow_id: int
    workflow: str
    name: str
    sha: str
    branch: str
    origin: str
    outcome: str
    url: str
    started_at: datetime
    completed_at: datetime | None
    conclusion: str | None
    runner: str
    step: str | None
    step_number: int | None
    tolerated: bool
    interrupted: bool
    copied_to: int | None
    copy_id: int | None
    pull_number: int | None
    reading: LogAnalysisJson | None = Field(validation_alias="analysis")


class EvidenceJson(ApiModel):
    basis: str
    reason: str
    links: list[LinkJson]
    rule: str | None
    outage: bool
    caution: str | None


class FindingJson(ApiModel):
    failure: FailureJson
    verdict: VerdictName
    evidence: EvidenceJson
    issue: LinkJson | None
    relation: str | None


class JobVerdictJson(ApiModel):
    job: JobJson
    verdict: VerdictName
    evidence: EvidenceJson
    findings: list[FindingJson]
    counts_as: VerdictName
    cause_id: int | None
    fixed_by: LinkJson | None
    earlier: list[JobJson]
    untested: bool
    not_run: list[str]
    fails_gate: bool
    base_running: bool


class JobCountsJson(ApiModel):
    passed: int
    pending: int


class VerdictChangeJson(ApiModel):
    rule: str
    path: str
    line: int
    now_excused: bool
    dangerous: bool
    job: str
    text: str
    url: str
    occurrences: int


class RulesReviewJson(ApiModel):
    paths: list[str]
    problems: list[RuleProblemJson]
    replayed: int
    changes: list[VerdictChangeJson]
    newly_excused: int
    dangerous: int
    no_longer_excused: int


class NoteJson(ApiModel):
    text: str
    to: str | None
    link: LinkJson | None
    snippet: str | None


class MissingEvidenceJson(ApiModel):
    source: str
    reason: str


class ReportJson(ApiModel):
    repo: RepoJson
    pull: PullJson
    head_committed_at: datetime | None
    base_sha: str | None
    rebase_onto: str
    verdicts: list[JobVerdictJson]
    head: JobCountsJson
    queue: JobCountsJson
    queue_sha: str | None
    waiting_for_ci: bool
    recovered: list[JobJson]
    incidents: list[IncidentJson]
    links: list[LinkJson]
    rule_problems: list[RuleProblemJson]
    rules_review: RulesReviewJson | None
    notes: list[NoteJson]
    page_url: str | None
    docs_url: str | None
    missing: list[MissingEvidenceJson]


class ArtifactResultsJson(ApiModel):
    passed: int
    failed: int
    skipped: int
    flaky: int
    failures: list[FailureJson]
    retried: list[FailureJson]


class ArtifactJson(ApiModel):
    id: int
    run_id: int
    name: str
    size: int
    created_at: datetime
    expired: bool
    results: ArtifactResultsJson | None
    problem: str | None


class ReportResponse(ApiModel):
    """A pull request's whole report, which is null until there is one."""

    repo: RepoJson
    number: int
    headline: HeadlineJson | None
    report: ReportJson | None
    artifacts: list[ArtifactJson]


class ListedPullJson(ApiModel):
    pull: PullJson
    headline: HeadlineJson


class PullWithoutReportJson(ApiModel):
    number: int
    title: str


class PullsResponse(ApiModel):
    """Open pull requests, the most recently active first."""

    repo: RepoJson
    page: int
    more: bool
    state: str | None
    counts: dict[str, int]
    pulls: list[ListedPullJson]
    without_report: list[PullWithoutReportJson] | None


class DrCiJobJson(ApiModel):
    workflowId: int
    workflowUniqueId: int
    id: int
    runnerName: str
    authorEmail: str
    name: str
    jobName: str
    conclusion: str | None
    completed_at: str
    html_url: str
    logUrl: str
    head_branch: str
    pr_number: int
    head_sha: str
    head_sha_timestamp: str
    failure_captures: list[str]
    failure_lines: list[str]
    failure_context: list[str]
    time: str
    verdict: VerdictName
    reason: str
    untested: bool


class DrCiResponse(ApiModel):
    """A pull request's report in the format of PyTorch's Dr. CI."""

    FAILED: list[DrCiJobJson]
    FLAKY: list[DrCiJobJson]
    BROKEN_TRUNK: list[DrCiJobJson]
    UNSTABLE: list[DrCiJobJson]
    UNKNOWN: list[DrCiJobJson]
    AWAITING_APPROVAL: list[DrCiJobJson]
