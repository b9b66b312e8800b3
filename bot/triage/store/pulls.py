"""Pull requests and their latest reports."""

import asyncio
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import bindparam, func, select, update

from bot.db.database import Database
from bot.db.tables import job_events, pulls, queue_entries
from bot.db.upsert import upsert
from bot.model.facts import QueueEntry
from bot.model.repo import Pull
from bot.model.report import PullState, Report
from bot.repos.store.pulls import is_pull
from bot.results.store.failures import FailureWriter, failures_at
from bot.triage.store.findings import StoredFindings, with_findings, without_findings

REPORT = TypeAdapter(Report)
_FINDINGS = TypeAdapter(StoredFindings)
_PULL = TypeAdapter(Pull)
_PULL_FIELDS = (
    *("title", "author", "head_sha", "head_branch", "base_branch"),
    *("open", "merged", "merge_sha"),
)
_CLOSING = re.compile(r"(?i)\b(?:clos|fix|resolv)\w{0,2}:?\s{1,9}\S{0,300}(?:#|/issues/)\d+")


@dataclass(frozen=True, slots=True, kw_only=True)
class StoredPull:
    pull: Pull
    confirmed_at: datetime | None
    """When the API was last asked for all its runs and checks."""
    retrying_since: datetime | None


def as_stored(pull: Pull) -> Pull:
    """Of a stranger's body, only the words that may say "Fixes #12" are needed again."""
    return replace(pull, body="\n".join(_CLOSING.findall(pull.body)))


async def save_pull(db: Database, repo_id: int, pull: Pull, active_at: datetime) -> None:
    values = {name: getattr(pull, name) for name in _PULL_FIELDS} | {"active_at": active_at}
    values["document"] = _PULL.dump_json(as_stored(pull), exclude_defaults=True).decode()
    async with db.write() as conn:
        await conn.execute(
            upsert(db, pulls, values), {"repo_id": repo_id, "number": pull.number} | values
        )


async def stored_pull(db: Database, repo_id: int, number: int) -> StoredPull | None:
    query = select(pulls.c.document, pulls.c.confirmed_at, pulls.c.retrying_since)
    async with db.read() as conn:
        row = (await conn.execute(query.where(is_pull(repo_id, number)))).first()
    if not row or not row.document:
        return None
    pull = _PULL.validate_json(row.document)
    return StoredPull(pull=pull, confirmed_at=row.confirmed_at, retrying_since=row.retrying_since)


async def other_pulls_at(db: Database, repo_id: int, sha: str, number: int) -> list[Pull]:
    """Open and closed."""
    query = select(pulls.c.document, pulls.c.report).where(
        pulls.c.repo_id == repo_id, pulls.c.head_sha == sha, pulls.c.number != number
    )
    async with db.read() as conn:
        rows = (await conn.execute(query)).all()
    return [
        # Schema 0005 kept a pull request only within its report.
        _PULL.validate_json(document) if document else REPORT.validate_json(report).pull
        for document, report in rows
        if document or report
    ]


async def latest_report(db: Database, repo_id: int, number: int) -> Report | None:
    query = select(pulls.c.report, pulls.c.findings).where(is_pull(repo_id, number))
    async with db.read() as conn:
        row = (await conn.execute(query)).first()
    if not row or not row.report:
        return None
    report = await asyncio.to_thread(REPORT.validate_json, row.report)
    if not row.findings:
        return report
    stored = await asyncio.to_thread(_FINDINGS.validate_json, row.findings)
    found = await failures_at(db, repo_id, stored.refs)
    return await asyncio.to_thread(with_findings, report, stored, found)


_QUEUED = select(queue_entries.c.sha).where(
    queue_entries.c.repo_id == pulls.c.repo_id, queue_entries.c.number == pulls.c.number
)
_HEARD = select(func.max(job_events.c.received_at)).where(
    job_events.c.repo_id == pulls.c.repo_id,
    job_events.c.sha.in_([pulls.c.head_sha, _QUEUED.correlate(pulls).scalar_subquery()]),
)
_VERSION = select(pulls.c.judged_at, _HEARD.scalar_subquery()).where(
    pulls.c.repo_id == bindparam("repo_id"), pulls.c.number == bindparam("number")
)


class ReportVersion(NamedTuple):
    judged_at: datetime | None
    heard_at: datetime | None
    """Of a job, which changes the counts."""


async def report_version(db: Database, repo_id: int, number: int) -> ReportVersion | None:
    """None if the pull request is not known. It costs the same whatever the report's size."""
    async with db.read() as conn:
        row = (await conn.execute(_VERSION, {"repo_id": repo_id, "number": number})).first()
    return ReportVersion(*row) if row else None


async def save_report(db: Database, report: Report, now: datetime) -> None:
    writer = FailureWriter()
    bare, findings = await asyncio.to_thread(without_findings, report, writer)
    await writer.save(db, report.repo.id, now)
    statement = update(pulls).where(is_pull(report.repo.id, report.pull.number))
    values = {
        "report": REPORT.dump_json(bare, exclude_defaults=True).decode(),
        "findings": _FINDINGS.dump_json(findings, exclude_defaults=True).decode(),
        "state": report.state,
        "judged_at": now,
        "settled": False,
    }
    async with db.write() as conn:
        await conn.execute(statement.values(values))


async def mark_confirmed_at(db: Database, repo_id: int, number: int, at: datetime) -> None:
    async with db.write() as conn:
        await conn.execute(update(pulls).where(is_pull(repo_id, number)).values(confirmed_at=at))


async def save_outlook(
    db: Database, repo_id: int, number: int, *, settled: bool, retrying_since: datetime | None
) -> None:
    statement = update(pulls).where(is_pull(repo_id, number))
    async with db.write() as conn:
        await conn.execute(statement.values(settled=settled, retrying_since=retrying_since))


async def queue_entry(db: Database, repo_id: int, number: int) -> QueueEntry | None:
    columns = [column for column in queue_entries.c if column.name != "repo_id"]
    query = select(*columns).where(
        queue_entries.c.repo_id == repo_id, queue_entries.c.number == number
    )
    async with db.read() as conn:
        row = (await conn.execute(query)).mappings().first()
    return QueueEntry(**row) if row else None


async def save_queue_entry(db: Database, repo_id: int, entry: QueueEntry) -> None:
    values = asdict(entry)
    async with db.write() as conn:
        await conn.execute(upsert(db, queue_entries, values), {"repo_id": repo_id} | values)


async def open_states(db: Database, repo_id: int) -> dict[int, PullState]:
    """Of the open pull requests that have a report, the most recently active first."""
    query = (
        select(pulls.c.number, pulls.c.state)
        .where(pulls.c.repo_id == repo_id, pulls.c.open, pulls.c.judged_at.is_not(None))
        .order_by(pulls.c.active_at.desc())
    )
    async with db.read() as conn:
        stored = (await conn.execute(query)).all()
    states = {}
    for number, state in stored:
        # An earlier release kept no state beside the report.
        if not state and (report := await latest_report(db, repo_id, number)):
            state, unset = report.state, is_pull(repo_id, number) & pulls.c.state.is_(None)
            async with db.write() as conn:
                await conn.execute(update(pulls).where(unset).values(state=state))
        if state:
            states[number] = PullState(state)
    return states


async def pull_titles(db: Database, repo_id: int, numbers: Collection[int]) -> dict[int, str]:
    query = select(pulls.c.number, pulls.c.title).where(
        pulls.c.repo_id == repo_id, pulls.c.number.in_(numbers)
    )
    async with db.read() as conn:
        return dict((await conn.execute(query)).all())


@dataclass(frozen=True, slots=True)
class OpenPull:
    number: int
    head_sha: str
    settled: bool
    has_comment: bool


async def open_pulls(db: Database, repo_id: int, active_since: datetime) -> list[OpenPull]:
    """The most recently active first."""
    query = (
        select(pulls.c.number, pulls.c.head_sha, pulls.c.settled, pulls.c.comment_id.is_not(None))
        .where(pulls.c.repo_id == repo_id, pulls.c.open, pulls.c.active_at >= active_since)
        .order_by(pulls.c.active_at.desc())
    )
    async with db.read() as conn:
        return [OpenPull(*row) for row in await conn.execute(query)]
