"""How a repository's CI is doing. A rollup is stored as JSON, so a new field needs a default."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bot.model.failure import Failure
from bot.model.jobs import full_name_of
from bot.model.repo import Commit
from bot.model.report import Link


class CellResult(StrEnum):
    """Of one job on one commit, over all its attempts. In order, the most telling first."""

    FAILED = "failed"
    PENDING = "pending"
    TOLERATED = "tolerated"
    RECOVERED = "recovered"
    CANCELLED = "cancelled"
    PASSED = "passed"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True, kw_only=True)
class TrunkJob:
    """One attempt."""

    sha: str
    workflow: str
    name: str
    result: CellResult
    url: str
    text: str | None
    """Of its leading failure."""

    @property
    def full_name(self) -> str:
        return full_name_of(self.workflow, self.name)


@dataclass(frozen=True, slots=True)
class TrunkCommit:
    commit: Commit
    pushed_at: datetime
    """About when. It is later than its parent's."""
    parent: str | None
    """The first. None until it is known, and empty for a repository's first commit."""


@dataclass(frozen=True, slots=True, kw_only=True)
class JobSpan:
    """The newest commits on which a job did each thing, by the times of their pushes."""

    workflow: str
    key: str
    passed: datetime | None
    """In every shard and attempt."""
    failed: datetime | None
    seen: datetime

    @property
    def is_red(self) -> bool:
        return self.failed is not None and (not self.passed or self.passed < self.failed)


@dataclass(frozen=True, slots=True, kw_only=True)
class BreakageSummary:
    """A breakage that lasts, as the page shows it."""

    jobs: tuple[Link, ...]
    text: str | None
    flaky_rule: str | None
    since: Commit
    """The first on which it failed."""
    since_at: datetime
    exact: bool
    """It began with `since`: the commit before that was without it."""
    commits: int
    last_pass: str | None = None
    possible_commits: int | None = None
    """How many may have brought it: 0 if it began on one that had passed, None if unknown."""
    suspects: tuple[Commit, ...] = ()
    """The newest of those."""
    confirmed: bool = False
    errors: int = 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Cause:
    """The failed jobs that lead with one failure, or with any that one flaky rule matches."""

    failure: Failure
    job: Link
    """The latest."""
    flaky_rule: str | None
    jobs: int
    distinct_jobs: int = 1
    """By name, whatever the shard."""
    trunk_jobs: int
    recovered_jobs: int
    pulls: int
    pull_numbers: tuple[int, ...] = ()
    """The newest few."""
    seconds: int
    last_seen: datetime


@dataclass(frozen=True, slots=True, kw_only=True)
class Losses:
    """What all the failed jobs cost, whatever their causes."""

    jobs: int = 0
    pulls: int = 0
    seconds: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class CauseSummary:
    """As much of a `Cause` as a list of many repositories needs."""

    signature: str
    flaky_rule: str | None
    text: str
    job: Link
    jobs: int
    pulls: int
    seconds: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    broken_jobs: int
    strip: str
    """The latest commits, oldest first: `.` passed, `x` failed, `~` passed on a re-run."""
    committed_at: datetime | None
    broken_since: datetime | None = None
    at: datetime | None = None
    red_seconds: int = 0
    causes: tuple[CauseSummary, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Rollup:
    """What takes too long to work out for each view of a page."""

    at: datetime
    took: float
    broken: tuple[BreakageSummary, ...]
    causes: tuple[Cause, ...]
    losses: Losses = Losses()
