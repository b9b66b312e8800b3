"""Rules that say which failures are not the change's fault."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Annotated

from pydantic import Field, StringConstraints

from bot.model.failure import Failure
from bot.model.review import PastFailure
from bot.rulebook.budget import within_budget
from bot.rulebook.fields import Day, Many, Name, SettingsSection
from bot.rulebook.patterns import Pattern, matches

TEXT_LIMIT = 8_000
"""Characters of a failure that a rule sees: more than a log's reader keeps of one."""

_OWN_ADDRESS = (
    r"(?:(?:127|10|0)(?:\.\d+){3}|(?:192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d+\.\d+|\[::1?\]|::1\b)"
)
OWN_HOST = (
    r"(?i:localhost)|127\.0\.0\.1\b|0\.0\.0\.0:\d|\[::1\]"
    rf"|(?:://|->|(?:\b(?:to|host|dial tcp)|E[A-Z]{{4,}})[ =]'?|^){_OWN_ADDRESS}"
    # A name with no dot is a service's, or a container's.
    r"|https?://(?:[^\s/@]+@)?[\w-]+(?:(?:\.[\w-]+)*\.(?:local|internal|test|invalid|svc))?"
    r"(?::\d+(?:[^\w@]|$)|[/\s'\")]|$)|host='[\w-]+'|^Container \S+ +(?:Started|Healthy)"
)
"""The job's own server, as the other end of a request."""
_NAME_SERVER = re.compile(r"read udp \S+| on \S+:53\b")

_NO_OUTAGE = (
    r"\A(?:\W*(?:not ok\b|[✗✘✖✕]|FAIL(?:ED)?:? )|(?:##\[warning\]|Warning: )|[+-]\s\s|[+-]\w+[ (.])"
    r"|\n *--> \S+:\d+|\ADiff in |^@@ -\d|\A.*\bAssertion(?:Error|Failed)"
    # A crash's own text holds whatever was printed last.
    r"|\A(?:.*(?:: +\d+|\]) )?(?:Segmentation fault|Bus error|Illegal instruction|Floating point"
    r"|Abort(?:ed +[^:]| trap)|Trace/|Killed)"
)
_QUOTED_SOURCE = re.compile(r"\n(?:[ >]*+\d[\d ]*+[|│]|│ ++\d++: ).*")
_HELP_LINK = re.compile(r"(?:\b(?:[Ss]ee|[Vv]isit):? https?://|: https://docs\.)\S+")
_THROWN_AT = r"\A\S+(?:\.rb:\d+:in .*\((?:Errno|Net|OpenURI|OpenSSL)::\S+\)$|\.xml:\d+: java\.)"
"""Ruby and Ant put a place before a network error, as a checker does before a finding."""
_IN_SOURCE = r"\A\W*(?:(?:[A-Z]:)?[^\s:]+\.\w{1,5}(?::\[?\d+[:,\] ]|\(\d+[,)]|: line \d)|\d+:\d+ )"


def _only_quotes_an_outage(text: str) -> bool:
    """A test's verdict, a warning, a diff, a crash or a finding in source code can hold any words.
    Only an address in such a finding shows that it is about a download, as Go's are."""
    if matches(_NO_OUTAGE, text):
        return True
    has_address = "://" in text.partition("\n")[0]
    return not has_address and matches(_IN_SOURCE, text) and not matches(_THROWN_AT, text)


def without_help_links(text: str) -> str:
    """They say nothing of whose server failed."""
    return _HELP_LINK.sub("", text)


def _asks_own_host(text: str) -> bool:
    return matches(OWN_HOST, _NAME_SERVER.sub("", text))


class Examples(SettingsSection):
    match: Many[str] = Field((), max_length=50, description="Failures that the rule must match.")
    ignore: Many[str] = Field((), max_length=50, description="Failures that it must not match.")


class FlakyEntry(SettingsSection):
    """A failure that is not the change's fault."""

    id: Name = Field(description="Names the rule in comments and on the scorecard.")
    match: Pattern = Field(description="RE2 pattern, searched in a failure's own text.")
    also: Pattern | None = Field(None, description="The rule holds only if this matches too.")
    unless: Pattern | None = Field(None, description="The rule does not hold if this matches too.")
    jobs: Pattern | None = Field(None, description='RE2 pattern on "<workflow> / <job>".')
    reason: Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)] = Field(
        "", description="Shown to the pull request's author."
    )
    expires: Day | None = Field(None, description="The last day on which the rule holds, in UTC.")
    needs_corroboration: bool = Field(
        False,
        description="The rule holds only if another branch has such a failure too, and the change"
        " leaves dependencies alone.",
    )
    examples: Examples = Examples()

    def placed(self, path: str, line: int, *, builtin: bool = False) -> "FlakyRule":
        return FlakyRule(
            id=self.id,
            reason=self.reason,
            patterns=(self.match, self.also) if self.also else (self.match,),
            unless=self.unless,
            jobs=self.jobs,
            expires=self.expires,
            needs_corroboration=self.needs_corroboration,
            examples=self.examples,
            builtin=builtin,
            path=path,
            line=line,
        )


def own_text(failure: Failure | PastFailure) -> str:
    """All that a flaky rule may look at: the failure's message, from its first line."""
    text, detail = failure.text, failure.detail
    # Where the cause stands below a heading, `detail` holds the whole message.
    if text in detail and text in map(str.strip, detail.split("\n")[1:]):
        return detail[:TEXT_LIMIT]
    return (f"{text}\n{detail}" if detail else text)[:TEXT_LIMIT]


@dataclass(frozen=True, slots=True, kw_only=True)
class FlakyRule:
    id: str
    reason: str
    patterns: tuple[str, ...]
    """Every one must match. Only Dr. CI's format can have none."""
    unless: str | None = None
    jobs: str | None = None
    expires: date | None = None
    needs_corroboration: bool = False
    examples: Examples | None = None
    """None in Dr. CI's format, which has no place for them."""
    builtin: bool = False
    path: str
    line: int

    def excuses(self, job_name: str, failure: Failure | PastFailure, today: date) -> bool:
        return not self.needs_corroboration and self.fits(job_name, failure, today)

    def fits(self, job_name: str, failure: Failure | PastFailure, today: date) -> bool:
        """Whether it would excuse the failure, given any corroboration that it needs."""

        def is_match() -> bool:
            return self.covers(job_name) and self.matches(own_text(failure))

        if self.objection(failure, today):
            return False
        return is_match() if self.builtin else within_budget(is_match)

    def objection(self, failure: Failure | PastFailure, today: date) -> str | None:
        """Why the rule cannot excuse this failure, whatever its text."""
        if self.expired(today):
            return f"it expired on {self.expires}"
        if not self.builtin:
            return None
        if failure.test:
            return "a built-in rule never excuses a test"
        if failure.generic and not self.needs_corroboration:
            return "a built-in rule never excuses a generic line"
        return None if failure.ended_step else "the step went on after this error"

    def expired(self, today: date) -> bool:
        return self.expires is not None and today > self.expires

    def covers(self, job_name: str) -> bool:
        return self.jobs is None or matches(self.jobs, job_name)

    def matches(self, text: str) -> bool:
        said = without_help_links(_QUOTED_SOURCE.sub("", text)) if self.builtin else text
        if not all(matches(pattern, said) for pattern in self.patterns):
            return False
        if self.builtin and (_only_quotes_an_outage(text) or _asks_own_host(text)):
            return False
        return self.unless is None or not matches(self.unless, text)
