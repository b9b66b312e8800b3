"""What a line's wording says about it, whichever tool wrote it.

A line scores its strongest claim, plus every modifier that fits.
"""

from dataclasses import dataclass
from enum import Flag, auto
from functools import cache
from typing import Any

import re2

SUBSTANTIAL = 3.0
"""From this score a line says what went wrong, and not merely that something did."""
STRONG = 6.0

_WIDTH = 600


class Trait(Flag):
    NONE = 0
    ASIDE = auto()
    """It comments on a failure, and is no sign that the step went on to other work."""
    FRAME = auto()
    """A stack frame or decoration, which does not count as distance either."""
    CONSEQUENCE = auto()
    """What tools say after an outage: that they could not get something."""
    LASTING = auto()
    """It points at a test or at source code, so no outage explains it."""


@dataclass(frozen=True, slots=True)
class Signs:
    score: float
    traits: Trait


_NO, _ASIDE, _LASTING = Trait.NONE, Trait.ASIDE, Trait.LASTING
_FRAME = Trait.FRAME | Trait.ASIDE

# What loggers put before a message: times, levels and names in brackets.
_LEAD = r"^\W{0,4}(?:(?:\[[^\]]*\]|\d[\d:.,/TZ+-]{5,}|[\w./-]+(?:\[\d+\])?:)\s*){0,3}"
_PLACE = r"\S*[\w)\]]\.[A-Za-z]\w*(?::\d+|\(\d+[,:)]|:\[\d+|\"?,? (?:on )?line \d+)"
_WORD = r"(?:^|[\s(\[<'\"`*:=])"
_END = r"(?:$|[\s)\]>'\"`*:!,;]|\.(?:\s|$))"

_CLAIMS = (
    # A test's verdict, as frameworks in many languages print it.
    (7.0, _LASTING, r"^\s*(?:not ok\b|#\s+Failed test|[✗✘✖✕×⨯❌]\s*\S|\[-\] \S|\[?FAIL(?:ED)?\]? +\S)"),
    (7.0, _LASTING, r"^\W*(?:FAIL(?:ED|URE)?|Fail(?:ed|ure))(?::|\]| in | \[| -)\s*\S|\[ *FAIL\w* *\]"),
    (7.0, _LASTING, r"\*\*\* ?(?:FAILED|Failed)|(?i:\btest (?:case )?\S.* failed)|Test Failed|Error During Test"),
    (6.0, _LASTING, r"\S(?: |\.{3})(?:FAILED|FAIL|Failed|ERROR)!?(?: \(.*\)| \[.*\])?$"),
    (6.0, _LASTING, r"^\W*\d+[.)] (?:Failure|Error|test |[\w\\]+::\w)|^\W*(?:Failure|Error) \(.*\)"),
    (4.0, _NO, r"^\s*\d+\) \S"),
    # A place in a source file, and what is wrong there.
    (7.5, _LASTING, rf"{_PLACE}\S*\s+(?:- )?(?i:(?:fatal |syntax |parse )?(?:error|fatal|failure))\b"),
    (7.0, _LASTING, rf"(?i:\b(?:error|fatal)\b).* (?:in|at) {_PLACE}|^\W*(?i:e|error)\W+{_PLACE}"),
    (5.5, _LASTING, rf"^\W*{_PLACE}\S*\s+\S+ \S|^\s*\d+:\d+:?\s+(?i:error)\s|^\s*\d+ \| ERROR"),
    # A message that calls itself an error.
    (6.5, _NO, rf"{_LEAD}(?i:(?:\w+ )?(?:error|fatal|panic|critical))(?:\[\w+\]| [A-Z]*\d+)?\s?[:!\]]+\s*\S"),
    (6.0, _NO, rf"{_LEAD}(?:ERROR|FATAL|ERR!?|SEVERE|error|Error in|E:|!) +\S+ \S|level=(?:error|fatal)"),
    (6.5, _NO, r"\w(?:Error|Exception|Failure|Fault)\b(?: \[\w+\])?[:)\]] +\S|\(\w[\w:]*(?:Error|Exception)\)$"),
    (5.5, _NO, r"^\W*(?:[\w$]+(?:\.|::|\\))+\w*(?:Error|Exception)\b|(?i:(?:uncaught|unhandled) \w+)|Exception in "),
    (6.5, _NO, r"(?i)segmentation fault|core dumped|out of memory|stack overflow|\bpanicked\b|\bSIG(?:SEGV|ABRT|BUS|ILL)\b"),
    (5.5, _LASTING, r"(?i)\bexpected\b.*\b(?:but|got|actual|received|found|to (?:be|eq|have|match))|\bassert(?:ion)?\b.*\bfail|\bgot\b.*\bwant|^\s*(?:expected|actual|but got)\s*:"),
    (3.5, _NO, rf"(?i){_WORD}(?:errors?|fail(?:ed|s|ures?|ing)?|fatal|exception|abort(?:ed|ing)?|crash(?:ed)?|problems?|issues? found|found \d+ issues?){_END}"),
    (3.5, _LASTING, r"^diff (?:--git|-\w+) |^Diff in |^\s*\S+ +\| +\d+ [+-]+$|^\s*modified: +\S|^ ?M \S+$|^Files .* differ$|(?i:^\W*would \w+ \S)"),
    (2.0, _NO, r"(?i)\bwarn(?:ing)?\b"),
)  # fmt: skip

_COMPLAINT = (
    r"(?i)\b(?:not found|no such|denied|refused|forbidden|unauthori[sz]ed|timed out|can(?:no|')t"
    r"|could(?: not|n't)|unable to|failed to|(?:does|did|do|is|are|was|were|has|have)(?: not|n't)"
    r"|not (?:a |an |be |in |been )?(?:valid|defined|supported|allowed|permitted|available|installed"
    r"|recognized|accessible|formatted|set|match|met|up.to.date|possible)|must (?:be|have|not|\w+ a)"
    r"|no \w+(?: \w+){0,3} (?:found|available|specified|provided|matching)|already exists|out.of.(?:date|sync|bounds|range)"
    r"|exceed(?:s|ed)|too (?:many|long|large|low|old|few)|(?:less|lower) than|is required|requires)\b"
    rf"|{_WORD}(?:undefined|undeclared|unresolved|unknown|unexpected(?:ly)?|unsupported|unrecogni[sz]ed|unused"
    r"|unhealthy|unmet|uncommitted|invalid|illegal|incorrect|incompatible|insufficient|missing|wrong|broken|bad|malformed"
    rf"|mismatch(?:ed)?|conflicts?|violations?|vulnerable|duplicate|rejected|corrupt(?:ed)?|differs?|outdated){_END}"
)  # fmt: skip
_COMPLAINT_ALONE, _COMPLAINT_BESIDE_CLAIM = 4.5, 0.7

_MODIFIERS = (
    # Tests that pass, and counts of nothing, use the words of failure too.
    (-9.0, _NO, r"^\W*(?:[✓✔√✅]|(?:ok|OK|PASS(?:ED)?|SKIP(?:PED)?|XFAIL|RUN)\b)|(?:\.\.\.| )(?:ok|OK|PASSED|Passed|SKIPPED|Skipped|skipped|ignored|SUCCESS|yes|no)(?: +[(\[].*[)\]])?$| passed \("),
    (-5.0, _NO, r"(?i)\b(?:0|no|without) (?:errors?|fail(?:ed|ures?)|issues|problems)\b|\b(?:errors?|fail(?:ed|ures?))\s?[:=] *0\b"),
    (-3.0, _NO, r"(?i)\b(?:ignor(?:ed|ing)|skipping|falling back|retry(?:ing)?|deprecat\w+|non-fatal|continuing|optional|expected (?:error|fail\w*))\b"),
    (-2.5, _NO, rf"{_LEAD}(?i:warn(?:ing)?|W)\b|(?i:[\s:]warning(?: \w+)?:)|\wWarning: |\bWARN(?:ING)?\b"),
    (-2.0, _NO, r"\b(?:DEBUG|TRACE|INFO|NOTICE)\b|(?i:level=(?:info|debug)|^\W*(?:debug|info|notice)\W)"),
    # Commands, source code and data.
    (-5.0, _NO, r"^(?:\++|\$|>) [\w./\['-]+(?: |=|$)|^(?:##)?\[(?:command|debug|group)\]| -W(?:no-)?error\b|^(?:Step \d+/\d+ :|#\d+ \[)"),
    (-3.0, _NO, r"^\s*(?:>? ?\d+ *[|│:] |(?:raise|throw|return|if|def|import|from|var|let|const|echo|try|catch|except)\b[ (:])|[{;]$|^\s*\"[\w-]+\": |^[+-](?:\s\s|\t|\w)"),
    (-2.5, _NO, r"(?i)^\W*(?:download|compil|install|build|fetch|check|runn|creat|copy|remov|generat|unpack|extract|collect|resolv|start|load|us|clon|link|sett|upload|test|process|prepar|read|writ|updat|look|clean)(?:ing|ed)\b|^\W*(?:done|finished|success\w*)\b|^(?:Get|Hit|Ign):\d|^\[ *\d+(?:%|/\d+)\]|\d%|\.\.\.$"),
    (-1.0, _NO, r"^.{400}"),
    # Stack frames and decoration.
    (-6.0, _FRAME, r"^\W*(?:at \S+.*(?:\)|:\d+)$|at \S+$|from \S+:\d+|File \".*\", line \d|#\d+ +(?:0x|/|\[|\{)|\d+: +(?:0x|[\w<]+::)|\.\.\. \d+ more|Traceback \(most|(?i:(?:stack ?|back)trace:?$))|^\s*(?:# )?\S+:\d+(?::in [`'].*'| \+0x\w+|:\d+)?$"),
    (-9.0, _FRAME, r"^[^\pL\pN]*$|^##\[end|^travis_(?:fold|time):|^section_(?:start|end):|^\[Pipeline\]"),
    # Advice, and remarks that something above failed.
    (-3.5, _ASIDE, r"(?i)^\W*(?:hint|help|note|tip|see|try|please|make sure|consider|to (?:see|learn|fix|get|view|resolve)|for (?:more|further)|if (?:you|this)|you (?:can|may|might)|(?:re-?)?run (?:with|again|[`'\"])|more (?:info|details)|learn more)\b|for (?:more )?(?:details|information|help)|\blog (?:of this run|file)\b|(?:see|check) (?:the )?(?:logs?|output|above)|(?:report|logs?) (?:is |are |can be )?(?:at|found|written|available)"),
    (-4.5, _ASIDE, r"(?i)\bexit(?:ed|ing)?(?: with)?(?: (?:a )?(?:non-?zero|error|exit|return))*[ -]?(?:code|status|value)?[:= (]+-?\d|non-?zero (?:exit|code|status|return)|(?:return|error) ?code[:= ]+\d{1,3}\W*$|\b(?:errors?|failures?) (?:above|occurred\W*$)|\b(?:previous|above) errors?|^\W*(?:\w+\W+){0,2}(?:build|command|compilation|job|task|step|script|process|tests?|run|checks?|execution)(?: has| have)? (?:failed|failure|aborted|halted|terminated|stopped|completed unsuccessfully)(?:\W*$| (?:in|after) \d| with (?:errors|an exception))|^\W*(?:error|fail(?:ed|ures?)?|abort(?:ed|ing)|exiting)\W*$"),
    (-2.5, _ASIDE, r"(?i)\b\d+ (?:\w+ )?(?:passed|passing|tests?|examples?|specs?|assertions)\b.*\b(?:fail|error)|\b(?:fail\w*|errors?)\W+\d+\W+(?:pass|skip|error|warn|total)|^\W*(?:\w+\W+){0,2}\d+ (?:\w+ )?(?:fail(?:ed|ures?|ing)|errors?|problems?)\b"),
    (0.0, _ASIDE, r"(?i)^\W*(?:(?:total|elapsed|real|user|sys|took|duration|time|finished (?:at|in)|done in)\b.{0,12}\d|elapsed:)"),
    (0.0, Trait.CONSEQUENCE, r"(?i)\b(?:(?:failed|unable) to|could(?: not|n't)|cannot|error (?:while )?) ?(?:download|fetch|get|retriev|pull|clon|connect|resolv|install|transfer|upload|reach|update|lock)|\b(?:download|fetch|pull|clone|installation|upload|request) (?:has )?failed|\bnot installed\b|giving up|\bretr(?:y|ies|ying)\b"),
    (0.0, _LASTING, r"(?i)\b40[134]\b|denied|unauthori[sz]ed|forbidden|checksum|certificate|conflict"),
)  # fmt: skip

_SIGNS = (*_CLAIMS, (0.0, _NO, _COMPLAINT), *_MODIFIERS)


def signs_of(line: str) -> Signs:
    claim, change, complains, traits = 0.0, 0.0, False, Trait.NONE
    for index in _patterns().Match(line[:_WIDTH].encode()) or ():
        weight, trait, _ = _SIGNS[index]
        traits |= trait
        if index < len(_CLAIMS):
            claim = max(claim, weight)
        elif index == len(_CLAIMS):
            complains = True
        else:
            change += weight
    if complains:
        claim = max(claim + _COMPLAINT_BESIDE_CLAIM, _COMPLAINT_ALONE)
    return Signs(claim + change, traits)


@cache
def _patterns() -> Any:
    options = re2.Options()
    options.max_mem = 32 * 1024 * 1024
    patterns = re2.Set.SearchSet(options)
    for _, _, pattern in _SIGNS:
        patterns.Add(pattern)
    patterns.Compile()
    return patterns
