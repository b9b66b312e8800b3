"""Evidence that could not be read, which is never the same as there being none."""

from dataclasses import dataclass
from enum import StrEnum


class Source(StrEnum):
    PULL = "pull"
    RULES = "rules"
    RUNS = "runs"
    JOBS = "jobs"
    CHECKS = "checks"
    ISSUES = "issues"
    PERMISSIONS = "permissions"
    COMMANDS = "commands"
    DIFF = "diff"
    BASE = "base"
    LOG = "log"
    ANNOTATIONS = "annotations"
    REPORTS = "reports"


MAY_HIDE_A_JOB = frozenset({Source.PULL, Source.RULES, Source.RUNS, Source.JOBS, Source.CHECKS})
"""Without one of these, a report is not final."""

_NAMES = {
    Source.PULL: "the pull request",
    Source.RULES: "the repository's settings",
    Source.RUNS: "the commit's runs",
    Source.JOBS: "a run's jobs",
    Source.CHECKS: "the commit's other checks",
    Source.ISSUES: "the issues that change verdicts",
    Source.PERMISSIONS: "who has write access",
    Source.COMMANDS: "what a command needs",
    Source.DIFF: "the changed files",
    Source.BASE: "the results on the base",
    Source.LOG: "a job's log",
    Source.ANNOTATIONS: "a check's annotations",
    Source.REPORTS: "a job's test reports",
}


@dataclass(frozen=True, slots=True)
class MissingEvidence:
    source: Source
    reason: str
    """In our own words, such as "GitHub answered 502". It quotes nobody."""

    @property
    def description(self) -> str:
        return f"{_NAMES[self.source]} ({self.reason})"
