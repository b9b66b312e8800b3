"""What the job gives its workflow: outputs for later steps, and the job summary."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from bot.model.dry_run import WithheldWrite
from bot.model.report import Report
from bot.model.words import counted
from bot.report import markdown as md
from bot.report.comment import COMMENT_LIMIT, render_markdown

SUMMARY_BYTES = 1_000_000
"""GitHub drops a step's summary of over 1 MiB."""
_WORST_FIRST = ("blocked", "pending", "unrelated", "passed", "none")


@dataclass(slots=True)
class ActionResult:
    reports: list[Report] = field(default_factory=list)
    withheld: list[WithheldWrite] = field(default_factory=list)
    left_to_server: list[int] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """They fail the job. Like `unread`, they are in our own words and quote nobody."""

    @property
    def worst(self) -> Report | None:
        return min(self.reports, key=lambda it: _WORST_FIRST.index(verdict_of(it)), default=None)


def verdict_of(report: Report | None) -> str:
    """Counts as the gate does, so the merge queue's failures are left out."""
    if report is None:
        return "none"
    head = report.of_head()
    # There are no last good settings to fall back on, and the broken ones may forbid an excuse.
    are_broken = any(not problem.warning for problem in head.rule_problems)
    if head.fails_gate or (are_broken and head.verdicts):
        return "blocked"
    if not head.final:
        return "pending"
    return "unrelated" if head.verdicts else "passed" if head.passed else "none"


def render_summary(result: ActionResult, *, dry_run: bool) -> str:
    kept, room = [], SUMMARY_BYTES
    for paragraph in _paragraphs(result, dry_run):
        if (room := room - len(paragraph.encode()) - 2) < 0:
            kept.append("The summary has no room for the rest.")
            break
        kept.append(paragraph)
    return "\n\n".join(kept or ["No pull request needed a report."]) + "\n"


def _paragraphs(result: ActionResult, dry_run: bool) -> Iterator[str]:
    yield from (f"❌ {md.text(error, 500)}" for error in result.errors)
    yield from (f"⏳ whyred could not read {md.text(it)}." for it in dict.fromkeys(result.unread))
    if dry_run:
        writes = counted(len(result.withheld), "write")
        yield f"**Dry run.** Nothing was written to GitHub. whyred would have made {writes}."
        yield "\n".join(f"- {md.text(write.title)}" for write in result.withheld)
    for number in result.left_to_server:
        yield f"A whyred server reports on pull request {number}, so this workflow left it alone."
    for report in result.reports:
        yield f"## {md.link(f'Pull request {report.pull.number}', report.pull.url)}"
        yield render_markdown(report, COMMENT_LIMIT)
