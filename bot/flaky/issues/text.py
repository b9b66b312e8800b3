"""The bot's section of a test's issue: the error first, then the record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.flaky.issues.frame import BODY_LIMIT, with_section
from bot.flaky.model import DistinctError, Health, TestDetails, TestStats, TrackedTest
from bot.model.repo import Repo
from bot.report import markdown

_SQUARES = str.maketrans({".": "🟢", "x": "❌", "~": "🔁"})
_LEGEND = "newest last; 🔁 passed on a retry"
_HEADINGS = {
    Health.HEALTHY: "Healthy",
    Health.FLAKY: "🎲 Flaky",
    Health.BROKEN: "🧱 Broken",
    Health.FIXED: "✅ Fixed",
    Health.RETIRED: "💤 Retired",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Subject:
    repo: Repo
    details: TestDetails
    """Of the test that leads the issue."""
    others: Sequence[TrackedTest] = ()
    other_errors: Sequence[DistinctError] = ()
    """Of the other tests, where they differ from the leader's."""
    owners: Sequence[str] = ()
    page_url: str | None = None


@dataclass(frozen=True, slots=True)
class _Detail:
    trace_lines: int
    listed: int


_DETAILS = (_Detail(45, 50), _Detail(20, 25), _Detail(8, 10), _Detail(1, 3))


def rewritten(body: str, subject: Subject, last_written: str = "") -> tuple[str, str] | None:
    """The new body and the bot's section of it; None if what people wrote leaves no room."""
    for detail in _DETAILS:
        section = "\n\n".join(_paragraphs(subject, detail))
        new = with_section(body, section, last_written)
        if len(new.encode(errors="replace")) <= BODY_LIMIT:
            return new, section
    return None


def _paragraphs(subject: Subject, detail: _Detail) -> Iterator[str]:
    details, test = subject.details, subject.details.test
    errors = details.recent_failures.errors
    heading = _HEADINGS[test.stats.state]
    yield f"**{heading}:** {markdown.code(test.name)} {_summary(test.stats, subject.repo)}"
    if subject.others:
        yield f"{_count(len(subject.others), 'more test')} failed from the same cause; see below."
    for error in errors[:1]:
        yield _error(error, detail)
    if command := next((e.failure.reproduce for e in errors if e.failure.reproduce), None):
        yield f"Reproduce: {markdown.code(command, 1000)}"
    yield "\n".join(f"- **{label}:** {value}" for label, value in _facts(subject, detail))
    if errors[1:]:
        yield "#### Other errors"
        yield from (_error(error, detail) for error in errors[1:])
    if subject.others:
        yield "#### Tests with the same cause"
        yield _bullets(
            [f"{markdown.code(other.name)}: {other.stats.state}" for other in subject.others],
            detail,
        )
        for error in subject.other_errors:
            yield f"{markdown.code(error.failure.test or '')}: {_error(error, detail)}"
    yield "#### Failing commits"
    yield _bullets(
        [
            f"{seen.sha} {'FLAKY' if seen.retried else 'FAILED'} "
            + markdown.link(seen.job, seen.url)
            for seen in details.recent_failures.occurrences
        ],
        detail,
    )
    history = f"{markdown.link('Full history', subject.page_url)} · " if subject.page_url else ""
    yield (
        f"<sub>{history}whyred rewrites the text above; write yours below it. "
        "Close this issue as not planned to stop it from reopening.</sub>"
    )


def _summary(stats: TestStats, repo: Repo) -> str:
    record = f"failed {stats.failures:,} of {_count(stats.runs, 'run')} ({_percent(stats.rate)})"
    record += "." if stats.state is Health.HEALTHY else " in its latest episode."
    if not stats.first_bad or not stats.last_good:
        return record
    good, bad = stats.last_good, stats.first_bad
    span = markdown.link(f"{good[:7]}...{bad[:7]}", f"{repo.url}/compare/{good}...{bad}")
    return f"{record} It broke in {span}."


def _error(error: DistinctError, detail: _Detail) -> str:
    failure = error.failure
    lines = (failure.excerpt or failure.text).splitlines()
    if len(lines) > detail.trace_lines:
        head = detail.trace_lines // 3
        lines[head : head - detail.trace_lines] = ["…"]
    said = ": ".join(filter(None, (failure.error_type, failure.message))) or failure.text
    latest = markdown.link(error.latest.job, error.latest.url, 100)
    return (
        f"{markdown.code(said)} · {_count(error.count, 'time')}, last in {latest}\n\n"
        + markdown.code_block("\n".join(lines), 200)
    )


def _facts(subject: Subject, detail: _Detail) -> Iterator[tuple[str, str]]:
    test, hits = subject.details.test, subject.details.hits[: detail.listed]
    everyone = (test, *subject.others)
    yield "Recent commits", f"{test.stats.strip.translate(_SQUARES)} ({_LEGEND})"
    days = subject.details.days
    failures, passes = sum(day.failures for day in days), sum(day.passes for day in days)
    yield "All stored runs", f"{failures:,} failed and {passes:,} passed"
    yield "Progress to closing", _progress(test.stats, shared=bool(subject.others))
    names = [markdown.code(str(platform), 100) for platform in test.platforms]
    yield "Platforms", _series(names[: detail.listed], len(names))
    yield "Seen", f"first {test.first_seen:%Y-%m-%d}, last {test.last_seen:%Y-%m-%d}"
    yield "Pull requests blocked", _series([f"#{hit.number}" for hit in hits], test.pulls_hit)
    yield "CI time lost", _duration(sum(one.seconds_lost for one in everyone))
    if subject.owners:
        # These mentions are meant: the names come from the default branch.
        owners = (name if name[0] == "@" else markdown.code(name) for name in subject.owners)
        yield "Owners", ", ".join(owners)


def _progress(stats: TestStats, *, shared: bool) -> str:
    if stats.state is Health.RETIRED:
        return "the test no longer runs"
    if stats.state is Health.FIXED:
        return f"it passed {_count(stats.streak, 'run')} in a row; {stats.needed:,} were needed"
    rest = ", and the other tests need theirs" if shared else ""
    if stats.streak >= stats.needed:
        return f"waiting for a green job on each platform that failed{rest}"
    return f"{stats.streak:,} of {stats.needed:,} passes in a row{rest}"


def _bullets(items: Sequence[str], detail: _Detail) -> str:
    more = [f"and {len(items) - detail.listed:,} more"] if len(items) > detail.listed else []
    return "\n".join(f"- {item}" for item in (*items[: detail.listed], *more))


def _series(shown: Sequence[str], total: int) -> str:
    more = f" and {total - len(shown):,} more" if total > len(shown) else ""
    return ", ".join(shown) + more if shown else "none"


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _percent(rate: float) -> str:
    return f"{rate:.0%}" if rate >= 0.1 else f"{rate:.1%}"


def _duration(seconds: int) -> str:
    if not seconds:
        return "not known"
    hours, minutes = divmod(max(1, round(seconds / 60)), 60)
    return f"{hours:,} h {minutes} min" if hours else f"{minutes} min"
