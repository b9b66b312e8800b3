"""Replays past failures under proposed rules, to find the verdicts that would change.

Only what a rules file decides is replayed: flaky rules, `disable_rules`, `unstable`, `ignore`
and `never_excuse`.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from bot.model.review import Fate, PastFailure, RulesReview, VerdictChange
from bot.model.rule_files import SETTINGS_PATHS, RuleFile
from bot.rulebook.book import Rulebook, load_rulebook
from bot.rulebook.document import Document
from bot.rulebook.flaky_rule import own_text
from bot.rulebook.patterns import PatternSet, matches


class _Ground(NamedTuple):
    """The rule or setting behind a verdict, and where it stands."""

    rule: str
    path: str
    line: int


class _Effect(NamedTuple):
    ground: _Ground
    now_excused: bool
    dangerous: bool
    signature: str


def backtest(
    history: Sequence[PastFailure],
    current_files: tuple[RuleFile, ...],
    proposed_files: tuple[RuleFile, ...],
    today: date,
    *,
    listed: int | None = None,
) -> RulesReview:
    """`history` has the newest failure first, and that one stands for its like."""
    current, proposed = load_rulebook(current_files), load_rulebook(proposed_files)
    before, after = _Replay(current, today), _Replay(proposed, today)
    rules = (*current.flaky_rules, *proposed.flaky_rules)
    first_patterns = PatternSet(rule.patterns[0] for rule in rules if rule.patterns)
    flakes = {past.signature for past in history if past.fate is Fate.FLIPPED and not past.generic}
    counts: Counter[_Effect] = Counter()
    samples: dict[_Effect, PastFailure] = {}
    for past in history:
        found = first_patterns.found_in(own_text(past))
        old, new = before.excuse(past, found), after.excuse(past, found)
        if new and not old:
            dangerous = past.fate is Fate.FIXED and past.signature not in flakes
            effect = _Effect(new, True, dangerous, past.signature)
        elif old and not new:
            effect = _Effect(after.withdrawal(past.job, old), False, False, past.signature)
        else:
            continue
        counts[effect] += 1
        samples.setdefault(effect, past)
    changes = [_change(effect, samples[effect], count) for effect, count in counts.items()]
    changes.sort(key=lambda c: (not c.dangerous, not c.now_excused, -c.occurrences))
    return RulesReview(
        paths=tuple(file.path for file in proposed.files),
        replayed=len(history),
        changes=tuple(changes[:listed]),
        newly_excused=sum(c.occurrences for c in changes if c.now_excused),
        dangerous=sum(c.occurrences for c in changes if c.dangerous),
        no_longer_excused=sum(c.occurrences for c in changes if not c.now_excused),
    )


def _change(effect: _Effect, sample: PastFailure, occurrences: int) -> VerdictChange:
    return VerdictChange(
        rule=effect.ground.rule,
        path=effect.ground.path,
        line=effect.ground.line,
        now_excused=effect.now_excused,
        dangerous=effect.dangerous,
        job=sample.job,
        text=sample.text,
        url=sample.url,
        occurrences=occurrences,
    )


class _Replay:
    """One rulebook's answers, arranged so that each failure meets only the rules it can match."""

    def __init__(self, rulebook: Rulebook, today: date) -> None:
        self._rulebook = rulebook
        self._today = today
        documents = (source.document for source in rulebook.sources if source.settings)
        self._settings = next(documents, Document(SETTINGS_PATHS[0], None, {}))
        self._by_job: dict[str, _Ground | None] = {}
        self._by_first_pattern: defaultdict[str | None, list[int]] = defaultdict(list)
        for index, rule in enumerate(rulebook.flaky_rules):
            self._by_first_pattern[rule.patterns[0] if rule.patterns else None].append(index)

    def excuse(self, past: PastFailure, found: list[str]) -> _Ground | None:
        if setting := self._job_setting(past.job):
            return None if setting.rule == "never_excuse" else setting
        for index in sorted(i for key in (None, *found) for i in self._by_first_pattern[key]):
            rule = self._rulebook.flaky_rules[index]
            if rule.excuses(past.job, past, self._today):
                if rule.builtin:
                    return _Ground(rule.id, self._settings.path, 1)
                return _Ground(rule.id, rule.path, rule.line)
        return None

    def withdrawal(self, job: str, old: _Ground) -> _Ground:
        """What in this rulebook takes away an excuse that another gave."""
        if setting := self._job_setting(job):
            return setting
        disabled = self._rulebook.settings.disable_rules
        if old.rule in disabled:
            line = self._settings.line(("disable_rules", disabled.index(old.rule)))
            return _Ground(old.rule, self._settings.path, line)
        for rule in self._rulebook.flaky_rules:
            if rule.id == old.rule:
                return _Ground(rule.id, rule.path, rule.line)
        return old._replace(line=1)

    def _job_setting(self, job: str) -> _Ground | None:
        if job not in self._by_job:
            in_precedence = {
                "ignore": self._rulebook.settings.ignore,
                "never_excuse": self._rulebook.never_excuse_patterns,
                "unstable": self._rulebook.settings.unstable,
            }
            grounds = (
                _Ground(key, self._settings.path, self._settings.line((key, index)))
                for key, patterns in in_precedence.items()
                for index, pattern in enumerate(patterns)
                if matches(pattern, job)
            )
            self._by_job[job] = next(grounds, None)
        return self._by_job[job]
