"""The end of a failed step, where lines that no rule knows are weighed by heuristics."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from math import log2
from typing import NamedTuple

from bot.diagnose.clean import has_red, is_marked
from bot.diagnose.heuristics import (
    PLAUSIBLE,
    STRONG,
    SUBSTANTIAL,
    TROUBLE,
    VERDICT,
    WARNINGS_FAIL,
    Trait,
    signs_of,
)
from bot.diagnose.matchers import Matchers
from bot.diagnose.message.chains import Chains
from bot.diagnose.message.lines import StepLines, indent, numbers_matching
from bot.diagnose.message.wording import is_one_sentence
from bot.diagnose.rule_matches import RuleMatch, StepScan
from bot.diagnose.text import shorten
from bot.rulebook.failure_rule import Kind

LAST_LINES = 20

_SYMPTOM, _OUTAGE, _WRAPPER, _PER_RANK = STRONG + 1.5, STRONG + 1.0, -0.5, 0.3
_MARKED, _RED, _IN_BASELINE, _UNDER_HEADING = 5.0, 1.0, -6.0, STRONG + 1.2
_PER_DOUBLED_DISTANCE, _PER_DOUBLED_DISTANCE_IF_LASTING = 0.5, 0.35
_EARLIER_IN_A_ROW = 0.75
_ALL_WEIGHED = 400
"""Further from the end, a line counts as plain work unless it has a word of trouble."""
_BLOCK = 100
_HEADING_ENDS = (b":", b"=", b"*", b"-", b"(")
_RUNNER_NOISE = b"##[endgroup]"
_EXCERPT_BEFORE, _OWN_LINES = 6, 6
_ROOT, _CLEAN_UP, _PARTING_LINES = 3.0, -2.0, 12
_GIVES_UP = r"^\+ exit [1-9]\d*$|^ninja: build stopped|^make: \*\*\* .*Error \d+$"
_STAGE = re.compile(rb"(?:^|Z )(#\d+) \d+\.\d+ ")
_SENTENCE = re.compile(rb"\W*[A-Za-z]+:? \S+ \S+")
_MEMBER = re.compile(rb'\s+"[\w-]+": ')


class Line(NamedTuple):
    number: int
    text: str
    score: float
    traits: Trait
    match: RuleMatch | None
    """A symptom or a wrapper."""
    outage: bool
    """A flaky rule names it."""
    is_work: bool
    """It shows the step doing something else than reporting a failure."""

    @property
    def substantial(self) -> bool:
        return self.score >= SUBSTANTIAL

    @property
    def is_symptom(self) -> bool:
        return bool(self.match and self.match.kind is Kind.SYMPTOM)

    @property
    def is_error_with_advice(self) -> bool:
        return self.substantial and Trait.ADVICE in self.traits


class Tail:
    def __init__(
        self,
        scan: StepScan,
        lines: StepLines,
        chains: Chains,
        matchers: Matchers,
        in_baseline: set[int],
    ) -> None:
        self.lines, self._chains = lines, chains
        self._scan, self._matchers, self._in_baseline = scan, matchers, in_baseline
        self.start = scan.tail_start
        self.stop = self.start + len(scan.tail)
        self._lines: dict[int, Line | None] = dict.fromkeys(chains.members)
        self._hinted: dict[int, tuple[set[int], set[int]]] = {}
        self._candidates: dict[int, RuleMatch] = {}
        for match in scan.matches:
            if match.kind in (Kind.SYMPTOM, Kind.WRAPPER, Kind.COUNT):
                self._candidates[match.line] = match
            else:
                self._lines[match.line] = None
            # A wrapper's further lines may well hold the cause.
            if match.last_line >= self.start and match.kind is not Kind.WRAPPER:
                own = range(match.line + 1, match.last_line + 1)
                self._lines.update(dict.fromkeys(own))
                if match.kind in (Kind.TEST, Kind.ERROR):
                    self._lines.update(dict.fromkeys(match.context_lines))

    def between(self, after: int, before: int | None = None) -> Iterator[Line]:
        """The lines that are neither blank nor accounted for by a rule."""
        numbers = range(max(after + 1, self.start), min(before or self.stop, self.stop))
        return filter(None, map(self._line, numbers))

    def verdicts(self) -> list[Line]:
        """The lines that read like a failed test's result, found without weighing all."""
        lines = map(self._line, self.lines.matching(VERDICT))
        return [line for line in lines if line and line.score >= STRONG]

    def work_between(self, after: int, before: int | None, limit: int) -> bool:
        """Whether more than `limit` lines of other work lie between two lines."""
        unseen = max(0, min(before or self.start, self.start) - after - 1)
        if (before or self.stop) - after - 1 <= limit:
            return False
        work = (line for line in self.between(after, before) if line.is_work)
        return unseen > limit or any(islice(work, limit - unseen, None))

    def upwards_from(self, number: int) -> Iterator[Line]:
        return filter(None, map(self._line, range(min(number, self.stop) - 1, self.start - 1, -1)))

    def set_aside(self, first: int, last: int) -> None:
        """These lines only follow from a failure above them."""
        self._lines.update(dict.fromkeys(range(max(first, self.start), last + 1)))

    def is_marked(self, number: int) -> bool:
        return number >= self.start and is_marked(self._scan.raw_tail[number - self.start])

    def is_in_finished_stage(self, number: int) -> bool:
        """Whether a stage of a Docker build printed the line, and then succeeded."""
        stage = _STAGE.search(self._scan.raw_tail[number - self.start])
        ends = self._stage_ends.get(stage[1], ()) if stage else ()
        return next((done for line, done in ends if line > number), False)

    @cached_property
    def _stage_ends(self) -> dict[bytes, list[tuple[int, bool]]]:
        ends: dict[bytes, list[tuple[int, bool]]] = {}
        for number in self.lines.matching(r"^#\d+ (?:DONE \d|ERROR|CANCELED)"):
            stage, how = self.lines[number].split()[:2]
            ends.setdefault(stage, []).append((number, how == b"DONE"))
        return ends

    def in_baseline(self, number: int) -> bool:
        return number - self.start in self._in_baseline

    def guess(self, line: Line) -> RuleMatch:
        """The whole message that the line is part of."""
        if line.match:
            return line.match
        chain = self._chains.around(line.number)
        head = self._line(chain.head) if chain else None
        if chain and head and not head.match:
            return self._chains.through(self._message(chain.head, chain.head), chain.last)
        first = last = line.number
        while line.number - first < _OWN_LINES and self._is_wrapped(first - 1):
            first -= 1
        while last - line.number < _OWN_LINES and self._continues(last + 1, line):
            last += 1
        return self._message(first, last)

    def output_before(self, number: int, count: int) -> tuple[int, ...]:
        """The nearest lines above that show work, the nearest first."""
        return tuple(
            islice((line.number for line in self.upwards_from(number) if line.is_work), count)
        )

    def _message(self, first: int, last: int) -> RuleMatch:
        return RuleMatch(
            rule=None,
            kind=Kind.ERROR,
            line=first,
            last_line=last,
            text=self._text(first, first + 1),
            detail=self._text(first + 1, last + 1),
            excerpt=self._text(first - _EXCERPT_BEFORE, max(last + 1, first + 4)),
        )

    def last_lines(self, after: int = 0) -> list[str]:
        lines = reversed(self._scan.tail[max(0, after + 1 - self.start) :])
        shown = (shorten(line) for line in lines if line and not line.startswith(_RUNNER_NOISE))
        return [*islice(shown, LAST_LINES)][::-1]

    def _continues(self, number: int, line: Line) -> bool:
        text, above = self.lines[number], self.lines[number - 1] or self.lines[number - 2]
        if not text:
            return above.endswith(b":") and bool(self.lines[number - 1]) and not line.outage
        if text.startswith(_RUNNER_NOISE):
            return False
        if indent(text) > indent(self.lines[line.number]):
            return True
        if _MEMBER.match(above) and _MEMBER.match(text):
            return True
        # What follows an outage is weighed by itself, as it may be another failure.
        return not line.outage and (above.endswith(b":") or self._is_wrapped(number - 1))

    def _is_wrapped(self, number: int) -> bool:
        """Whether this line's sentence goes on in the next."""
        if number < self.start or not self._line(number):
            return False
        return is_one_sentence(shorten(self.lines[number]), shorten(self.lines[number + 1]))

    def _text(self, start: int, stop: int) -> str:
        lines = self._scan.tail[max(0, start - self.start) : stop - self.start]
        return shorten(b"\n".join(line for line in lines if not line.startswith(_RUNNER_NOISE)))

    @cached_property
    def _given_up_at(self) -> int:
        """What a step prints after its script or its build has given up is its clean-up."""
        return max(self.lines.matching(_GIVES_UP), default=self.stop)

    @cached_property
    def _failed_for_warnings_at(self) -> int:
        return max(self.lines.matching(WARNINGS_FAIL), default=0)

    @cached_property
    def _parting_words(self) -> int | None:
        """The start of what a traced script printed just before its `exit 1`."""
        if not self.lines[self._given_up_at].startswith(b"+ exit"):
            return None
        first = None
        for number in range(self._given_up_at - 1, self._given_up_at - _PARTING_LINES, -1):
            text = self.lines[number]
            if text.startswith(b"+ "):
                if not text.startswith((b"+ echo", b"+ printf")):
                    break
            elif _SENTENCE.match(text):
                first = number
        return first

    def _hints(self, number: int) -> tuple[set[int], set[int]]:
        """Of the lines around this one, those that may be outages, and those worth weighing."""
        block = (self.stop - 1 - number) // _BLOCK
        if block not in self._hinted:
            stop = self.stop - block * _BLOCK
            first = max(self.start, stop - _BLOCK)
            text = b"\n".join([*self._scan.tail[first - self.start : stop - self.start], b""])
            patterns = {rule.patterns[0] for rule in self._matchers.flaky_rules(text)}
            outages = {n for pattern in patterns for n in numbers_matching(pattern, text, first)}
            all_count = self.stop - first <= _ALL_WEIGHED or self._failed_for_warnings_at
            troubled = range(first, stop) if all_count else numbers_matching(TROUBLE, text, first)
            self._hinted[block] = outages, {*outages, *troubled}
        return self._hinted[block]

    def _line(self, number: int) -> Line | None:
        if number not in self._lines:
            self._lines[number] = self._weigh(number)
        return self._lines[number]

    def _is_under_heading(self, number: int) -> bool:
        above = self._scan.tail[max(0, number - self.start - 2) : number - self.start]
        nearest = next(filter(None, reversed(above)), b"")
        return nearest.endswith(_HEADING_ENDS) and Trait.HEADING in signs_of(nearest).traits

    def _weigh(self, number: int) -> Line | None:
        raw = self._scan.tail[number - self.start]
        if not raw:
            return None
        text, match = shorten(raw), self._candidates.get(number)
        maybe_outages, worth_weighing = self._hints(number)
        if not match and number not in worth_weighing:
            return Line(number, text, 0.0, Trait.NONE, None, outage=False, is_work=True)
        signs = signs_of(raw)
        score, traits = signs.score, signs.traits
        outage = number in maybe_outages and self._matchers.looks_flaky(text)
        if match and match.kind is not Kind.SYMPTOM:
            # A repository's flaky rule may name a generic line, so let that be the one.
            score = SUBSTANTIAL - 0.1 if outage else _WRAPPER + _PER_RANK * match.rank
            traits = Trait.ASIDE | (traits & Trait.TESTS_FAILED)
            return Line(number, text, score, traits, match, outage=False, is_work=False)
        if match:
            score = _SYMPTOM + _PER_RANK * match.rank
        elif outage:
            score = max(score, _OUTAGE)
        elif Trait.ASIDE not in traits and self._is_under_heading(number):
            score = max(score, _UNDER_HEADING)
        elif Trait.WARNING in traits and number < self._failed_for_warnings_at:
            score, traits = max(score, STRONG), traits | Trait.LASTING
        elif number == self._parting_words:
            score = max(score, PLAUSIBLE)
        if Trait.ROOT in traits:
            score += _ROOT
        unclean = self._scan.raw_tail[number - self.start]
        if has_red(unclean):
            score += _RED
        if is_marked(unclean):
            score = score + 1 if Trait.ASIDE in traits else max(score, 2.0) + _MARKED
        elif number > self._given_up_at and score > SUBSTANTIAL:
            score = max(SUBSTANTIAL, score + _CLEAN_UP)
        if self.in_baseline(number):
            score += _IN_BASELINE
        is_work = not (outage or match or Trait.ASIDE in traits)
        return Line(number, text, score, traits, match, outage, is_work)


def likeliest(lines: Iterable[Line]) -> Line | None:
    """The line with the best signs, allowing for how much the step printed after it."""
    best, best_score, best_distance, distance = None, float("-inf"), 0, 0
    for line in reversed([*lines]):
        if best and line.score < SUBSTANTIAL <= best.score:
            distance += line.is_work
            continue
        # Test runners and linters go on after a failure, which other tools seldom do.
        lasting = line.substantial and Trait.LASTING in line.traits
        decay = _PER_DOUBLED_DISTANCE_IF_LASTING if lasting else _PER_DOUBLED_DISTANCE
        score = line.score - decay * log2(1 + distance / 4)
        # Of several like complaints in a row, the first is the likeliest cause.
        allowance = _EARLIER_IN_A_ROW if line.substantial and distance == best_distance else 0
        if (line.substantial, score + allowance) >= (bool(best and best.substantial), best_score):
            best_score = score if not best or not best.substantial else max(score, best_score)
            best, best_distance = line, distance
        distance += line.is_work and not line.substantial
    return best
