"""What a proposed rules file would change. Stored as JSON within a report."""

from dataclasses import dataclass

from bot.model.rule_files import RuleProblem


@dataclass(frozen=True, slots=True, kw_only=True)
class VerdictChange:
    """Stored failures with one signature that the proposed rules judge differently."""

    rule: str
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
