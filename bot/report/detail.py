"""How much a comment shows. One that is too long is written again with less."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Detail:
    groups: int
    jobs: int
    """Linked in one group."""
    lines: int
    """Quoted in one group."""
    width: int


@dataclass(frozen=True, slots=True)
class Level:
    blocking: Detail
    folded: Detail
    extras: int
    """Of each of: incidents, notes, links, problems in the rules, changed verdicts."""


_FULL = Detail(groups=100, jobs=12, lines=10, width=300)
_SHORT = Detail(groups=50, jobs=6, lines=4, width=200)
_BRIEF = Detail(groups=20, jobs=3, lines=1, width=160)
_LEAST = Detail(groups=3, jobs=1, lines=1, width=100)
_COUNTS = Detail(groups=0, jobs=0, lines=0, width=0)

LEVELS = (
    Level(_FULL, Detail(groups=100, jobs=50, lines=10, width=300), extras=20),
    Level(_FULL, _SHORT, extras=20),
    Level(_FULL, _BRIEF, extras=10),
    Level(_SHORT, _BRIEF, extras=10),
    Level(_SHORT, _LEAST, extras=10),
    Level(_BRIEF, _LEAST, extras=5),
    Level(_LEAST, _COUNTS, extras=2),
    Level(_COUNTS, _COUNTS, extras=0),
)


def and_more(shown: Sequence[str], total: int, separator: str = ", ") -> str:
    left = total - len(shown)
    return separator.join(shown) + (f" and {left:,} more" if left else "")
