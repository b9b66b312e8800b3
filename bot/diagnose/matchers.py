"""A rulebook's patterns, compiled so that one pass over a text says which are worth running."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from typing import Any

import re2

from bot.rulebook.book import Rulebook
from bot.rulebook.failure_rule import FailureRule, Kind
from bot.rulebook.flaky_rule import FlakyRule
from bot.rulebook.line_pattern import OPTIONS, line_source

_PRECEDENCE = {kind: index for index, kind in enumerate(Kind)}
_SET_SIZE = 48
"""A larger set makes fewer passes, but needs far more states, which are slow to build."""
_SET_MEMORY = 8 * 1024 * 1024


class TrustedSet:
    """Says which patterns match, by automata that run many at once. For trusted patterns only,
    as a few awkward ones slow down all that share their automaton."""

    def __init__(self, patterns: Sequence[str], size: int = _SET_SIZE) -> None:
        options = re2.Options()
        options.never_nl, options.log_errors, options.max_mem = True, False, _SET_MEMORY
        self._sets: list[tuple[int, Any]] = []
        for first in range(0, len(patterns), size):
            together = re2.Set.SearchSet(options)
            for pattern in patterns[first : first + size]:
                together.Add(line_source(pattern))
            together.Compile()
            self._sets.append((first, together))

    def matching(self, text: bytes) -> list[int]:
        return [first + i for first, together in self._sets for i in together.Match(text) or ()]


class _Prefilter:
    """Says which patterns may match, by the literals that they need."""

    def __init__(self, patterns: Sequence[str]) -> None:
        self._filter = re2.Filter() if patterns else None
        if self._filter:
            for pattern in patterns:
                self._filter.Add(line_source(pattern), OPTIONS)
            self._filter.Compile()

    def candidates(self, text: bytes) -> list[int]:
        return (self._filter and self._filter.Match(text, potential=True)) or []


class Matchers:
    def __init__(self, rulebook: Rulebook) -> None:
        own = rulebook.own_failure_ids
        self._own = [rule for rule in rulebook.failure_rules if rule.id in own]
        self._builtin = [rule for rule in rulebook.failure_rules if rule.id not in own]
        self._own_filter = _Prefilter([rule.match for rule in self._own])
        self._builtin_set = _shared_set(tuple(rule.match for rule in self._builtin))
        # Dr. CI's format can name a job alone, which says nothing of any line.
        self._flaky = [rule for rule in rulebook.flaky_rules if rule.patterns]

    def failure_rules(self, text: bytes) -> list[FailureRule]:
        """Those that may match, in order of precedence."""
        return [
            *_by_precedence(self._own, self._own_filter.candidates(text)),
            *_by_precedence(self._builtin, self._builtin_set.matching(text)),
        ]

    def flaky_rules(self, text: bytes) -> list[FlakyRule]:
        """Those that may match, for any job and on any day."""
        rules = (self._flaky[index] for index in self._flaky_filter.candidates(text))
        return [rule for rule in rules if not rule.matches("")]

    def naming(self, text: str) -> Iterator[FlakyRule]:
        return (rule for rule in self.flaky_rules(text.encode()) if rule.matches(text))

    def looks_flaky(self, text: str) -> bool:
        return any(self.naming(text))

    @cached_property
    def _flaky_filter(self) -> _Prefilter:
        return _Prefilter([rule.patterns[0] for rule in self._flaky])


@lru_cache(maxsize=8)
def matchers_for(rulebook: Rulebook) -> Matchers:
    return Matchers(rulebook)


@lru_cache(maxsize=2)
def _shared_set(patterns: tuple[str, ...]) -> TrustedSet:
    return TrustedSet(patterns)


def _by_precedence(rules: Sequence[FailureRule], indexes: list[int]) -> list[FailureRule]:
    chosen = (rules[index] for index in sorted(indexes))
    return sorted(chosen, key=lambda rule: (_PRECEDENCE[rule.kind], -rule.rank))
