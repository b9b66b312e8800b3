"""What the list of repositories says of all: their common causes, and how long each was red."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime

from bot.model.report import Link
from bot.rulebook.builtin import builtin_rules
from bot.trunk.model import Cause, CauseSummary, Summary, TrunkCommit

CAUSES_SUMMARISED = 20
SUMMARY_TEXT_LIMIT = 200


@dataclass(frozen=True, slots=True)
class RepoCause:
    repo: str
    job: Link
    pulls: int


@dataclass(frozen=True, slots=True, kw_only=True)
class CommonCause:
    text: str
    flaky_rule: str | None
    jobs: int
    pulls: int
    seconds: int
    repos: tuple[RepoCause, ...]


def summarised(causes: Iterable[Cause]) -> tuple[CauseSummary, ...]:
    """Without generic lines, which look alike in any two repositories."""
    specific = (cause for cause in causes if not cause.failure.generic)
    return tuple(
        CauseSummary(
            signature=cause.failure.signature,
            flaky_rule=cause.flaky_rule,
            text=cause.failure.text[:SUMMARY_TEXT_LIMIT],
            job=cause.job,
            jobs=cause.jobs,
            pulls=cause.pulls,
            seconds=cause.seconds,
        )
        for cause in sorted(specific, key=lambda it: (-it.pulls, -it.seconds))[:CAUSES_SUMMARISED]
    )


def common_causes(by_name: Mapping[str, Summary]) -> list[CommonCause]:
    """Those in the most repositories first, then by pull requests and by time lost."""
    groups, builtin = defaultdict(list), {rule.id for rule in builtin_rules().flaky}
    for name, summary in by_name.items():
        for cause in summary.causes:
            # Two repositories' own rules may share an id and nothing else.
            key = cause.flaky_rule if cause.flaky_rule in builtin else cause.signature
            groups[key].append((name, cause))
    found = [
        CommonCause(
            text=group[0][1].text,
            flaky_rule=group[0][1].flaky_rule,
            jobs=sum(cause.jobs for _, cause in group),
            pulls=sum(cause.pulls for _, cause in group),
            seconds=sum(cause.seconds for _, cause in group),
            repos=tuple(RepoCause(name, cause.job, cause.pulls) for name, cause in group),
        )
        for group in groups.values()
    ]
    return sorted(found, key=lambda it: (-len(it.repos), -it.pulls, -it.seconds))


def red_seconds(
    newest_first: Iterable[TrunkCommit], red: Container[str], since: datetime, until: datetime
) -> int:
    """For how long, between the two times, the newest of these commits was a red one."""
    total, end = 0.0, until
    for commit in newest_first:
        start = min(max(commit.pushed_at, since), end)
        if commit.commit.sha in red:
            total += (end - start).total_seconds()
        end = start
    return round(total)
