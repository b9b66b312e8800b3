"""Workflow runs, their jobs, and the checks of other CI systems."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Annotated

from pydantic import ConfigDict, Field

from bot.model.failure import Diagnosis, Failure
from bot.model.missing import MissingEvidence
from bot.model.repo import Commit

FIRST_ASSIGNED_ID = 10**15
"""Actions' ids lie far below it, and those that whyred gives to other systems' jobs above."""
CHECKS = "check"
"""The `Run.system` of a check that is known only as GitHub shows it, and by uploads."""


class Origin(StrEnum):
    """Whose code a run tested."""

    TRUNK = "trunk"
    """The default branch or a release branch."""
    BRANCH = "branch"
    """A push to any other branch or tag of the repository."""
    PULL = "pull"
    QUEUE = "queue"
    OTHER = "other"
    """Started by a comment or another workflow: its commit need not be what it tested."""


class Outcome(StrEnum):
    PENDING = "pending"
    PASSED = "passed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    SKIPPED = "skipped"
    AWAITING_APPROVAL = "awaiting_approval"


class LogState(StrEnum):
    READ = "read"
    LATE = "late"
    """Not there yet, or unavailable. It will be asked for again."""
    MISSING = "missing"
    """GitHub kept saying that there is none."""
    EXPIRED = "expired"
    UNREADABLE = "unreadable"
    """Scanning it ran out of its budget."""
    NOT_NEEDED = "not_needed"


class Stop(StrEnum):
    """Why a job did not run to its end. All but `STUCK` are its CI system's word."""

    TIMEOUT = "timeout"
    FAIL_FAST = "fail_fast"
    REPLACED = "replaced"
    RUNNER_LOST = "runner_lost"
    NO_RUNNER = "no_runner"
    UNPAID = "unpaid"
    STUCK = "stuck"


@dataclass(frozen=True, slots=True, kw_only=True)
class LogAnalysis:
    """What was learnt about a job that did not pass."""

    log: LogState
    first_tried_at: datetime
    diagnosis: Diagnosis | None = None
    stop: Stop | None = None
    missing: MissingEvidence | None = None
    """What is still to be read. Until it is, the job is not excused."""
    absent_since: datetime | None = None
    """When GitHub began to answer that there is no log."""
    output: str = ""
    """For a check: its title, summary and annotations."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: int
    attempt: int
    workflow_id: int
    workflow: str
    event: str
    sha: str
    branch: str
    head_repo_id: int | None
    head_owner: str
    outcome: Outcome
    url: str
    created_at: datetime
    updated_at: datetime
    actor: str = ""
    commit: Commit | None = None
    pull_numbers: tuple[int, ...] = ()
    """GitHub's hint: empty for forks, and not always the PR that started the run."""
    is_review: bool = False
    """It is Copilot's review, which tests nothing."""
    shared: bool = False
    """Several pull requests run on its branch, so a newer run need not replace it."""
    stuck: bool = False
    """It is still in progress, long after all its jobs ended."""
    system: str = ""
    """The CI system's name. It is empty for Actions, the only one whose jobs send events."""

    @property
    def of_pull(self) -> bool:
        return self.event.startswith("pull_request")

    @property
    def rerunnable(self) -> bool:
        return self.event != "dynamic" and self.system != CHECKS

    @property
    def host(self) -> str:
        """Who is asked for a re-run."""
        return self.system or "GitHub"

    def is_older_than(self, other: "Run") -> bool:
        """Times come in whole seconds, but only one system's ids can be compared."""
        if self.system == other.system:
            return self.id < other.id
        return self.created_at < other.created_at

    @property
    def version(self) -> str:
        """Sorts a run's states in the order in which they came about."""
        stage = {Outcome.AWAITING_APPROVAL: 0, Outcome.PENDING: 1}.get(self.outcome, 2)
        return f"{self.attempt:04} {self.updated_at.timestamp():014.3f} {stage}"


@dataclass(frozen=True, slots=True)
class AttemptStart:
    at: datetime
    by_workflow: bool
    """A workflow's token asked for the re-run, and not a person."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    """One execution of a job. The copy that a partial re-run makes is not another one."""

    id: int
    run_id: int
    attempt: int
    workflow_id: int
    workflow: str
    name: str
    sha: str
    branch: str
    origin: Origin
    outcome: Outcome
    url: str
    started_at: datetime
    completed_at: datetime | None = None
    conclusion: str | None = None
    """GitHub's own word, which Dr. CI's format passes on."""
    runner: str = ""
    step: str | None = None
    """The step that failed or was stopped."""
    step_number: int | None = None
    skipped_steps: tuple[str, ...] = ()
    """Those that did not run: after `step`, if there is one."""
    tolerated: bool = False
    """It failed in a run that succeeded, as `continue-on-error` makes it."""
    interrupted: bool = False
    """It is red although no step failed: it was stopped, or the runner went away."""
    copied_to: int | None = None
    """The last attempt that a partial re-run copied it into."""
    copy_id: int | None = None
    pull_number: int | None = None
    analysis: Annotated[LogAnalysis | None, Field(alias="reading")] = None

    __pydantic_config__ = ConfigDict(serialize_by_alias=True)  # It is stored under the alias.

    def in_run(self, run: Run, origin: Origin) -> "Job":
        return replace(
            self,
            workflow_id=run.workflow_id,
            workflow=run.workflow,
            sha=run.sha,
            branch=run.branch,
            origin=origin,
            url=self.url or run.url,
        )

    def with_failures(self, failures: Iterable[Failure]) -> "Job":
        """One that has no diagnosis stays as it is."""
        if not self.analysis or not self.diagnosis:
            return self
        diagnosis = replace(self.diagnosis, failures=tuple(failures))
        return replace(self, analysis=replace(self.analysis, diagnosis=diagnosis))

    @property
    def full_name(self) -> str:
        return full_name_of(self.workflow, self.name)

    @property
    def is_check(self) -> bool:
        """It stands for a check run or a status, and has no log but what was uploaded."""
        return not self.workflow

    @property
    def current_id(self) -> int:
        """The id that GitHub now lists it under, and accepts for a re-run."""
        return self.copy_id or self.id

    @property
    def last_attempt(self) -> int:
        return self.copied_to or self.attempt

    @property
    def key(self) -> str:
        """Equal for the same job: shard numbers are ignored, other matrix values are not."""
        name = without_shard(self.name)
        return f"{self.workflow} / {name}" if self.workflow else name

    @property
    def family(self) -> str:
        """Equal for all legs of one matrix."""
        return _MATRIX_VALUES.sub("", self.key)

    @property
    def matrix(self) -> tuple[int, str]:
        """Equal for the legs of one matrix in one run."""
        return self.run_id, self.family

    @property
    def diagnosis(self) -> Diagnosis | None:
        return self.analysis.diagnosis if self.analysis else None

    @property
    def failures(self) -> tuple[Failure, ...]:
        return self.diagnosis.failures if self.diagnosis else ()

    @property
    def stop(self) -> Stop | None:
        return self.analysis.stop if self.analysis else None

    @property
    def log_is_late(self) -> bool:
        return self.analysis is not None and self.analysis.log is LogState.LATE

    @property
    def missing(self) -> MissingEvidence | None:
        return self.analysis.missing if self.analysis else None

    @property
    def output(self) -> str:
        return self.analysis.output if self.analysis else ""

    @property
    def failed(self) -> bool:
        """GitHub calls a job that ran out of time cancelled."""
        return self.outcome is Outcome.FAILED or self.stop is Stop.TIMEOUT

    @property
    def log_url(self) -> str:
        return f"{self.url}#step:{self.step_number}:1" if self.step_number else self.url


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckAnnotation:
    path: str
    line: int
    title: str
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ExternalCheck:
    """A check run or commit status that whyred did not post. It is stored as JSON."""

    id: int
    name: str
    outcome: Outcome
    url: str
    """Set by the other system, so it is not to be trusted."""
    description: str = ""
    app_id: int | None = None
    """None for a commit status."""
    completed_at: datetime | None = None
    summary: str = ""
    by_actions: bool = False
    """It is a job, or a workflow posted it, as test reporters do."""
    run_id: int | None = None
    """The run of Actions that its link names."""
    annotation_count: int = 0
    annotations: tuple[CheckAnnotation, ...] = ()
    """Those that mark a failure. They are read only for a red check."""

    @property
    def may_be_job(self) -> bool:
        """A job's own check run has no title or summary."""
        return self.by_actions and not self.description and not self.summary


_MATRIX_VALUES = re.compile(r" ?\([^()]*\)")
_NAMED_SHARD = re.compile(
    r"(?i)\b(shard|split|chunk|partition|slice|batch|part|group)[ _:=#-]{0,3}\d{1,4}"
    r"(?: ?(?:/|of|-of-|_of_) ?\d{1,4})?(?![\d.])"
)
_FRACTION = re.compile(r"(?<![\w./])(?<!\d-)(\d{1,3})( ?/ ?| of )(\d{1,3})(?![\w./])")
# Two larger numbers are as often versions, such as Java 11 with Node 20.
_INDEX_AND_TOTAL = re.compile(r"(?:(?<=\()|(?<=, ))(10|\d)(, )(10|\d)(?=[,)])")
# Without a shard before it, the word is a matrix value like any other, such as a Debian release.
_UNSTABLE_AFTER_SHARD = re.compile(r"(?i)(#[^()#]{0,200}), ?unstable(?=[,)])")


def full_name_of(workflow: str, name: str) -> str:
    """A run with no jobs has only a workflow, and another CI's check only a name."""
    return " / ".join(filter(None, (workflow, name)))


@lru_cache(maxsize=8192)
def without_shard(name: str) -> str:
    """Mask `shard 2`, `2/4`, `2 of 4`, and the `2, 4` among a matrix's values.

    PyTorch adds `, unstable` to a sharded job's values while an issue marks it. That goes too."""

    def mask(found: re.Match[str]) -> str:
        return "#" if 0 < int(found[1]) <= int(found[3]) <= 64 else found[0]

    name = _NAMED_SHARD.sub(r"\1 #", name)
    name = _INDEX_AND_TOTAL.sub(mask, _FRACTION.sub(mask, name))
    return _UNSTABLE_AFTER_SHARD.sub(r"\1", name)
