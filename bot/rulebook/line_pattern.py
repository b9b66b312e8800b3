"""RE2 patterns that match within one line of a buffer that holds many."""

from collections.abc import Iterator
from functools import lru_cache
from string import digits
from typing import Any, NamedTuple

import re2

OPTIONS = re2.Options()
OPTIONS.log_errors = False
OPTIONS.never_nl = True


class Hit(NamedTuple):
    """A line that matches. Its end leaves out the newline."""

    start: int
    end: int
    found: Any


def line_source(pattern: str) -> bytes:
    return b"(?m)" + pattern.encode(errors="replace")


@lru_cache(maxsize=4096)
def line_pattern(pattern: str) -> Any:
    """Compiled for UTF-8 bytes, with `^` and `$` at each line."""
    return re2.compile(line_source(pattern), OPTIONS)


def matching_lines(pattern: str, text: bytes, start: int, stop: int) -> Iterator[Hit]:
    """Every line of `text` ends in a newline."""
    search = line_pattern(pattern).search
    while start < stop and (found := search(text, start, stop - 1)):
        first, last = found.span()
        end = text.index(b"\n", last)
        yield Hit(text.rfind(b"\n", 0, first) + 1, end, found)
        start = end + 1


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
