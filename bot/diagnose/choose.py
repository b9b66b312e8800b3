"""Decides which of a step's lines are its failures, and in what order to list them.

Two mistakes pull against each other. A cause that is left out can hide behind one that is
excused. A wrapper that is listed stops an outage from ever being excused.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from bot.diagnose.finding import Finding
from bot.diagnose.matchers import Matchers
from bot.diagnose.sightings import CAUSES, Sighting
from bot.diagnose.signs import PLAUSIBLE, STRONG, Trait
from bot.diagnose.steps import End
from bot.diagnose.tail import Line, Tail, likeliest
from bot.rulebook.failure_rule import Kind

_NEARBY = 30
"""Lines of other work that may lie between two reports of the same trouble."""
_TEST_REPORT = 60
"""Lines after a test's last mention that are taken for its report, if nothing closes it."""
_EXIT_CODE_RANK = -5
"""Wrappers below this rank follow any failure at all."""
_ECHO_LENGTH = 15
_LAST_WORDS = 3
"""Lines of work after an error that are allowed where the runner marked no step as failed."""
_VAGUE_RANK = -6
"""Rules of this rank or lower fit many harmless lines."""


@dataclass(slots=True)
class Chooser:
    sightings: Sequence[Sighting]
    tail: Tail
    matchers: Matchers

    def failures(self, tests: list[Finding], end: End) -> list[Finding]:
        found = sorted([*tests, *self._errors()], key=lambda finding: finding.last_line)
        if end in (End.CANCELLED, End.TIMED_OUT, End.PASSED):
            return self._without_guessing(found, end)
        found = found or self._first_guess()
        if not found:
            return self._lone_line(end)
        if self.is_outage(found[-1]):
            found += self._after_outage(found)
        elif found[-1].lead.rule:
            found += self._after_cause(found)
        if all(self.is_outage(finding) for finding in found):
            hidden = self._before_outage(found) or self._tests_beside_outage(found)
            found = sorted([*hidden, *found], key=lambda finding: finding.last_line)
        self._mark_recovered(found)
        if not tests:
            found += self._unknown_tests(found)
        return sorted(found, key=self._order)

    def _of_kind(self, *kinds: Kind) -> list[Sighting]:
        return [sighting for sighting in self.sightings if sighting.kind in kinds]

    def is_outage(self, finding: Finding) -> bool:
        lead = finding.lead
        return lead.kind is not Kind.TEST and self.matchers.looks_flaky(lead.own_text)

    def _errors(self) -> list[Finding]:
        """Every error, and each follow-on line that has no cause before it."""
        errors: list[Sighting] = []
        last_lines: dict[str | None, int] = {}
        for sighting in self._of_kind(Kind.TEST, Kind.ERROR, Kind.FOLLOW_ON):
            assert sighting.rule
            if sighting.kind is Kind.ERROR:
                errors.append(sighting)
            elif sighting.kind is Kind.FOLLOW_ON:
                lines = [last_lines.get(id, 0) for id in sighting.rule.follows or (None,)]
                if not any(lines) or self.tail.work_between(max(lines), sighting.line, _NEARBY):
                    errors.append(self._unrecognised_cause(sighting) or sighting)
            last_lines[sighting.rule.id] = last_lines[None] = sighting.last_line
        return [Finding([error]) for error in {error.line: error for error in errors}.values()]

    def _unrecognised_cause(self, follow_on: Sighting) -> Sighting | None:
        """An outage or a symptom right above it."""
        follows = follow_on.rule.follows if follow_on.rule else ()
        for line in reversed([*self.tail.between(follow_on.line - _NEARBY, follow_on.line)]):
            rule = line.sighting.rule if line.sighting and line.is_symptom else None
            if line.outage or (rule and (not follows or rule.id in follows)):
                return self.tail.guess(line)
            if line.is_work and Trait.CONSEQUENCE not in line.traits:
                break
        return None

    def _without_guessing(self, found: list[Finding], end: End) -> list[Finding]:
        """Where a step was stopped or passed, its last words are no sign of why."""
        self._mark_recovered(found)
        if end is End.PASSED:
            counted = bool(self._of_kind(Kind.COUNT))
            found = [
                finding
                for finding in found
                if (counted and finding.lead.kind is Kind.TEST)
                or not self.tail.work_between(finding.last_line, None, _LAST_WORDS)
            ]
        elif end is End.TIMED_OUT or not any(finding.ended_step for finding in found):
            last_lines = self.tail.last_lines()
            found += (
                Finding([line], generic=True, signed_with=last_lines, stopped=True)
                for line in self._of_kind(Kind.WRAPPER)[-1:]
            )
        return sorted(found, key=self._order)

    def _first_guess(self) -> list[Finding]:
        lines = [*self.tail.between(0)]
        best = likeliest(lines)
        knock_on = self._of_kind(Kind.KNOCK_ON)[-1:]
        if knock_on and not (best and best.score >= STRONG and best.is_work):
            return [Finding(knock_on)]
        if not best or not best.substantial:
            return []
        found = [self._guess(best, lines)]
        if best.is_symptom:
            for line in reversed([*self.tail.between(0, best.number)]):
                if line.is_symptom and line.substantial:
                    if self.tail.work_between(line.number, found[0].first_line, _NEARBY):
                        break
                    if not _echoes(line, found):
                        found.insert(0, self._guess(line, lines))
        return found

    def _lone_line(self, end: End) -> list[Finding]:
        lines = [*self.tail.between(0)]
        # With no mark from a runner and no wrapper, nothing says that this log is of a failure.
        if end is End.UNKNOWN and not self._of_kind(Kind.WRAPPER, Kind.COUNT):
            return []
        best = likeliest(lines)
        return [self._guess(best, lines)] if best else []

    def _guess(self, line: Line, among: Sequence[Line], after: int = 0) -> Finding:
        finding = Finding([self.tail.guess(line)], generic=not line.substantial)
        finding.weak = line.score < PLAUSIBLE
        if not line.is_symptom and not line.outage:
            # A tool that nobody knows may have printed many failures, and this is only one.
            least = min(line.score - 1, STRONG)
            alike = (other.text for other in among if other.substantial and other.score >= least)
            finding.signed_with = [*sorted(alike), *self.tail.last_lines(after)]
        return finding

    def _after_outage(self, found: list[Finding]) -> list[Finding]:
        """An outage excuses a job, so any line after it that is not about it is a suspect."""
        more: list[Finding] = []
        work: list[Line] = []
        floor = found[-1].last_line
        for line in self.tail.between(floor):
            if line.number <= floor or self.tail.in_baseline(line.number):
                continue
            if line.outage or (line.is_symptom and not _echoes(line, found)):
                more.append(self._guess(line, ()))
                floor, work = more[-1].last_line, [o for o in work if o.substantial]
            elif (line.is_work or line.is_error_with_advice) and (
                work or not _is_about_outage(line, found)
            ):
                work.append(line)
        if best := likeliest(work):
            more.append(self._guess(best, work, found[-1].last_line))
        return sorted(more, key=lambda finding: finding.last_line)

    def _after_cause(self, found: list[Finding]) -> list[Finding]:
        """A failure of a tool that ran later in the same step."""
        last = found[-1]
        floor = last.last_line
        closing = [s for s in self._closing_lines() if s.line > floor]
        if last.lead.kind is Kind.TEST:
            counts = [s for s in closing if s.kind is Kind.COUNT] or closing
            floor = counts[0].last_line if counts else floor + _TEST_REPORT
        lines = [
            line
            for line in self.tail.between(floor)
            if not (line.substantial and _echoes(line, found))
        ]
        went_on = last.lead.kind is not Kind.TEST and self._went_on(last, None)
        symptoms = [line for line in lines if line.is_symptom and line.substantial]
        best = likeliest(line for line in lines if line.is_work or line.outage)
        if symptoms:
            return [self._guess(line, lines) for line in symptoms]
        if best and (best.score >= STRONG or (went_on and (best.substantial or not closing))):
            return [self._guess(best, lines, floor)]
        return []

    def _before_outage(self, found: list[Finding]) -> list[Finding]:
        """A failure that no rule knows, after which the step's clean-up met an outage."""
        starts = [finding.first_line for finding in found]
        suspects = []
        for line in self.tail.between(0, starts[-1]):
            if line.score < STRONG or line.outage or _is_about_outage(line, found):
                continue
            following = starts[bisect_left(starts, line.number)]
            leads_in = not self.tail.work_between(line.number, following, 0)
            if Trait.LASTING in line.traits or not leads_in:
                suspects.append(line)
        best = likeliest(suspects)
        return [self._guess(best, suspects)] if best else []

    def _tests_beside_outage(self, found: list[Finding]) -> list[Finding]:
        """Word that tests failed, where none was found. Only a repository's rule excuses a test."""
        rules = (rule for f in found for rule in self.matchers.naming(f.lead.own_text))
        if not all(rule.builtin for rule in rules):
            return []
        totals = [
            line
            for line in self.tail.between(0)
            if Trait.TESTS_FAILED in line.traits and not self.tail.in_baseline(line.number)
        ]
        return [self._guess(line, ()) for line in totals[-1:] if not line.outage]

    def _unknown_tests(self, found: list[Finding]) -> list[Finding]:
        """Tests of a framework that no rule knows must not hide behind an error beside them."""
        covered = {text for finding in found for text in (finding.lead.text, *finding.signed_with)}
        lines = [
            line
            for line in self.tail.verdicts()
            if line.is_work and line.text not in covered and not _is_about_outage(line, found)
        ]
        if not (best := likeliest(lines)):
            return []
        return [Finding([self.tail.guess(best)], signed_with=sorted(line.text for line in lines))]

    def _closing_lines(self) -> list[Sighting]:
        """Where a tool says that it has failed."""
        return [s for s in self._of_kind(Kind.WRAPPER, Kind.COUNT) if s.rank >= _EXIT_CODE_RANK]

    def _went_on(self, finding: Finding, before: int | None) -> bool:
        if not self.tail.work_between(finding.last_line, before, _NEARBY):
            return False
        closing = [sighting.line for sighting in self._closing_lines()]
        following = closing[bisect_right(closing, finding.last_line) :][:1]
        return not following or self.tail.work_between(finding.last_line, following[0], _NEARBY)

    def _mark_recovered(self, found: list[Finding]) -> None:
        """`found` is in the order of the log."""
        for later, finding in pairwise([None, *reversed(found)]):
            assert finding
            if finding.lead.kind is Kind.TEST or finding.signed_with:
                continue
            before = later.first_line if later else None
            if later and self.is_outage(finding) and not self.is_outage(later):
                went_on = later.generic or later.lead.kind is Kind.TEST
                went_on = went_on or self.tail.work_between(finding.last_line, before, 0)
            elif later and later.lead.rule is finding.lead.rule and not self.is_outage(finding):
                went_on = not later.ended_step
            else:
                went_on = self._went_on(finding, before) or bool(later and not later.ended_step)
            finding.ended_step = not went_on and not self.tail.in_baseline(finding.lead.line)

    def _order(self, finding: Finding) -> tuple[int, bool, bool, int, int]:
        lead = finding.lead
        return (
            self._standing(finding),
            lead.kind is not Kind.TEST,
            lead.rule is None or lead.kind is Kind.SYMPTOM,
            -lead.rank,
            finding.first_line,
        )

    def _standing(self, finding: Finding) -> int:
        """Lower for a finding that is likelier to be why the step failed."""
        lead, outage = finding.lead, self.is_outage(finding)
        decisive = finding.ended_step and not finding.weak and not finding.generic
        specific = lead.rule is not None and lead.rank > _VAGUE_RANK and not outage
        classes = (
            decisive and lead.rule is not None and lead.kind in CAUSES,
            finding.stopped,
            # Builds go on after an error in the source, and what fails at their end only wraps it.
            specific and lead.kind is Kind.ERROR and "line" in lead.groups,
            decisive,
            not finding.weak and lead.rank > _VAGUE_RANK and not outage,
            finding.weak and not finding.generic,
            not finding.generic,
            True,
        )
        return classes.index(True)


def _echoes(line: Line, found: Sequence[Finding]) -> bool:
    """Whether the line repeats a failure's message, as a wrapping tool does."""
    own = (line.sighting.groups.get("message", "") if line.sighting else "") or line.text.strip()
    if len(own) < _ECHO_LENGTH:
        return False
    for finding in found[-20:]:
        message = finding.group("message") or finding.lead.text.strip()
        if len(message) >= _ECHO_LENGTH and (message in line.text or own in message):
            return True
    return False


def _is_about_outage(line: Line, found: Sequence[Finding]) -> bool:
    consequence = Trait.CONSEQUENCE in line.traits and not line.traits & (Trait.LASTING | Trait.OWN)
    return consequence or _echoes(line, found)
