"""Turns findings into the failures that are stored: redacted, clipped, signed and counted."""

import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from bot.diagnose.finding import Finding
from bot.diagnose.redact import redact
from bot.diagnose.sightings import Sighting
from bot.diagnose.signature import sign, without_temporary, without_workspace
from bot.diagnose.text import publishable
from bot.model.failure import Failure
from bot.rulebook.failure_rule import Kind, template_fields

TEXT_WIDTH = 2000
LINE_WIDTH = 500
_DETAIL_LINES = 30

_TYPED = re.compile(
    r"((?:[\w$]+(?:\.|::|\\))*\w*(?:Error|Exception|Failure|Failed|Warning|Exit|Interrupt))"
    r"(?: \[\w+\])?(?::\s*|$)"
)
_VALUE = re.compile(
    r"(?i)(?:E )?(?:\W*(?:expected|received|actual|got|want|left|right|but (?:was|got)|assert)\b"
    r"|\s*[-+] ?[^-+])"
)
_FRAME = re.compile(r"\s*(?:at |from |File \"|#\d|>? ?\d+ *\||\|)")
_VARYING_IN_ID = re.compile(r"(?<=\.[a-z]{2}):\d+:\d+|(?<=\.[a-z]{3}):\d+:\d+|(?<= at 0x)[0-9a-f]+")


@dataclass(frozen=True, slots=True)
class Signed:
    finding: Finding
    signature: str
    count: int


def signed(findings: Iterable[Finding], is_outage: Callable[[Finding], bool]) -> list[Signed]:
    """One for each signature, in the order given. Addresses are masked, so an outage can share
    its signature with a failure of the job's own server, for which it must not stand."""
    alike = defaultdict(list)
    for finding in findings:
        alike[_signature(finding)].append(finding)
    return [
        Signed(min(same, key=is_outage) if same[1:] else same[0], signature, _count(same))
        for signature, same in alike.items()
    ]


def describe(signed: Signed) -> Failure:
    finding, lead = signed.finding, signed.finding.lead
    error_type, message = _error(finding)
    line_number = _place(finding).get("line", "")
    return Failure(
        line=lead.line,
        text=publishable(lead.text.strip(), TEXT_WIDTH),
        signature=signed.signature,
        detail=publishable(_detail(finding), TEXT_WIDTH),
        excerpt=publishable(_excerpt(finding), LINE_WIDTH),
        test=publishable(_test(finding), TEXT_WIDTH) or None,
        error_type=publishable(error_type, LINE_WIDTH) or None,
        message=publishable(message, TEXT_WIDTH),
        file=publishable(_file(finding), LINE_WIDTH) or None,
        file_line=int(line_number) if line_number.isdecimal() and len(line_number) < 10 else None,
        reproduce=next(filter(None, map(_reproduce, finding.sightings)), None),
        rule=lead.rule.id if lead.rule else None,
        generic=finding.generic,
        knock_on=lead.kind is Kind.KNOCK_ON,
        ended_step=finding.ended_step,
        count=signed.count,
    )


def _signature(finding: Finding) -> str:
    error_type, message = _error(finding)
    subject = _VARYING_IN_ID.sub("", _test(finding)) or without_temporary(_file(finding))
    own = next((s.detail for s in finding.sightings if s.detail), "").split("\n")
    if finding.lead.kind is Kind.TEST and finding.group("message"):
        own = [line for line in own if _VALUE.match(line)]
    elif finding.group("message") and finding.group("line"):
        own = []  # A compiler's further lines quote the source around the error.
    telling = [line for line in own if line and not _FRAME.match(line)]
    text = "\n".join([message, finding.group("value"), *telling, *finding.signed_with])
    # Signed after redaction, or a token that is new in each run would make the failure new too.
    return sign(subject, error_type, redact(text.strip()))


def _count(same: list[Finding]) -> int:
    """Tools print a failure twice, and in two forms, so only distinct places count."""
    if same[0].lead.kind is Kind.TEST:
        return 1
    places = {
        (
            finding.lead.rule and finding.lead.rule.id,
            finding.lead.text.strip(),
            finding.group("line"),
        )
        if finding.group("line")
        else (finding.lead.rule and finding.lead.rule.id, finding.lead.line)
        for finding in same
    }
    return max(Counter(place[0] for place in places).values())


def _test(finding: Finding) -> str:
    return max((sighting.test for sighting in finding.sightings), key=len)


def _place(finding: Finding) -> dict[str, str]:
    """The groups of the line that best says where, so that file and line belong together."""
    groups = (sighting.groups for sighting in finding.sightings)
    return max(groups, key=lambda found: ("file" in found, "line" in found))


def _file(finding: Finding) -> str:
    file = without_workspace(_place(finding).get("file", ""))
    return file.replace("\\", "/").removeprefix("./")


def _error(finding: Finding) -> tuple[str, str]:
    messages = [s.groups["message"] for s in finding.sightings if "message" in s.groups]
    # A summary may be cut to the terminal's width.
    whole = [message for message in messages if not message.endswith("...")] or messages
    error_type = finding.group("type")
    if whole:
        message = whole[0]
    elif error_type:
        message = ""
    elif _test(finding):
        details = (line.strip() for s in finding.sightings for line in s.detail.split("\n"))
        message = next(filter(None, details), "")
    else:
        message = finding.lead.text.strip()
    if not error_type and (typed := _TYPED.match(message[:LINE_WIDTH])):
        return typed[1], message[typed.end() :]
    return error_type, message


def _detail(finding: Finding) -> str:
    """With the message, where that stands on another line than the failure's own."""
    detail = next((s.detail for s in finding.sightings if s.detail), "")
    error_type, message = _error(finding)
    if message not in finding.lead.text and message not in detail:
        detail = f"{error_type}: {message}\n{detail}" if error_type else f"{message}\n{detail}"
    return "\n".join(detail.strip("\n").split("\n")[:_DETAIL_LINES])


def _excerpt(finding: Finding) -> str:
    best = max(finding.sightings, key=lambda s: bool(s.detail) + bool(s.context_lines))
    return best.excerpt.strip("\n")


def _reproduce(sighting: Sighting) -> str | None:
    if not sighting.rule or not sighting.rule.reproduce:
        return None
    known = {**sighting.groups, "test": sighting.test}
    values = {
        name: without_workspace(known.get(name, ""))
        for name in template_fields(sighting.rule.reproduce)
    }
    if not all(value.isprintable() and value[:1] not in "-@" for value in values.values()):
        return None
    command = sighting.rule.reproduce.format_map({k: shlex.quote(v) for k, v in values.items()})
    # Redacting or clipping a command could break its quoting.
    return command if publishable(command, TEXT_WIDTH) == command else None
