"""The first answer to a request, and which answers the comment shows."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.commands.head import Head
from bot.commands.override import override_verdicts
from bot.commands.records import Answer, CommandResult, Request, Rerun
from bot.commands.retry import plan
from bot.commands.table import QUARANTINES, RETRIES, Role, Verb, help_text, role_needed
from bot.model.report import Note, Report

STRANGER_LIMIT = 5
"""Commands an hour in a repository, on others' pull requests."""
AUTHOR_LIMIT = 30
"""Commands an hour on one pull request, from anyone who is not known to be a writer."""
PERSON_LIMIT = 60
"""The same, on all of a repository's pull requests together."""
ANSWERS_SHOWN = 5

REACTIONS = {
    CommandResult.DONE: "+1",
    CommandResult.REFUSED: "confused",
    CommandResult.WAITING: "eyes",
}
_NO_PERMISSION = {
    Role.AUTHOR: "only the pull request's author and people with write access can retry.",
    Role.WRITER: "only people with write access can overrule a verdict.",
}
_NOT_FOR_QUARANTINE = "only people with write access can change what is quarantined."


def allowance(recent: Sequence[Request], number: int, *, own: bool) -> int:
    """How many more commands are taken from someone who has given these within the hour.

    `own` says that the pull request is theirs.
    """
    if any(request.role is Role.WRITER for request in recent):
        return AUTHOR_LIMIT
    here = [request for request in recent if request.number == number]
    left = min(AUTHOR_LIMIT - len(here), PERSON_LIMIT - len(recent))
    return 0 if is_pestering(recent) and not own else max(0, left)


def is_pestering(recent: Sequence[Request]) -> bool:
    return sum(request.role is Role.STRANGER for request in recent) >= STRANGER_LIMIT


def first_answer(
    request: Request, head: Head, reruns: Sequence[Rerun], never_excuses: Callable[[str], bool]
) -> Answer:
    """`request.role` is known. A stranger's own words never reach the comment."""
    needed = role_needed(request.verb)
    if (request.role or Role.STRANGER) < needed:
        why = _NOT_FOR_QUARANTINE if request.verb in QUARANTINES else _NO_PERMISSION[needed]
        return plan.refusal(f"No permission: {why}")
    if request.verb in QUARANTINES:
        return Answer(result=CommandResult.WAITING)  # It depends on the repository's issues.
    match request.verb:
        case Verb.HELP:
            note = Note(text="Start a line of a comment with one of these:", snippet=help_text())
            return Answer(result=CommandResult.DONE, note=note)
        case Verb.REFRESH:
            return Answer(result=CommandResult.DONE, note=Note(text="Refreshed."))
        case Verb.UNKNOWN:
            return plan.refusal("That is not a command. `@bot help` lists them.")
    if _overtaken(request, head):
        return overtaken_answer(request)
    if request.verb in RETRIES:
        return plan.begin(request, head, reruns)
    return override_verdicts(request, head, never_excuses)


def is_premature(answer: Answer, request: Request, report: Report) -> bool:
    """A refusal is final, so it waits while the job that is meant may be one that is unread."""
    is_about_jobs = request.verb in (*RETRIES, Verb.FLAKY, Verb.REAL)
    is_allowed = (request.role or Role.STRANGER) >= role_needed(request.verb)
    is_refusal = answer.result is CommandResult.REFUSED
    return is_refusal and is_about_jobs and is_allowed and report.incomplete


def overtaken_answer(request: Request) -> Answer:
    what = "The retry was cancelled" if request.verb in RETRIES else "Nothing changed"
    return plan.refusal(f"{what}: a push came first, and the new commit has its own runs.")


def _overtaken(request: Request, head: Head) -> bool:
    if request.sha in (None, head.report.pull.head_sha):
        return False
    # A click names its commit. A comment may only have come before the news of an earlier push.
    clicked = request.comment_id is None
    return clicked or not any(run.created_at <= request.asked_at for run in head.runs)


def is_green(report: Report) -> bool:
    return report.final and not report.verdicts


def notes_for(requests: Sequence[Request], report: Report) -> list[Note]:
    """The latest answers. Strangers share one line, so they cannot crowd others out."""
    notes: dict[tuple[str, str | None], tuple[Note, bool]] = {}
    for request in requests:
        answer = request.answer
        if answer and answer.note and (answer.while_green or not is_green(report)):
            stranger = request.role is Role.STRANGER
            key = ("", None) if stranger else (answer.note.text, answer.note.snippet)
            notes.pop(key, None)
            notes[key] = (replace(answer.note, to=request.author), stranger)
    members = [note for note, stranger in notes.values() if not stranger]
    return members[-ANSWERS_SHOWN:] + [note for note, stranger in notes.values() if stranger]
