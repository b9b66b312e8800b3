"""The end of a failed step, where lines that no rule knows are weighed by their signs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from math import log2

from bot.diagnose.matchers import Matchers
from bot.diagnose.sightings import Sighting, StepReading
from bot.diagnose.signs import STRONG, SUBSTANTIAL, Trait, signs_of
from bot.diagnose.text import shorten
from bot.rulebook.failure_rule import Kind

LAST_LINES = 20

_SYMPTOM, _OUTAGE, _WRAPPER, _PER_RANK = STRONG + 1.5, STRONG + 1.0, -0.5, 0.3
_MARKED, _IN_BASELINE = 4.0, -6.0
_PER_DOUBLED_DISTANCE = 0.5
_EXCERPT_BEFORE, _OWN_LINES = 6, 6


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str
    score: float
    traits: Trait
    sighting: Sighting | None
    """A symptom or a wrapper."""
    outage: bool
    """A flaky rule names it."""

    @property
    def substantial(self) -> bool:
        return self.score >= SUBSTANTIAL

    @property
    def is_symptom(self) -> bool:
        return bool(self.sighting and self.sighting.kind is Kind.SYMPTOM)

    @property
    def is_work(self) -> bool:
        """It shows the step doing something else than reporting a failure."""
        return not (self.outage or self.sighting or Trait.ASIDE in self.traits)


class Tail:
    def __init__(self, reading: StepReading, matchers: Matchers, in_baseline: set[int]) -> None:
        self._reading, self._matchers, self._in_baseline = reading, matchers, in_baseline
        self.start = reading.tail_start
        self.stop = self.start + len(reading.tail)
        self._lines: dict[int, Line | None] = {}
        self._candidates: dict[int, Sighting] = {}
        for sighting in reading.sightings:
            if sighting.kind in (Kind.SYMPTOM, Kind.WRAPPER, Kind.COUNT):
                self._candidates[sighting.line] = sighting
            else:
                self._lines[sighting.line] = None
            # A wrapper's further lines may well hold the cause.
            if sighting.last_line >= self.start and sighting.kind is not Kind.WRAPPER:
                own = range(sighting.line + 1, sighting.last_line + 1)
                self._lines.update(dict.fromkeys(own))
                if sighting.kind in (Kind.TEST, Kind.ERROR):
                    self._lines.update(dict.fromkeys(sighting.context_lines))

    def between(self, after: int, before: int | None = None) -> Iterator[Line]:
        """The lines that are neither blank nor accounted for by a rule."""
        for number in range(max(after + 1, self.start), min(before or self.stop, self.stop)):
            if number not in self._lines:
                self._lines[number] = self._weigh(number)
            if line := self._lines[number]:
                yield line

    def work_between(self, after: int, before: int | None, limit: int) -> bool:
        """Whether more than `limit` lines of other work lie between two lines."""
        unseen = max(0, min(before or self.start, self.start) - after - 1)
        if (before or self.stop) - after - 1 <= limit:
            return False
        work = (line for line in self.between(after, before) if line.is_work)
        return unseen > limit or any(islice(work, limit - unseen, None))

    def in_baseline(self, number: int) -> bool:
        return number - self.start in self._in_baseline

    def guess(self, line: Line) -> Sighting:
        if line.sighting:
            return line.sighting
        last = line.number
        while last - line.number < _OWN_LINES and self._continues(last + 1, line):
            last += 1
        return Sighting(
            rule=None,
            kind=Kind.ERROR,
            line=line.number,
            last_line=last,
            text=line.text,
            detail=self._text(line.number + 1, last + 1),
            excerpt=self._text(line.number - _EXCERPT_BEFORE, max(last + 1, line.number + 4)),
        )

    def last_lines(self, after: int = 0) -> list[str]:
        lines = reversed(self._reading.tail[max(0, after + 1 - self.start) :])
        shown = (shorten(line) for line in lines if line and not line.startswith(_RUNNER_NOISE))
        return [*islice(shown, LAST_LINES)][::-1]

    def _continues(self, number: int, line: Line) -> bool:
        text = self._text(number, number + 1)
        return bool(text) and _indent(text) > _indent(line.text)

    def _text(self, start: int, stop: int) -> str:
        lines = self._reading.tail[max(0, start - self.start) : stop - self.start]
        return shorten(b"\n".join(line for line in lines if not line.startswith(_RUNNER_NOISE)))

    def _weigh(self, number: int) -> Line | None:
        raw = self._reading.tail[number - self.start]
        if not raw:
            return None
        text, sighting = shorten(raw), self._candidates.get(number)
        signs = signs_of(text)
        score, traits = signs.score, signs.traits
        outage = self._matchers.looks_flaky(text)
        if sighting and sighting.kind is not Kind.SYMPTOM:
            # A repository's flaky rule may name a generic line, so let that be the one.
            score = SUBSTANTIAL - 0.1 if outage else _WRAPPER + _PER_RANK * sighting.rank
            return Line(number, text, score, Trait.ASIDE, sighting, outage=False)
        if sighting:
            score = _SYMPTOM + _PER_RANK * sighting.rank
        elif outage:
            score = max(score, _OUTAGE)
        if number in self._reading.marked:
            score = score + 1 if Trait.ASIDE in traits else max(score, 2.0) + _MARKED
        if self.in_baseline(number):
            score += _IN_BASELINE
        return Line(number, text, score, traits, sighting, outage)


_RUNNER_NOISE = (b"##[endgroup]", b"travis_time:", b"travis_fold:", b"section_")


def likeliest(lines: Iterable[Line]) -> Line | None:
    """The line with the best signs, allowing for how much the step printed after it."""
    best, best_score, distance = None, float("-inf"), 0
    for line in reversed([*lines]):
        score = line.score - _PER_DOUBLED_DISTANCE * log2(1 + distance / 4)
        if (line.substantial, score) >= (bool(best and best.substantial), best_score):
            best, best_score = line, score
        # Of several like complaints in a row, the first is the likeliest cause.
        distance += line.is_work and not line.substantial
    return best


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())
