"""RE2 patterns that match within one line of a buffer that holds many."""

from functools import lru_cache
from string import digits
from typing import Any

import re2

MAX_PROGRAM_SIZE = 1000
"""RE2 is linear in the text, but a larger program can crawl at under 1 MB/s."""

OPTIONS = re2.Options()
OPTIONS.log_errors = False
OPTIONS.never_nl = True


def line_source(pattern: str) -> bytes:
    return b"(?m)" + pattern.encode(errors="replace")


@lru_cache(maxsize=4096)
def line_pattern(pattern: str) -> Any:
    """Compiled for UTF-8 bytes, with `^` and `$` at each line."""
    return re2.compile(line_source(pattern), OPTIONS)


def check_pattern(pattern: str) -> str:
    try:
        compiled = line_pattern(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "", 1)
        raise ValueError(f"not a valid RE2 pattern: {reason}") from None
    if compiled.programsize > MAX_PROGRAM_SIZE:
        raise ValueError(
            f"the pattern is too complex (size {compiled.programsize}, limit {MAX_PROGRAM_SIZE});"
            " split it, or use smaller repeat counts"
        )
    return pattern


@lru_cache(maxsize=4096)
def named_groups(pattern: str) -> tuple[tuple[str, int], ...]:
    """Each group's name and index. `file2` is an alternative for `file`; counts stay apart."""
    groups = sorted(line_pattern(pattern).groupindex.items(), key=lambda group: group[1])
    names = ((name.decode(), index) for name, index in groups)
    return tuple(
        (name if name.startswith("count") else name.rstrip(digits), index) for name, index in names
    )


def group_names(*patterns: str) -> set[str]:
    return {name for pattern in patterns for name, _ in named_groups(pattern)}
