"""What a log says went wrong. All text here is already redacted.

These types are stored as JSON, so a new field needs a default.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class Place:
    file: str
    """As the log spells it, which may be only the end of its path in the repository."""
    line: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    line: int
    """In the log, from 1; 0 for a failure that no log line shows."""
    text: str
    signature: str
    """Made from `subject`, `error_type` and `messages`, so it can be made again."""
    subject: str = ""
    """The test's full id, with its package and subtest; or else the file."""
    messages: tuple[str, ...] = ()
    """Its whole message. There are several where a test complained more than once, or a guess
    stands for several lines."""
    places: tuple[Place, ...] = ()
    """Everywhere that it occurs. For a test, the lines of its file that led to the failure."""
    detail: str = ""
    """Further lines of this failure's own message. Flaky rules see `text` and these, no more."""
    excerpt: str = ""
    """A few lines for a reader: the traceback, or the lines around the failure."""
    test: str | None = None
    error_type: str | None = None
    message: str = ""
    file: str | None = None
    """Relative to the repository where the log allows it."""
    file_line: int | None = None
    reproduce: str | None = None
    """A shell command, safely quoted."""
    rule: str | None = None
    """The failure rule that recognised it; None for a guess."""
    generic: bool = False
    """An exit code, a wrapper or a container, with no cause. It never equals another failure."""
    values_withheld: bool = False
    """The tool says which assertion failed, but not with what values."""
    knock_on: bool = False
    """It only says that another job failed: a gate's message, or a missing artifact."""
    ended_step: bool = True
    """False when the step went on to other work afterwards, so this may not be what failed it."""
    count: int = 1
    """How often this signature occurs in the log."""

    @property
    def can_be_signed(self) -> bool:
        """False for one that the first release stored, whose signature covered less."""
        return bool(self.subject or self.messages)

    shown: tuple[int, ...] = ()
    """The numbers of at most three lines that best explain it, in the order of the log."""
    shown_text: tuple[str, ...] = ()
    """Those lines. Empty for a failure that an older release stored, or that no line shows."""
    guess: bool = False
    """`line` may well not be the cause, and the reader should be told so."""

    def at(self, line: int, shown: tuple[int, ...]) -> "Failure":
        """The same failure, at another place in a log. They share their text in memory."""
        return replace(self, line=line, shown=shown)


@dataclass(frozen=True, slots=True, kw_only=True)
class Checkout:
    """The merge that the first checkout step claims. The PR's author can forge it."""

    head: str
    base: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Diagnosis:
    rules_version: str
    failures: tuple[Failure, ...] = ()
    """One per signature, the best first. Wrappers beside a cause are not listed."""
    retried: tuple[Failure, ...] = ()
    """Tests that failed and then passed on their framework's own retry."""
    unread: int = 0
    """Failures that the tool counted, or the log holds, beyond those listed."""
    cut: bool = False
    """Only part of the log was read."""
    unread_reports: tuple[str, ...] = ()
    """The job's test reports that could not be read, by their paths."""
    step: str | None = None
    tail: str = ""
    """The last lines of the failed step."""
    last_test: str | None = None
    """The last test seen to start, which names the culprit of a hang."""
    checkout: Checkout | None = None
    outdated: bool = False
    """Other rules, or an older release, made it, and the log could not be read again."""
    stopped_early: str | None = None
    """What a failed step left undone, as a clause: "the tests after the first failure did not
    run". None if nothing says that it stopped short of its end."""

    @property
    def headline(self) -> Failure | None:
        return self.failures[0] if self.failures else None

    @property
    def complete(self) -> bool:
        return not (self.cut or self.unread or self.unread_reports)
