"""How the bot's verdicts turned out."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from bot.model.report import Basis, Verdict


class Grade(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    MISSED = "missed"
    """It was called new, and passed on a re-run."""


@dataclass(frozen=True, slots=True, kw_only=True)
class GradedVerdict:
    """The verdict on one failure of one job, as it stood before any re-run."""

    run_id: int
    job: str
    signature: str
    attempt: int
    job_key: str
    sha: str
    verdict: Verdict
    basis: Basis
    rule: str | None = None
    failed_at: datetime | None = None
    """None in what an earlier release stored."""
    grade: Grade | None = None
    final: bool = False
    """A maintainer or trunk gave the grade, so no re-run changes it."""

    @property
    def key(self) -> tuple[int, str, str]:
        return self.run_id, self.job, self.signature


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    hits: int = 0
    last_hit: datetime | None = None
    right: int = 0
    wrong: int = 0
    missed: int = 0
    wrong_pulls: int = 0
    """For a rule, in how many pull requests it was wrong."""

    @property
    def ungraded(self) -> int:
        return self.hits - self.right - self.wrong - self.missed

    @property
    def flagged(self) -> bool:
        """It keeps being wrong: not just on the legs of one matrix, nor now and then."""
        return self.wrong >= 3 and self.wrong_pulls >= 2 and self.wrong * 3 >= self.right


@dataclass(frozen=True, slots=True, kw_only=True)
class Scorecard:
    rules: Mapping[str, Score]
    bases: Mapping[Basis, Score]
