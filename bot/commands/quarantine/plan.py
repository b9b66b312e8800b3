"""Which test a command means, what becomes of its issues, and what the answer says."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date

from bot.commands.names import listed, quoted
from bot.commands.records import Answer, CommandResult, Request
from bot.commands.retry.plan import refusal
from bot.commands.table import Verb
from bot.model.failure import Failure
from bot.model.quarantine import asked_line, with_asked_line
from bot.model.repo import Issue
from bot.model.report import Note
from bot.model.test_names import bare_failure, full_test_name, with_parents
from bot.report import markdown
from bot.verdict.control_issues import DisabledTest, expiry_line, issue_link, with_expiry

TITLE_LIMIT = 256
"""GitHub's."""

_IN_QUOTES = re.compile(r"`([^`]+)`|\"([^\"]+)\"|“([^”]+)”|'([^']+)'(?!\w)")
_BEFORE_OWN_NAME = ("::", ".", "/", "#", " › ")
_LIKE_A_TEST_ID = re.compile(r"\w(?:::|[_./#])\w|[a-z][A-Z0-9]")


@dataclass(frozen=True, slots=True)
class Meaning:
    typed: str
    names: tuple[str, ...]
    """The known names that fit it."""
    reason: str
    in_quotes: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class IssueChanges:
    answer: Answer
    edits: tuple[tuple[Issue, Issue], ...] = ()
    """Each as it is, and as it should be."""


@dataclass(frozen=True, slots=True, kw_only=True)
class NewIssue:
    title: str
    body: str


def meaning_of(argument: str, known: Iterable[str]) -> Meaning:
    """The longest start of the argument that is a known name, or its end; else its first word."""
    known = list(dict.fromkeys(known))
    if found := _IN_QUOTES.match(argument):
        typed = next(filter(None, found.groups())).strip()
        return Meaning(typed, _fitting(typed, known), _reason(argument[found.end() :]), True)
    meanings = [
        Meaning(typed, _fitting(typed, known), _reason(argument[word.end() :]))
        for word in re.finditer(r"\S+", argument)
        for typed in [argument[: word.end()].rstrip(":,")]
    ]
    first_word = meanings[0] if meanings else Meaning("", (), "")
    return next((one for one in reversed(meanings) if one.names), first_word)


def _fitting(typed: str, known: Sequence[str]) -> tuple[str, ...]:
    def plain(name: str) -> str:
        return name.replace(" > ", " › ").rstrip(".!")

    endings = tuple(before + plain(typed) for before in _BEFORE_OWN_NAME)
    whole = tuple(name for name in known if plain(name) == plain(typed))
    return whole or tuple(name for name in known if plain(name).endswith(endings))


def _reason(rest: str) -> str:
    return rest.strip().lstrip("-–—:, ")


def plan_for(
    request: Request, failures: Sequence[Failure], disabled: Sequence[DisabledTest], until: date
) -> IssueChanges | NewIssue:
    """`failures` are the pull request's. They let a short name stand for one test's full one."""
    if not request.argument:
        return IssueChanges(answer=refusal(f"Name the test: `@bot {request.verb} <test>`."))
    if request.verb is Verb.UNQUARANTINE:
        return _release(request, disabled)
    failed = _names_of(failures)
    meaning = meaning_of(request.argument, failed)
    if not meaning.names:
        meaning = meaning_of(request.argument, (one.title for one in disabled))
    if problem := _objection(meaning, failed):
        return IssueChanges(answer=refusal(f"Nothing changed: {problem}"))
    name = meaning.names[0] if meaning.names else meaning.typed
    if existing := [one for one in disabled if one.title == name and not one.platforms]:
        return _renewal(request, max(existing, key=lambda one: one.expires or date.max), until)
    return NewIssue(title=f"DISABLED {name}", body=_body(request, name, meaning.reason, until))


def depends_on_other_failures(request: Request, failures: Sequence[Failure]) -> bool:
    """Whether the name may be short for that of a test which is not among these."""
    if request.verb is not Verb.QUARANTINE or not request.argument:
        return False
    meaning = meaning_of(request.argument, _names_of(failures))
    return not (meaning.names or meaning.in_quotes)


def _names_of(failures: Sequence[Failure]) -> list[str]:
    return [name for f in failures if f.test for name in with_parents(full_test_name(f))]


def _objection(meaning: Meaning, failed: Sequence[str]) -> str | None:
    if meaning.names[1:]:
        return f"several tests have that name. Give one of {listed(meaning.names)}."
    if not (meaning.names or meaning.in_quotes or _LIKE_A_TEST_ID.search(meaning.typed)):
        return (
            f"no test named {quoted(meaning.typed)} has failed here. Put the whole name of "
            f"another one in backticks. Failed: {listed(failed) or 'none'}."
        )
    if len(f"DISABLED {[*meaning.names, meaning.typed][0]}") > TITLE_LIMIT:
        return f"the test's name does not fit the {TITLE_LIMIT} characters of an issue's title."
    return None


def _body(request: Request, name: str, reason: str, until: date) -> str:
    return "\n\n".join(
        [
            f"{markdown.code(name)} is quarantined: it still runs, and its failures are excused.",
            *([f"Reason: {markdown.text(reason, 500)}"] if reason else []),
            _asked(request),
            expiry_line(until),
            "Close this issue to end the quarantine, or edit that date. A pull request that says "
            "that it fixes this issue must pass the test.",
        ]
    )


def _asked(request: Request) -> str:
    link = markdown.link(f"pull request {request.number}", request.url)
    return asked_line(markdown.text(request.author), link)


def _renewal(request: Request, one: DisabledTest, until: date) -> IssueChanges:
    if one.expires is None or one.expires > until:
        lasts = f"until {one.expires}" if one.expires else "with no expiry"
        text = f"{quoted(one.title)} is already quarantined, {lasts}."
        return IssueChanges(answer=_done(text, one.issue))
    body = with_asked_line(with_expiry(one.issue.body, until), _asked(request))
    return IssueChanges(
        answer=_done(f"{quoted(one.title)} is now quarantined until {until}.", one.issue),
        edits=((one.issue, replace(one.issue, body=body)),),
    )


def answer_for_new(one: DisabledTest, failures: Sequence[Failure]) -> Answer:
    text = f"Quarantined {quoted(one.title)} until {one.expires}."
    if any(map(one.names, failures)):
        text += " A job that runs it through `whyred quarantine` passes from its next run."
    else:
        text += " No such test has failed here, so check the name. It covers all that have it."
    return _done(text, one.issue)


def _release(request: Request, disabled: Sequence[DisabledTest]) -> IssueChanges:
    # An issue that someone wrote may have a shorter name than the one that was typed, or a class.
    titles = [one.title for one in disabled]
    meaning = meaning_of(request.argument, titles)
    typed = bare_failure(meaning.typed)
    names = meaning.names or tuple(
        dict.fromkeys(o.title for o in disabled if o.name == meaning.typed or o.names(typed))
    )
    if not names:
        text = f"Nothing changed: {quoted(meaning.typed)} is not quarantined."
        return IssueChanges(answer=refusal(f"{text} Quarantined: {listed(titles) or 'none'}."))
    if names[1:]:
        text = f"Nothing changed: several quarantined tests fit. Give one of {listed(names)}."
        return IssueChanges(answer=refusal(text))
    issues = [one.issue for one in disabled if one.title == names[0]]
    return IssueChanges(
        answer=_done(f"{quoted(names[0])} is no longer quarantined.", issues[0]),
        edits=tuple((issue, replace(issue, open=False)) for issue in issues),
    )


def _done(text: str, issue: Issue) -> Answer:
    return Answer(result=CommandResult.DONE, note=Note(text=text, link=issue_link(issue)))
