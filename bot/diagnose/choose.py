"""Decides which of a step's lines are its failures.

Two mistakes pull against each other. A cause that is left out can hide behind one that is
excused. A wrapper that is listed stops an outage from ever being excused.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from bot.diagnose.candidate import Candidate
from bot.diagnose.guesses import echoes, guess, most_telling, reason_above
from bot.diagnose.heuristics import PLAUSIBLE, STRONG, Trait
from bot.diagnose.message.wording import is_aftermath
from bot.diagnose.outages import Outages, lost_machine
from bot.diagnose.ranking import NEARBY, Ranking
from bot.diagnose.rule_matches import RuleMatch
from bot.diagnose.steps import End
from bot.diagnose.tail import Line, Tail, likeliest
from bot.rulebook.failure_rule import Kind

_TEST_REPORT = 60
"""Lines after a test's last mention that are taken for its report, if nothing closes it."""
_LAST_WORDS = 3
"""Lines of work after an error that are allowed where the runner marked no step as failed."""
_ABORTED = re.compile(r"Aborted|Abort trap")
_ERROR_LABEL = re.compile(r"(?:[\w-]+ (?:ERR!|error) )+")
"""What some tools put before every line of one report."""
_PROCESS_FAILED = re.compile(r"(?:Error: )?The process '(.+)' failed with exit code.*")


@dataclass(slots=True)
class Chooser:
    matches: Sequence[RuleMatch]
    tail: Tail
    outages: Outages
    ranking: Ranking

    def failures(self, tests: list[Candidate], end: End) -> list[Candidate]:
        found = sorted([*tests, *self._errors()], key=lambda candidate: candidate.last_line)
        if end in (End.CANCELLED, End.TIMED_OUT, End.PASSED):
            return self._without_guessing(found, end)
        self._set_aside_clean_up()
        found = found or self._first_guess()
        if not found:
            return self._lone_line(end)
        found = self._without_consequences(self._with_earlier_cause(found))
        if self.outages.include(found[-1]):
            found += self._after_outage(found)
        elif found[-1].lead.rule:
            found += self._after_cause(found)
        found = self._without_consequences(found)
        if all(self.outages.include(candidate) for candidate in found):
            hidden = self._before_outage(found) or self._tests_beside_outage(found)
            found = sorted([*hidden, *found], key=lambda candidate: candidate.last_line)
        self.ranking.mark_recovered(found)
        if not tests:
            found += self._unknown_tests(found)
        return self.ranking.in_order(found)

    def _of_kind(self, *kinds: Kind) -> list[RuleMatch]:
        return [match for match in self.matches if match.kind in kinds]

    def _set_aside_clean_up(self) -> None:
        """An action echoes each command, and ends by naming the program that failed it. Any that it
        ran after that one only tidied up."""
        wrappers = reversed(self._of_kind(Kind.WRAPPER))
        end = next((match for match in wrappers if _PROCESS_FAILED.match(match.text)), None)
        if not end or not self.tail.is_marked(end.line):
            return
        echo = _PROCESS_FAILED.sub(r"[command]\1 ", end.text).encode()
        lines, tidying = self.tail.lines, end.line
        for number in reversed([n for n in lines.matching(r"^\[command\]") if n < end.line]):
            if lines[number].startswith(echo):
                self.tail.set_aside(tidying, end.line - 1)
                return
            tidying = number

    def _errors(self) -> list[Candidate]:
        """Every error, and each follow-on line that has no cause before it."""
        errors: list[RuleMatch] = []
        last_lines: dict[str | None, int] = {}
        for match in self._of_kind(Kind.TEST, Kind.ERROR, Kind.FOLLOW_ON):
            assert match.rule
            if match.kind is Kind.ERROR:
                errors.append(match)
            elif match.kind is Kind.FOLLOW_ON:
                lines = [last_lines.get(id, 0) for id in match.rule.follows or (None,)]
                if not any(lines) or self.tail.work_between(max(lines), match.line, NEARBY):
                    errors.append(self._unrecognised_cause(match) or match)
            last_lines[match.rule.id] = last_lines[None] = match.last_line
        return [Candidate([error]) for error in {error.line: error for error in errors}.values()]

    def _unrecognised_cause(self, follow_on: RuleMatch) -> RuleMatch | None:
        """An outage or a symptom right above it."""
        follows = follow_on.rule.follows if follow_on.rule else ()
        for line in reversed([*self.tail.between(follow_on.line - NEARBY, follow_on.line)]):
            rule = line.match.rule if line.match and line.is_symptom else None
            if line.outage or (rule and (not follows or rule.id in follows)):
                return self.tail.guess(line)
            if line.is_work and Trait.CONSEQUENCE not in line.traits:
                break
        return None

    def _without_guessing(self, found: list[Candidate], end: End) -> list[Candidate]:
        """Where a step was stopped or passed, its last words are no sign of why."""
        self.ranking.mark_recovered(found)
        if end is End.PASSED:
            counted = bool(self._of_kind(Kind.COUNT))
            found = [
                candidate
                for candidate in found
                if (counted and candidate.lead.kind is Kind.TEST)
                or not self.tail.work_between(candidate.last_line, None, _LAST_WORDS)
            ]
        elif end is End.TIMED_OUT or not any(candidate.ended_step for candidate in found):
            last_lines = self.tail.last_lines()
            found += (
                Candidate([line], generic=True, signed_with=last_lines, stopped=True)
                for line in self._of_kind(Kind.WRAPPER)[-1:]
            )
        return self.ranking.in_order(found)

    def _first_guess(self) -> list[Candidate]:
        lines = [*self.tail.between(0)]
        best = likeliest(lines)
        knock_on = self._of_kind(Kind.KNOCK_ON)[-1:]
        if knock_on and not (best and best.score >= STRONG and best.is_work):
            return [Candidate(knock_on)]
        if not best or not best.substantial:
            return []
        best = most_telling(self.tail, best)
        found = [guess(self.tail, best, lines)]
        if best.is_symptom:
            for line in reversed([*self.tail.between(0, best.number)]):
                if line.is_symptom and line.substantial:
                    if self.tail.work_between(line.number, found[0].first_line, NEARBY):
                        break
                    if not echoes(line, found):
                        found.insert(0, guess(self.tail, line, lines))
        return found

    def _with_earlier_cause(self, found: list[Candidate]) -> list[Candidate]:
        """A program says why before it aborts, and a closed pipe follows from some other fault."""
        first, lead = found[0], found[0].lead
        if lead.kind is Kind.TEST:
            return found
        above = (line for line in self.tail.upwards_from(lead.line) if line.outage or line.is_work)
        if (nearest := next(above, None)) and nearest.outage:
            outage = guess(self.tail, nearest, ())
            if outage.last_line < lead.line and self.outages.covers([outage], first):
                return [outage, *found]
        if _is_abort(lead):
            reason = reason_above(self.tail, lead.line, _LAST_WORDS, PLAUSIBLE)
        elif is_aftermath(lead.text):
            first.vague = True
            reason = reason_above(self.tail, lead.line, NEARBY, STRONG)
        else:
            return found
        if not reason:
            return found
        first.vague = True
        return [guess(self.tail, reason, ()), *found]

    def _without_consequences(self, found: list[Candidate]) -> list[Candidate]:
        """What is said straight after an outage, or after the machine was lost, is part of it."""
        kept = found[:1]
        for above, candidate in pairwise(found):
            lead = candidate.lead
            may_merge = _is_abort(lead) or self.outages.include(kept[-1])
            adjacent = may_merge and not self.tail.work_between(above.last_line, lead.line, 0)
            if self._follows_from(kept, candidate, adjacent=adjacent):
                self.tail.set_aside(lead.line, lead.last_line)
            elif self.outages.restates(candidate, kept[-1]):
                first = kept[-1].first_line
                has_heading = self.tail.lines[first - 1].endswith(b":")
                self.tail.set_aside(first - has_heading, kept[-1].last_line)
                kept[-1] = candidate
            elif adjacent and self.outages.names_the_host_of(candidate, kept[-1]):
                kept[-1] = candidate
            else:
                kept.append(candidate)
        if lost_machine(kept[-1]):
            self.tail.set_aside(kept[-1].last_line + 1, self.tail.stop)
        return kept

    def _follows_from(self, found: list[Candidate], later: Candidate, *, adjacent: bool) -> bool:
        lead = later.lead
        if lead.kind is Kind.TEST or ("line" in lead.groups and not self.outages.include(later)):
            return False
        if lost_machine(found[-1]):
            return True
        if not lead.rule and not self.outages.include(later):
            return False  # A guess stands for the lines around it too.
        said_why = found[-1].lead.rule is not None and _is_abort(lead)
        return adjacent and (said_why or self.outages.covers(found, later))

    def _lone_line(self, end: End) -> list[Candidate]:
        lines = [*self.tail.between(0)]
        # With no mark from a runner and no wrapper, nothing says that this log is of a failure.
        if end is End.UNKNOWN and not self._of_kind(Kind.WRAPPER, Kind.COUNT):
            return []
        best = likeliest(lines)
        return [guess(self.tail, best, lines)] if best else []

    def _after_outage(self, found: list[Candidate]) -> list[Candidate]:
        """An outage excuses a job, so any line after it that is not about it is a suspect."""
        more: list[Candidate] = []
        work: list[Line] = []
        floor = found[-1].last_line
        for line in self.tail.between(floor):
            if line.number <= floor or self.tail.in_baseline(line.number):
                continue
            if line.outage or (line.is_symptom and not self._is_about_outage(line, found)):
                more.append(guess(self.tail, line, ()))
                floor, work = more[-1].last_line, [o for o in work if o.substantial]
            elif self.outages.blames_another_command(line.text, found[-1]) or (
                (line.is_work or line.is_error_with_advice)
                and (work or not self._is_about_outage(line, found))
            ):
                work.append(line)
        if best := likeliest(work):
            more.append(guess(self.tail, best, work, found[-1].last_line))
        return sorted(more, key=lambda candidate: candidate.last_line)

    def _after_cause(self, found: list[Candidate]) -> list[Candidate]:
        """A failure of a tool that ran later in the same step."""
        last = found[-1]
        floor = last.last_line
        closing = [s for s in self.ranking.closing_lines if s.line > floor]
        if last.lead.kind is Kind.TEST:
            counts = [s for s in closing if s.kind is Kind.COUNT] or closing
            floor = counts[0].last_line if counts else floor + _TEST_REPORT
        lines = [
            line
            for line in self.tail.between(floor)
            if not (line.substantial and echoes(line, found))
        ]
        went_on = last.lead.kind is not Kind.TEST and self.ranking.went_on(last, None)
        symptoms = [line for line in lines if line.is_symptom and line.substantial]
        best = likeliest(line for line in lines if line.is_work or line.outage)
        if symptoms:
            return [guess(self.tail, line, lines) for line in symptoms]
        if best and (best.score >= STRONG or (went_on and (best.substantial or not closing))):
            return [guess(self.tail, best, lines, floor)]
        return []

    def _before_outage(self, found: list[Candidate]) -> list[Candidate]:
        """A failure that no rule knows, after which the step's clean-up met an outage."""
        starts = [candidate.first_line for candidate in found]
        suspects = [
            line
            for line in self.tail.between(0, starts[-1])
            if line.score >= PLAUSIBLE and not line.outage
            if self._stands_apart(line, starts[bisect_left(starts, line.number)])
            if not self._is_about_outage(line, found)
            if not self.tail.is_in_finished_stage(line.number)
        ]
        best = likeliest(suspects)
        return [replace(guess(self.tail, best, suspects), weak=True, sure=False)] if best else []

    def _stands_apart(self, line: Line, outage: int) -> bool:
        """Whether it is a failure of its own, and not noise or the start of the outage's report."""
        number, work_between = line.number, self.tail.work_between
        closing = [m.line for m in self.ranking.closing_lines if number < m.line < outage]
        if line.score >= STRONG:
            is_whole = line.match or closing or line.traits & (Trait.LASTING | Trait.OWN)
            return bool(is_whole) or work_between(number, outage, 0)
        # Commands that pass are full of such complaints, so it takes a second sign.
        gave_up = bool(closing) and not work_between(number, closing[0], NEARBY)
        is_recent = not work_between(number, outage, NEARBY)
        return gave_up or (is_recent and Trait.LASTING in line.traits)

    def _tests_beside_outage(self, found: list[Candidate]) -> list[Candidate]:
        """Word that tests failed, where none was found. Only a repository's rule excuses a test."""
        rules = (rule for f in found for rule in self.outages.rules_for(f))
        if not all(rule.builtin for rule in rules):
            return []
        totals = [
            line
            for line in self.tail.between(0)
            if Trait.TESTS_FAILED in line.traits and not self.tail.in_baseline(line.number)
        ]
        return [guess(self.tail, line, ()) for line in totals[-1:] if not line.outage]

    def _unknown_tests(self, found: list[Candidate]) -> list[Candidate]:
        """Tests of a framework that no rule knows must not hide behind an error beside them."""
        covered = {
            text for candidate in found for text in (candidate.lead.text, *candidate.signed_with)
        }
        lines = [
            line
            for line in self.tail.verdicts()
            if line.is_work and line.text not in covered and not self._is_about_outage(line, found)
        ]
        if not (best := likeliest(lines)):
            return []
        return [Candidate([self.tail.guess(best)], signed_with=sorted(line.text for line in lines))]

    def _is_about_outage(self, line: Line, found: Sequence[Candidate]) -> bool:
        if echoes(line, found):
            return True
        label = _ERROR_LABEL.match(line.text)
        if label and not line.substantial and found[-1].lead.text.startswith(label[0]):
            return True
        complains = line.substantial or Trait.CONSEQUENCE in line.traits
        return complains and self.outages.explain(line.text, found)


def _is_abort(match: RuleMatch) -> bool:
    """The shell's word that a program gave up, as one does after it has said why."""
    return match.kind is Kind.SYMPTOM and bool(_ABORTED.search(match.text))
