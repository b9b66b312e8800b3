"""A rulebook's patterns, compiled so that only those whose literals occur in a text are run."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Generic, TypeVar

import re2

from bot.rulebook.book import Rulebook
from bot.rulebook.failure_rule import FailureRule, Kind
from bot.rulebook.flaky_rule import FlakyRule
from bot.rulebook.line_pattern import OPTIONS, line_source

Rule = TypeVar("Rule")

_PRECEDENCE = {kind: index for index, kind in enumerate(Kind)}


class Prefilter(Generic[Rule]):
    def __init__(self, rules: Sequence[tuple[Rule, str]]) -> None:
        self._rules = [rule for rule, _ in rules]
        self._filter = re2.Filter()
        for _, pattern in rules:
            self._filter.Add(line_source(pattern), OPTIONS)
        if rules:
            self._filter.Compile()

    def candidates(self, text: bytes) -> list[Rule]:
        """In the order given."""
        found = self._filter.Match(text, potential=True) if self._rules else None
        return [self._rules[index] for index in sorted(found or ())]


class Matchers:
    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self.own_ids = rulebook.own_failure_ids
        rules = sorted(rulebook.failure_rules, key=self._precedence)
        self.failures = Prefilter[FailureRule]([(rule, rule.match) for rule in rules])

    def _precedence(self, rule: FailureRule) -> tuple[bool, int, int]:
        return rule.id not in self.own_ids, _PRECEDENCE[rule.kind], -rule.rank

    @cached_property
    def _flaky(self) -> Prefilter[FlakyRule]:
        # Dr. CI's format can name a job alone, which says nothing of any line.
        rules = [rule for rule in self._rulebook.flaky_rules if not rule.matches("")]
        return Prefilter([(rule, rule.patterns[0]) for rule in rules])

    def looks_flaky(self, text: str) -> bool:
        """Whether a flaky rule names this text, for any job and on any day."""
        return any(rule.matches(text) for rule in self._flaky.candidates(text.encode()))


@lru_cache(maxsize=8)
def matchers_for(rulebook: Rulebook) -> Matchers:
    return Matchers(rulebook)
