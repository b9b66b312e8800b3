"""The judge's answer for one pull request: all that the comment, check and pages show.

A report is stored as JSON, so a new field needs a default. Every string in it is plain text
that may come from a stranger; renderers escape it.
"""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from bot.model.failure import Failure
from bot.model.jobs import Job, Origin
from bot.model.missing import MAY_HIDE_A_JOB, MissingEvidence
from bot.model.repo import Pull, Repo
from bot.model.review import RulesReview
from bot.model.rule_files import RuleProblem


class Verdict(StrEnum):
    """In order, the worst first."""

    NEW = "new"
    UNKNOWN = "unknown"
    CANCELLED = "cancelled"
    AWAITING_APPROVAL = "awaiting_approval"
    BROKEN_TRUNK = "broken_trunk"
    FLAKY = "flaky"
    UNSTABLE = "unstable"
    KNOCK_ON = "knock_on"


BLOCKING = frozenset({Verdict.NEW, Verdict.UNKNOWN, Verdict.CANCELLED, Verdict.AWAITING_APPROVAL})


class Basis(StrEnum):
    """The kind of evidence behind a verdict. The scorecard keeps counts by it."""

    # Excuses.
    SAME_ON_BASE = "same_on_base"
    RULE = "rule"
    INCIDENT = "incident"
    RUNNER = "runner"
    PASSED_EARLIER = "passed_earlier"
    HISTORY = "history"
    DISABLED_TEST = "disabled_test"
    SUPPRESS_LABEL = "suppress_label"
    MAINTAINER = "maintainer"
    MARKED_UNSTABLE = "marked_unstable"
    KNOCK_ON = "knock_on"
    SAME_ON_LATER_TRUNK = "same_on_later_trunk"
    TRACKED_FLAKE = "tracked_flake"
    RED_ON_BASE = "red_on_base"
    # Reasons to block.
    PASSES_ON_BASE = "passes_on_base"
    DIFFERS_ON_BASE = "differs_on_base"
    PASSES_ELSEWHERE = "passes_elsewhere"
    DIFFERS_ELSEWHERE = "differs_elsewhere"
    NOTHING_TO_COMPARE = "nothing_to_compare"
    ONLY_GENERIC = "only_generic"
    NOT_REACHED = "not_reached"
    NO_LOG = "no_log"
    PARTLY_READ = "partly_read"
    LONE_OUTAGE = "lone_outage"
    WITHDRAWN = "withdrawn"
    NO_JOBS = "no_jobs"
    OTHER_CI = "other_ci"
    STOPPED = "stopped"
    NEEDS_APPROVAL = "needs_approval"
    MISSING_EVIDENCE = "missing_evidence"
    UNPAID = "unpaid"
    STUCK = "stuck"
    TEST_REPORT = "test_report"
    OTHERS_FAIL_ALIKE = "others_fail_alike"
    NO_ACCESS = "no_access"
    ADDED_BY_PULL = "added_by_pull"


class PullState(StrEnum):
    """A whole report in a word. In order, the most pressing first."""

    BLOCKED = "blocked"
    PENDING = "pending"
    UNRELATED = "unrelated"
    """Something is red, and nothing blocks."""
    PASSED = "passed"
    EMPTY = "empty"


class Relation(StrEnum):
    """Where a failure is, seen from the pull request's diff. It never excuses."""

    ADDED_FILE = "added_file"
    ADDED_TEST = "added_test"
    CHANGED_LINE = "changed_line"
    CHANGED_FILE = "changed_file"
    FAR = "far"
    """The pull request touches only files far from it."""


@dataclass(frozen=True, slots=True)
class Link:
    title: str
    url: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    basis: Basis
    reason: str
    """A clause with the failure as its subject, such as "passes on main"."""
    links: tuple[Link, ...] = ()
    rule: str | None = None
    """The id of the flaky rule that excuses."""
    outage: bool = False
    """The fault is in the world around the job: a built-in rule, an incident or the runner."""
    caution: str | None = None
    """A sentence that the reader should see with it, such as why an excuse was withdrawn."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One failure of a job, judged."""

    failure: Failure
    verdict: Verdict
    evidence: Evidence
    issue: Link | None = None
    """The tracker's issue for this test."""
    relation: Relation | None = None
    """Only of one that blocks, and only where the diff says something."""

    @property
    def cause(self) -> str | None:
        """Equal for findings that belong in one group; None for one that proves nothing."""
        if self.evidence.rule:
            return f"rule:{self.evidence.rule}"
        return None if self.failure.generic else self.failure.signature


@dataclass(frozen=True, slots=True, kw_only=True)
class JobVerdict:
    """A job that did not pass. A run with no jobs and another CI's check also appear as one."""

    job: Job
    verdict: Verdict
    evidence: Evidence
    findings: tuple[Finding, ...] = ()
    """The worst first. Empty when there is no log."""
    counts_as: Verdict
    """The verdict itself, or for a knock-on the verdict of its worst cause."""
    cause_id: int | None = None
    """For a knock-on, the id of the job that is its worst cause."""
    fixed_by: Link | None = None
    """For a broken trunk, the commit since which the job passes there."""
    earlier: tuple[Job, ...] = ()
    """This job's earlier attempts, without their log analyses."""
    can_rerun: bool = True
    """False where GitHub would refuse, as for a run that it manages itself."""
    matrix_size: int = 0
    """How many legs its matrix has in this run, whatever their results."""
    skipped_since: bool = False
    """A newer run of its workflow on this commit skipped it."""
    not_run: tuple[str, ...] = ()
    """What an excused failure kept from running, as clauses: "the step Test did not run"."""
    untested_allowed: bool = False
    """It passes the gate though untested: the settings allow that, or a writer excused it."""
    base_running: bool = False
    """It blocks, and its result on the base is still to come."""

    @property
    def untested(self) -> bool:
        return bool(self.not_run)

    @property
    def fails_gate(self) -> bool:
        return self.blocks or (self.untested and not self.untested_allowed)

    @property
    def blocks(self) -> bool:
        return self.counts_as in BLOCKING

    @property
    def rerunnable(self) -> bool:
        no_job = self.evidence.basis in (Basis.OTHER_CI, Basis.NO_JOBS, Basis.NEEDS_APPROVAL)
        return self.can_rerun and bool(self.job.run_id) and not no_job


@dataclass(frozen=True, slots=True, kw_only=True)
class Incident:
    number: int
    link: Link
    merge_blocking: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Note:
    """A line from the bot: the answer to a command, or news of an automatic retry."""

    text: str
    """What stands between backticks is shown as code."""
    to: str | None = None
    """The login of whoever asked."""
    link: Link | None = None
    snippet: str | None = None
    """Shown as a block of code, such as a rule to paste."""


@dataclass(frozen=True, slots=True, kw_only=True)
class JobCounts:
    """The jobs of one commit that need no verdict."""

    passed: int = 0
    pending: int = 0
    ignored_red: int = 0
    """Red on GitHub, but left out by the settings."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Retries:
    """What `@bot retry` would do for the author, so that it is offered only where it works."""

    used_up: bool = False
    scheduled: tuple[int, ...] = ()
    """The runs that the bot is going to re-run."""
    refused: tuple[int, ...] = ()
    """The runs that GitHub would not re-run."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    repo: Repo
    pull: Pull
    """Without its body."""
    head_committed_at: datetime | None = None
    base_sha: str | None = None
    """None when nothing failed, so no base was looked for."""
    rebase_onto: str
    verdicts: tuple[JobVerdict, ...] = ()
    """The worst first."""
    head: JobCounts = JobCounts()
    queue: JobCounts = JobCounts()
    queue_sha: str | None = None
    """The merge queue's commit, if this head has been queued."""
    waiting_for_ci: bool = False
    """The commit was just pushed and has no run yet."""
    waiting_for_queue: bool = False
    """The same, of the merge queue's commit."""
    recovered: tuple[Job, ...] = ()
    """Failed attempts of jobs that passed on a later one, without their log analyses."""
    incidents: tuple[Incident, ...] = ()
    links: tuple[Link, ...] = ()
    rule_problems: tuple[RuleProblem, ...] = ()
    """Why the default branch's rules are not in force or, in a warning, were not tried."""
    rules_review: RulesReview | None = None
    notes: tuple[Note, ...] = ()
    retries: Retries = Retries()
    page_url: str | None = None
    docs_url: str | None = None
    """The page that explains the verdicts, with an anchor for each."""
    missing: tuple[MissingEvidence, ...] = ()

    @property
    def pending(self) -> int:
        return self.head.pending + self.queue.pending

    @property
    def passed(self) -> int:
        return self.head.passed + self.queue.passed

    @property
    def blocks(self) -> bool:
        return any(verdict.blocks for verdict in self.verdicts)

    @property
    def fails_gate(self) -> bool:
        return any(verdict.fails_gate for verdict in self.verdicts)

    @property
    def running(self) -> bool:
        return bool(self.pending) or self.waiting_for_ci

    @property
    def incomplete(self) -> bool:
        """A red job may be missing from it."""
        return any(missing.source in MAY_HIDE_A_JOB for missing in self.missing)

    @property
    def final(self) -> bool:
        return not self.running and not self.incomplete

    @property
    def state(self) -> PullState:
        if self.fails_gate:
            return PullState.BLOCKED
        if not self.final or self.missing:
            return PullState.PENDING
        if self.verdicts or self.head.ignored_red or self.queue.ignored_red:
            return PullState.UNRELATED
        return PullState.PASSED if self.passed else PullState.EMPTY

    def of_head(self) -> "Report":
        """Without the merge queue, whose failure must not stop the PR from being queued again."""
        kept = tuple(v for v in self.verdicts if v.job.origin is not Origin.QUEUE)
        return replace(self, verdicts=kept, queue=JobCounts(), queue_sha=None)

    def of_queue(self) -> "Report":
        kept = tuple(v for v in self.verdicts if v.job.origin is Origin.QUEUE)
        return replace(self, verdicts=kept, head=JobCounts(), waiting_for_ci=self.waiting_for_queue)
