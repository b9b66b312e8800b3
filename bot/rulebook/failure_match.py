"""Applies one failure rule to a buffer of cleaned log lines."""

from dataclasses import dataclass
from typing import Any

from bot.rulebook.failure_rule import MAX_CONTEXT_LINES, Context, FailureRule
from bot.rulebook.line_pattern import line_pattern, matching_lines, named_groups


@dataclass(frozen=True, slots=True)
class RuleMatch:
    """Offsets are those of the buffer, and ends leave out the newline."""

    start: int
    end: int
    detail_start: int
    detail_end: int
    groups: dict[str, bytes]
    context: tuple[tuple[int, int], ...]
    """The lines that the rule's `context` found."""


def rule_matches(rule: FailureRule, example: str) -> bool:
    """Whether the rule recognises any line of a piece of log."""
    text = "".join(f"{line.rstrip()}\n" for line in example.split("\n")).encode(errors="replace")
    lines = matching_lines(rule.match, text, 0, len(text))
    return any(read_match(rule, text, found) for found in lines)


def read_match(rule: FailureRule, text: bytes, found: Any) -> RuleMatch | None:
    """What the rule makes of a line that `matching_lines` found, if its conditions hold."""
    start, end = _line_of(text, found)
    if rule.unless and line_pattern(rule.unless).search(text, start, end):
        return None
    groups = _groups(rule.match, found)
    lines = []
    for near in rule.context:
        origin = _end_of_name(groups.get("test"), text, start) if near.from_name else end
        if near.before:
            other = _before(near, text, start)
        else:
            other = None if origin is None else _after(near, rule, text, origin)
        if other:
            groups = _groups(near.pattern, other) | groups
            lines.append(_line_of(text, other))
        elif near.required:
            return None
    detail = end + 1, _detail_end(rule, text, end)
    below = next((line for line in lines if line[0] > end), None)
    if rule.detail and below and detail[1] == end:
        detail = below[0], _detail_end(rule, text, below[1])
    return RuleMatch(start, end, *detail, groups, tuple(lines))


def lines_back(text: bytes, start: int, count: int) -> int:
    """The start of the line that is `count` lines above the one that starts at `start`."""
    for _ in range(count):
        if start == 0:
            break
        start = text.rfind(b"\n", 0, start - 1) + 1
    return start


def lines_on(text: bytes, end: int, count: int) -> int:
    """The end of the line that is `count` lines below the one that ends at `end`."""
    for _ in range(count):
        following = text.find(b"\n", end + 1)
        if following < 0:
            break
        end = following
    return end


def _line_of(text: bytes, found: Any) -> tuple[int, int]:
    return text.rfind(b"\n", 0, found.start()) + 1, text.index(b"\n", found.end())


def _groups(pattern: str, found: Any) -> dict[str, bytes]:
    groups: dict[str, bytes] = {}
    for name, index in named_groups(pattern):
        if value := (found.group(index) or b"").strip():
            groups.setdefault(name, value)
    return groups


def _end_of_name(test: bytes | None, text: bytes, start: int) -> int | None:
    found = text.rfind(b" %b\n" % test, 0, start) if test else -1
    return text.index(b"\n", found) if found >= 0 else None


def _before(near: Context, text: bytes, start: int) -> Any:
    if start == 0:
        return None
    first = lines_back(text, start, near.within)
    if near.until and (barrier := _last(near.until, text, first, start - 1)):
        first = _line_of(text, barrier)[0]
    return _last(near.pattern, text, first, start - 1)


def _last(pattern: str, text: bytes, start: int, stop: int) -> Any:
    *_, last = None, *matching_lines(pattern, text, start, stop + 1)
    return last


def _after(near: Context, rule: FailureRule, text: bytes, end: int) -> Any:
    found = line_pattern(near.pattern).search(text, end + 1, lines_on(text, end, near.within))
    if not found:
        return None
    above = _line_of(text, found)[0] - 1
    for barrier in (rule.match, near.until):
        if barrier and above > end and line_pattern(barrier).search(text, end + 1, above):
            return None
    return found


def _detail_end(rule: FailureRule, text: bytes, end: int) -> int:
    if not rule.detail:
        return end
    belongs, starts_another = line_pattern(rule.detail).search, line_pattern(rule.match).search
    kept = end
    for _ in range(MAX_CONTEXT_LINES):
        start, end = end + 1, text.find(b"\n", end + 1)
        if end < 0:
            break
        if start < end:
            if not belongs(text, start, end) or starts_another(text, start, end):
                break
            kept = end
    return kept
