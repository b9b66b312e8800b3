"""What a proposed rules file would change. Stored as JSON within a report."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from bot.model.rule_files import RuleProblem


@dataclass(frozen=True, slots=True, kw_only=True)
class VerdictChange:
    """Stored failures with one signature that the proposed rules judge differently."""

    rule: str
    """A rule's id, or the key of the settings, such as `unstable`, that makes the change."""
    path: str
    line: int
    """Where the rule stands in the file."""
    now_excused: bool
    """False when the failure loses its excuse."""
    dangerous: bool
    """Now excused, although it went away only when the code changed."""
    job: str
    text: str
    url: str
    occurrences: int


@dataclass(frozen=True, slots=True, kw_only=True)
class RulesReview:
    paths: tuple[str, ...]
    problems: tuple[RuleProblem, ...] = ()
    replayed: int = 0
    changes: tuple[VerdictChange, ...] = ()
    """The dangerous ones first. It may be cut short; the counts below are exact."""
    newly_excused: int = 0
    dangerous: int = 0
    no_longer_excused: int = 0


class Fate(StrEnum):
    """What became of a failure."""

    FLIPPED = "flipped"
    """Its job also passed in the same run or, on trunk, on the same commit."""
    FIXED = "fixed"
    """Its job passed only in a later run of the same pull request or branch."""
    OPEN = "open"


class PastFailure(NamedTuple):
    """A stored failure. It is a tuple because a backtest holds a great many."""

    job: str
    url: str
    fate: Fate
    signature: str
    text: str
    detail: str = ""
    test: str | None = None
    generic: bool = False
    ended_step: bool = True
