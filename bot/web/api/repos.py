"""Repositories, their trunks and their rules."""

from datetime import date, datetime
from typing import Literal

from pydantic import Field

from bot.web.api.shared import (
    ApiModel,
    CauseJson,
    CommitJson,
    IncidentJson,
    LinkJson,
    RepoJson,
    RuleProblemJson,
)

ResultName = Literal[
    "failed", "pending", "tolerated", "recovered", "cancelled", "passed", "skipped"
]


class TrunkSummaryJson(ApiModel):
    broken_jobs: int
    strip: str
    committed_at: datetime | None
    broken_since: datetime | None
    red_seconds: int


class ListedRepoJson(ApiModel):
    repo: RepoJson
    suspended: bool
    trunk: TrunkSummaryJson | None
    ailing_tests: int = Field(validation_alias="unhealthy_tests")


class RepoCauseJson(ApiModel):
    repo: str
    job: LinkJson
    pulls: int


class CommonCauseJson(ApiModel):
    text: str
    flaky_rule: str | None
    jobs: int
    pulls: int
    seconds: int
    repos: list[RepoCauseJson]


class ReposResponse(ApiModel):
    """The repositories that the caller may read."""

    configured: bool
    search: str
    page: int
    more: bool
    repos: list[ListedRepoJson]
    days: int
    causes: list[CommonCauseJson]


class ColumnJson(ApiModel):
    workflow: str
    job: str | None


class CellJson(ApiModel):
    result: ResultName
    jobs: int
    url: str
    text: str | None


class RowJson(ApiModel):
    commit: CommitJson
    result: ResultName | None
    cells: list[CellJson | None]


class GridJson(ApiModel):
    columns: list[ColumnJson]
    rows: list[RowJson]


class LossesJson(ApiModel):
    jobs: int
    pulls: int
    seconds: int


class BreakageJson(ApiModel):
    jobs: list[LinkJson]
    text: str | None
    flaky_rule: str | None
    since: CommitJson
    since_at: datetime
    exact: bool
    commits: int
    last_pass: str | None
    possible_commits: int | None
    suspects: list[CommitJson]
    confirmed: bool
    errors: int


class TrunkResponse(ApiModel):
    """The default branch's results, what is broken there, and the costliest failures."""

    repo: RepoJson
    page: int
    more: bool
    workflow: str | None
    grid: GridJson
    incidents: list[IncidentJson]
    totals_at: datetime | None
    days: int
    strip: str
    ailing_tests: int = Field(validation_alias="unhealthy_tests")
    losses: LossesJson | None
    broken: list[BreakageJson]
    causes_by_pulls: list[CauseJson]
    causes_by_time: list[CauseJson]


class _Scored(ApiModel):
    hits: int
    last_hit: datetime | None
    right: int
    wrong: int
    missed: int
    wrong_pulls: int
    ungraded: int
    flagged: bool


class RuleScoreJson(_Scored):
    id: str
    source: str | None
    reason: str
    patterns: list[str]
    expires: date | None
    expired: bool


class EvidenceScoreJson(_Scored):
    basis: str


class UnexplainedJson(ApiModel):
    cause: CauseJson
    rule: str


class ExcusedPullJson(ApiModel):
    number: int
    title: str
    wrongly: bool
    at: datetime


class RulesResponse(ApiModel):
    """How each flaky rule has done, and the frequent failures that none explains."""

    repo: RepoJson
    problems: list[RuleProblemJson]
    rules: list[RuleScoreJson]
    rule: str | None
    excused: list[ExcusedPullJson]
    evidence: list[EvidenceScoreJson]
    days: int
    unexplained: list[UnexplainedJson]
