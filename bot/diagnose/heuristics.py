"""What a line's wording says about it, whichever tool wrote it.

A line scores its strongest claim, plus every modifier that fits.
"""

from dataclasses import dataclass
from enum import Flag, auto
from functools import cache, lru_cache

from bot.rulebook.prefilter import TrustedSet

SUBSTANTIAL = 3.0
"""From this score a line says what went wrong, and not merely that something did."""
PLAUSIBLE = 4.5
STRONG = 6.0

TROUBLE = r"(?i)err|fail|fatal|exception|panic|fault|not |n't|no |unable|expect|denied|[✗✘✖✕×⨯❌]"
"""Nearly every line with a strong claim holds one of these."""

WARNINGS_FAIL = (
    r"(?i)\bwarnings? (?:\w+ ){0,2}treated as errors?|\btreating warnings as errors"
    r"|\bwarnings? in strict mode|\bwarnings found and -Werror|\btoo many warnings"
    r"|\b(?:fail|abort)\w* (?:because (?:of|there were)|due to|with) (?:[1-9]\d* )?warnings\b"
)
"""A tool's word that its warnings are why it failed."""

_WIDTH = 600
_SET_SIZE = 6


class Trait(Flag):
    NONE = 0
    ASIDE = auto()
    """It comments on a failure, and is no sign that the step went on to other work."""
    HEADING = auto()
    """It announces failures, so the next line names one."""
    CONSEQUENCE = auto()
    """What tools say after an outage: that they could not get something."""
    LASTING = auto()
    """It points at a test or at source code, so no outage explains it."""
    OWN = auto()
    """What could not be had is the job's own server, or a name in its source."""
    ROOT = auto()
    """It explains whatever went wrong after it."""
    ADVICE = auto()
    TESTS_FAILED = auto()
    """It says that tests failed, without naming them."""
    WARNING = auto()


@dataclass(frozen=True, slots=True)
class Signs:
    score: float
    traits: Trait


@dataclass(frozen=True, slots=True)
class _Sign:
    weight: float
    traits: Trait
    pattern: str


def _sign(weight: float, *forms: str, traits: Trait = Trait.NONE) -> _Sign:
    return _Sign(weight, traits, "|".join(f"(?:{form})" for form in forms))


# What loggers put before a message: times, levels and names in brackets.
_LEAD = r"^\W{0,4}(?:(?:\[[^\]]*\]|\d[\d:.,/TZ+-]{5,}|[\w./-]+(?:\[\d+\])?:)\s*){0,3}"
_LOCATED = r"[\w)\]]\.[A-Za-z]\w*(?::\d+|\(\d+[,:)]|:\[\d+|\"?,? (?:on )?line \d+)"
_PLACE = rf"\S*{_LOCATED}"
_WORD = r"(?:^|[\s(\[<'\"`*:=])"
_END = r"(?:$|[\s)\]>'\"`*:!,;]|\.(?:\s|$))"

# A test's result, as frameworks in many languages print it.
_VERDICT = _sign(
    7.0,
    r"^\s*(?:not ok\b|#\s+Failed test|[✗✘✖✕⨯❌]\s*\S|× \S|\[-\] \S|\[?FAIL(?:ED)?\]? +\S)",
    r"^\W*(?:FAIL(?:ED|URE)?|Fail(?:ed|ure))(?::|\]| in | \[| -)\s*\S|\[ *FAIL\w* *\]",
    r"\*\*\* ?(?:FAILED|Failed)|Test Failed|Error During Test|<<< (?:FAILURE|ERROR)",
    r"\S(?:[ \t]+|\.{3,})(?:FAILED|FAIL)!?(?: \(.*\)| \[.*\])?$|\.\.\. ?(?:Failed|ERROR)$",
    traits=Trait.LASTING,
)

VERDICT = _VERDICT.pattern

_CLAIMS = (
    _VERDICT,
    _sign(
        6.0,
        r"(?i)\b(?:test|spec|scenario|check)(?: case)? \S.* failed",
        r"\S (?:Failed|ERROR)!?(?: \(.*\)| \[.*\])?$|\.\.\. ?failed$",
        r"^\W*\d+[.)] (?:Fail(?:ure|ed)|Error|test |[\w\\]+::\w)|^\W*(?:Failure|Error) \(.*\)",
        traits=Trait.LASTING,
    ),
    _sign(4.0, r"^\s*\d+\) \S"),
    _sign(6.0, r"\.\.\. WARNING$"),  # Less the modifier, it is just substantial.
    # A place in a source file, and what is wrong there.
    _sign(
        7.5,
        rf"{_LOCATED}\S*\s+(?:- )?(?i:(?:fatal |syntax |parse )?(?:error|fatal|failure))\b",
        traits=Trait.LASTING,
    ),
    _sign(
        7.0,
        rf"(?i:\b(?:error|fatal)\b).* (?:in|at) {_PLACE}|^\W*(?i:e|error)\W+{_PLACE}",
        traits=Trait.LASTING,
    ),
    _sign(
        5.5,
        rf"^\W*{_PLACE}(?:[^\s\w.][^\sA-Za-z]*)?\s+\S+ \S",
        r"^\s*\d+:\d+[\d:-]*\s+(?i:error|warning)\s|^\s*\d+ \| ERROR",
        traits=Trait.LASTING,
    ),
    # A message that calls itself an error.
    _sign(
        6.5,
        rf"{_LEAD}(?i:(?:\w+ )?(?:error|fatal|panic|critical))(?:\[\w+\]| [A-Z]*\d+)?"
        r"\s?[:!\]]+\s*\S",
        r"^\s*(?:\[!\]|E\d{2,4}:) \S|^\W*(?:Issue|Problem|Violation): \S+ \S",
    ),
    _sign(
        6.0,
        rf"{_LEAD}(?:ERROR|FATAL|ERR!?|SEVERE|error|Error in|E:|!) +\S+ \S",
        r"level=(?:error|fatal)",
    ),
    _sign(
        6.5,
        r"\w(?:Error|Exception|Failure|Fault)\b(?: \[\w+\])?[:)\]] +\S",
        r"\(\w[\w:]*(?:Error|Exception)\)$",
        r"(?i)segmentation fault|core dumped|out of memory|stack overflow|\bpanicked\b",
        r"\bSIG(?:SEGV|ABRT|BUS|ILL)\b",
    ),
    _sign(
        5.5,
        r"^\W*(?:[\w$]+(?:\.|::|\\))+\w*(?:Error|Exception)\b|Exception in ",
        r"(?i)(?:uncaught|unhandled) \w+|\w failed(?::| with| because| due to) \w",
        # A link checker's candidate.
        r"\b[45]\d\d\)?\s+https?://|https?://\S+[\s(\[|]\W*(?i:status\W+)?[45]\d\d\b",
    ),
    _sign(
        5.5,
        r"(?i)\bexpected\b.*\b(?:but|got|actual|received|found|to (?:be|eq|have|match))",
        r"(?i)\bassert(?:ion)?\b.*\bfail|\bfailed asserting|\bgot\b.*\bwant",
        r"(?i)^\W*(?:expected|actual|but got)\s*:",
        traits=Trait.LASTING,
    ),
    _sign(
        3.5,
        rf"(?i){_WORD}(?:errors?|fail(?:ed|s|ures?|ing)?|fatal|exception|abort(?:ed|ing)?"
        rf"|crash(?:ed)?|problems?|issues? found|found \d+ issues?){_END}",
    ),
    # What a check for changed or unformatted files prints.
    _sign(
        3.5,
        r"^diff (?:--git|-\w+) |^Diff in |^\s*\S+ +\| +\d+ [+-]+$|^\s*modified: +\S|^ ?M \S+$",
        r"^Files .* differ$|(?i:^\W*would \w+ \S)",
        traits=Trait.LASTING,
    ),
    _sign(2.0, r"(?i)\bwarn(?:ing)?\b"),
)

_COMPLAINT = _sign(
    4.5,
    r"(?i)\b(?:not found|no such|denied|refused|forbidden|unauthori[sz]ed|timed out|can(?:no|')t"
    r"|could(?: not|n't)|unable to|failed to|(?:does|did|do|is|are|was|were|has|have)(?: not|n't)"
    r"|not (?:a |an |be |in |been )?(?:valid|defined|supported|allowed|permitted|available"
    r"|installed|recognized|accessible|formatted|sorted|set|match|met|up.to.date|possible)"
    r"|(?:must|should|needs? to) (?:be|have|not|\w+ an?)|is required|requires|already exists"
    r"|no \w+(?: \w+){0,3} (?:found|available|specified|provided|matching)"
    r"|out.of.(?:date|sync|bounds|range)|exceed(?:s|ed)|too (?:many|long|large|low|old|few)"
    r"|(?:less|lower) than|below (?:the )?(?:expected|minimum|threshold))\b",
    rf"(?i){_WORD}(?:undefined|undeclared|unresolved|unknown|unexpected(?:ly)?|unsupported"
    r"|unrecogni[sz]ed|unused|unhealthy|unmet|uncommitted|invalid|illegal|incorrect|incompatible"
    r"|insufficient|missing|wrong|broken|bad|malformed|mismatch(?:ed)?|conflicts?|violations?"
    rf"|vulnerable|duplicate|rejected|corrupt(?:ed)?|differs?|outdated){_END}",
)
_COMPLAINT_BESIDE_CLAIM = 0.7

# Too short to say much, or too long to be meant for people. A pattern that counted so far would
# multiply the states of its automaton.
_ODD_LENGTH = _sign(-1.0, r"^\W*[A-Za-z]+ [A-Za-z]+\W*$")
_TOO_LONG = 400

_MODIFIERS = (
    # Tests that pass, and counts of nothing, use the words of failure too.
    _sign(
        -9.0,
        r"^\W*(?:[✓✔√✅]|\[\+\]|(?:ok|OK|PASS(?:ED)?|SKIP(?:PED)?|XFAIL|RUN)\b)| passed \(",
        r"(?:\.\.\.| |\))(?:ok|OK|PASSED|Passed|SKIPPED|Skipped|skipped|ignored|SUCCESS|yes|no)"
        r"(?: +[(\[].*[)\]])?$",
        r" # (?:TODO|SKIP|skip)\b",
    ),
    _sign(
        -5.0,
        r"(?i)\b(?:0|no|without) (?:errors|fail(?:ed|ures?)|issues|problems)\b",
        r"(?i)\b(?:errors?|fail(?:ed|ures?))\s?[:=] *0\b|^\s*[a-z ]+: +0$",
    ),
    _sign(
        -3.0,
        r"(?i)\b(?:ignor(?:ed|ing)|skipping|falling back|retry(?:ing)?|deprecat\w+|non-fatal"
        r"|continuing|optional|expected (?:error|fail\w*)|doing nothing|using defaults?)\b",
        r"(?i)^\W*no \w+(?: \w+)? (?:needs? to be|are running outdated)\b|, so not \w+ed\b",
        r"(?i)\bcache (?:is |was )?not found|\bno (?:\w+ )?cache found",
    ),
    _sign(
        -2.5,
        rf"{_LEAD}(?i:warn(?:ing)?|W)\b|(?i:[\s:]warning(?: \w+)?(?::|  ))",
        r"\wWarning: |\bWARN(?:ING)?\b",
        traits=Trait.WARNING,
    ),
    _sign(
        -2.0,
        r"\b(?:DEBUG|TRACE|INFO|NOTICE)\b|(?i:level=(?:info|debug)|^\W*(?:debug|info|notice)\W)",
    ),
    # A place with no finding at it.
    _sign(-5.0, r"(?i):\d+: +(?:\[(?:debug|trace|info)\]|required from |\d+ warnings?$)"),
    # Commands, source code and data.
    _sign(
        -5.0,
        r"^(?:\++|\$) [\w./\['-]+(?: |=|$)|^> [a-z@.][\w./@-]+(?: |=|$)| -W(?:no-)?error\b",
        r"^(?:##)?\[(?:command|debug|group)\]|^(?:Step \d+/\d+ :|#\d+ \[)|\bis about to \w",
    ),
    _sign(
        -3.0,
        r"^\s*(?:raise|throw|return|if|def|import|from|var|let|const|echo|try|catch|except)[ (:]",
        r"^\s*>? ?\d+ *[|│:] |[{;]$|^\s*\"[\w-]+\": |^[+-](?:\s\s|\t|\w)|^\s*</?[a-z]+[ >]",
        r"^\s+[a-z]\w*: (?:undefined|null|true|false|-?\d+),?$",
    ),
    # Of an error that is printed as JSON, this member is meant for people.
    _sign(3.0, r"^\s*\"(?:message|error|errorMessage|detail)\": \"\S+ \S+ "),
    # Whatever fails after this follows from it.
    _sign(0.0, r"(?i)no space left on device", traits=Trait.ROOT),
    # Progress.
    _sign(
        -2.5,
        r"(?i)^\W*(?:download|compil|install|build|fetch|check|runn|creat|copy|remov|generat"
        r"|unpack|extract|collect|resolv|start|load|us|clon|link|sett|upload|test|process|prepar"
        r"|read|writ|updat|look|clean)(?:ing|ed)\b",
        r"(?i)^\W*(?:done|finished|wrote|success\w*)\b|\b(?:completed|done)\W*$",
        r"^(?:Get|Hit|Ign):\d|^\[ *\d+(?:%|/\d+)\]|^\W*\d+%|\.\.\.$",
    ),
    _ODD_LENGTH,
    # Stack frames and decoration.
    _sign(
        -6.0,
        r"^\W*(?:at \S+.*(?:\)|:\d+)$|at \S+$|from \S+:\d+|File \".*\", line \d|\.\.\. \d+ more)",
        r"^\W*(?:#\d+ +(?:0x|/|\[|\{)|\d+: +(?:0x|[\w<]+::)|Traceback \(most)",
        r"(?i)^\W*(?:stack ?|back)trace:?$|^\s*(?:# )?\S+:\d+(?::in [`'].*'| \+0x\w+|:\d+)?$",
        r"^\S+:\d+: in \S+$|^\s+Suppressed: |^Also: ",
        traits=Trait.ASIDE,
    ),
    _sign(
        -9.0,
        r"^[^0-9A-Za-z\x{c0}-\x{1fff}\x{3040}-\x{d7ff}]*$|^##\[end|^\[Pipeline\]",
        traits=Trait.ASIDE,
    ),
    _sign(
        0.0,
        r"(?i)^\W*(?:\d+\) )?(?:what went wrong|failures?|errors?|issues|tests in error"
        r"|(?:failed|failing|errored) (?:tests?|examples|scenarios|steps|specs)|testing failed"
        r"|the following [\w ]*fail\w*|warning, treated as error)(?: ?:\W*| [=*-]{3,})$",
        traits=Trait.HEADING | Trait.ASIDE,
    ),
    # Advice.
    _sign(
        -3.5,
        r"(?i)^(?:\W*(?:error|npm \w+))?[^\w✗✘✖✕⨯❌]*(?:hint|help|note|tip|see|try|please"
        r"|make sure|consider"
        r"|to (?:see|learn|fix|get|view|resolve|accept|address|report)|for (?:more|further)"
        r"|if (?:you|this)|you (?:can|may|might)|(?:re-?)?run (?:with|again|[`'\"]|\w+ using)"
        r"|more (?:info|details)|learn more|get more help|check the details|after correcting)\b",
        r"(?i)for (?:more )?(?:details|information|help)|\blog (?:of this run|file)\b",
        r"(?i)(?:see|check|to view) (?:the )?(?:logs?|output|above)|^\W*errors logged to ",
        r"(?i)(?:report|logs?) (?:is |are |can be )?(?:at|found|written|available)",
        traits=Trait.ASIDE | Trait.ADVICE,
    ),
    # Remarks that something above failed.
    _sign(
        -4.5,
        r"(?i)\bexit(?:ed|ing)?(?: with)?(?: (?:a )?(?:non-?zero|error|exit|return))*[ -]?"
        r"(?:code|status|value)?[:= (]+-?\d|non-?zero (?:exit|code|status|return)",
        r"(?i)(?:(?:return|error|with) ?code[:= ]+|\] error )\d{1,3}\W*$",
        r"(?i)\b(?:errors?|failures?) (?:above|occurred\W*$)|\b(?:previous|above) errors?",
        r"(?i)\b(?:one or more|some) (?:\w+ )?(?:errors|failures|failed)\b",
        r"(?i)^\W*(?:error in \S+|\S+ (?:errored|failed)) (?:in|after) \d[\d.ms ]*(?:s|min)$",
        r"(?i)\berror (?:executing|running) \w+\W*$|there (?:are|were) (?:test failures|failing)",
        traits=Trait.ASIDE,
    ),
    _sign(
        -4.5,
        r"(?i)^\W*(?:\w+\W+){0,2}(?:build|command|compilation|job|task|step|script|process|tests?"
        r"|run|checks?|execution)(?: has| have)? (?:failed|failure|aborted|halted|terminated"
        r"|stopped|completed unsuccessfully|did not complete)(?:\W*$|:? (?:in \d|after \d|http"
        r"|successfully|with (?:errors|an exception)))",
        r"(?i)^\W*(?:(?:\w+ )?(?:result|status)\W+)?"
        r"(?:error|fail(?:ed|ures?)?|abort(?:ed|ing)|exiting)\W*$",
        traits=Trait.ASIDE,
    ),
    # Totals.
    _sign(
        -2.5,
        r"(?i)\b\d+ (?:\w+ )?(?:passed|passing|tests?|examples?|specs?|assertions)\b"
        r".*\b(?:fail|error)",
        r"(?i)\b(?:fail\w*|errors?)\W+\d+\W+(?:pass|skip|error|warn|total|$)",
        r"(?i)^\W*(?:\w+\W+){0,2}\d+ (?:\w+ )?(?:fail(?:ed|ures?|ing)|errors?|problems?)\b",
        traits=Trait.ASIDE,
    ),
    # A row of statistics.
    _sign(-2.5, r"^[A-Za-z][A-Za-z ()/+-]*\S {4,}[\d.]+(?: \S{1,3})?$"),
    _sign(
        0.0,
        r"(?i)^\W*(?:total|elapsed|real|user|sys|took|duration|time|finished (?:at|in)|done in)\b"
        r".{0,12}\d|^\W*elapsed:",
        r"^\++ (?:\w+=\S*|exit \d+)$",
        traits=Trait.ASIDE,
    ),
    _sign(
        0.0,
        r"(?i)\b(?:(?:failed|unable) to|could(?: not|n't)|can(?:no|')t|error (?:while )?) ?(?:get"
        r"|download|fetch|retriev|pull|clon|connect|resolv|install|transfer|upload|reach|update"
        r"|lock)",
        r"(?i)\b(?:download|fetch|pull|clone|installation|upload|request) (?:has )?failed",
        r"(?i)\bnot installed\b|giving up|\bretr(?:y|ies|ying)\b",
        traits=Trait.CONSEQUENCE,
    ),
    _sign(
        0.0,
        r"(?i)\b40[134]\b|denied|unauthori[sz]ed|forbidden|checksum|certificate|conflict",
        traits=Trait.LASTING,
    ),
    _sign(0.0, r"(?i)localhost|127\.0\.0\.1|resolve (?:symbol|module|import)", traits=Trait.OWN),
    _sign(
        0.0,
        r"(?i)\b(?:tests?|specs?|suites|examples?|scenarios?|passed)\b.*\b[1-9]\d* fail",
        r"(?i)\b(?:some|[1-9]\d*) (?:tests?|specs?) failed|there (?:are|were) test failures",
        r"(?i)\bfail(?:ed|ures): +[1-9]\d*, +(?:passed|errors):",
        r"^FAIL\t\S+\t|^Result: FAIL$|^The following tests FAILED",
        traits=Trait.TESTS_FAILED,
    ),
)

_SIGNS = (*_CLAIMS, _COMPLAINT, *_MODIFIERS)


def signs_of(line: bytes) -> Signs:
    return _signs_of(line[:_WIDTH])


@lru_cache(maxsize=1024)
def _signs_of(line: bytes) -> Signs:
    indexes = _patterns().matching(line)
    if len(line) >= _TOO_LONG and len(line.decode(errors="ignore")) >= _TOO_LONG:
        indexes.append(_SIGNS.index(_ODD_LENGTH))
    return _signs(frozenset(indexes))


@lru_cache(maxsize=4096)
def _signs(indexes: frozenset[int]) -> Signs:
    claim, change, traits = 0.0, 0.0, Trait.NONE
    for index in sorted(indexes):
        sign = _SIGNS[index]
        traits |= sign.traits
        if sign is _COMPLAINT:
            claim = max(claim + _COMPLAINT_BESIDE_CLAIM, sign.weight)
        elif index < len(_CLAIMS):
            claim = max(claim, sign.weight)
        else:
            change += sign.weight
    return Signs(claim + change, traits)


@cache
def _patterns() -> TrustedSet:
    return TrustedSet([sign.pattern for sign in _SIGNS], _SET_SIZE)
