"""Totals over a repository's recent failures, and the rollups that keep them for the pages."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime
from heapq import nlargest

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Subquery, Text, case, cast, exists, extract, func, or_, select

from bot.db.database import Database
from bot.db.tables import failures, jobs, rollups, tests
from bot.db.upsert import upsert
from bot.model.jobs import Origin, Outcome, Stop
from bot.model.report import Link
from bot.results.store.jobs import select_jobs
from bot.timeline.results import RUNNER_FAULTS, leading_failure
from bot.trunk.model import Cause, Losses, Rollup, Summary
from bot.trunk.store.commits import CUT_SHORT, LEADING_FAILURE, stopped_by

LEADERS = 30
PULLS_LINKED = 8

_ROLLUP = TypeAdapter(Rollup)
_SUMMARY = TypeAdapter(Summary)
_MEASURES = ("pulls", "seconds", "jobs", "recovered_jobs")
_COUNTS = (*_MEASURES, "distinct_jobs", "trunk_jobs")
_SECONDS = extract("epoch", jobs.c.completed_at) - extract("epoch", jobs.c.started_at)
_CAUSE = case(
    *((stopped_by(stop), stop.value) for stop in RUNNER_FAULTS),
    (stopped_by(Stop.TIMEOUT), "timeout of " + jobs.c.key),
    (failures.c.job_id.is_(None), "no log of " + jobs.c.key),
    (~failures.c.generic, func.coalesce(failures.c.flaky_rule, failures.c.signature)),
)
"""NULL for a job whose log shows only an exit code."""
_LOSSES = (
    func.count().label("jobs"),
    func.count(jobs.c.pull_number.distinct()).label("pulls"),
    func.coalesce(func.sum(_SECONDS), 0).label("seconds"),
)
_again = jobs.alias("again")
_RECOVERED = exists().where(
    *(_again.c[name] == jobs.c[name] for name in ("repo_id", "sha", "key", "name", "run_id")),
    _again.c.outcome == Outcome.PASSED,
)


def _failed_since(repo_id: int, since: datetime) -> ColumnElement[bool]:
    """An ignored job is never read, and so not counted."""
    return (
        (jobs.c.repo_id == repo_id)
        & (func.coalesce(jobs.c.completed_at, jobs.c.started_at) >= since)
        & (((jobs.c.outcome == Outcome.FAILED) & jobs.c.reading.is_not(None)) | CUT_SHORT)
    )


async def losses(db: Database, repo_id: int, since: datetime) -> Losses:
    query = select(*_LOSSES).where(_failed_since(repo_id, since))
    async with db.read() as conn:
        row = (await conn.execute(query)).mappings().one()
    return Losses(**{name: int(total) for name, total in row.items()})


async def red_commits(
    db: Database, repo_id: int, shas: Collection[str], since: datetime
) -> set[str]:
    """Those of trunk's on which a job failed, and no re-run passed."""
    query = select(jobs.c.sha).where(
        _failed_since(repo_id, since),
        jobs.c.sha.in_(list(shas)),
        jobs.c.origin == Origin.TRUNK,
        ~jobs.c.tolerated,
        ~_RECOVERED,
    )
    async with db.read() as conn:
        return set(await conn.scalars(query.distinct()))


async def leading_causes(db: Database, repo_id: int, since: datetime) -> tuple[Cause, ...]:
    """The `LEADERS` first by each measure."""
    totals = _totals(repo_id, since)
    places = [
        func.row_number()
        .over(order_by=[totals.c[name].desc(), totals.c.job_id.desc()])
        .label(f"{name}_place")
        for name in _MEASURES
    ]
    ranked = select(totals, *places).subquery()
    query = select(ranked).where(or_(*(ranked.c[place.name] <= LEADERS for place in places)))
    async with db.read() as conn:
        rows = {row["job_id"]: row for row in (await conn.execute(query)).mappings()}
    latest = select(jobs).where(jobs.c.repo_id == repo_id, jobs.c.id.in_(list(rows)))
    return tuple(
        Cause(
            failure=replace(leading_failure(job), excerpt=""),
            job=Link(job.full_name, job.log_url),
            flaky_rule=rows[job.id]["flaky_rule"],
            last_seen=rows[job.id]["last_seen"],
            pull_numbers=_newest(rows[job.id]["pull_numbers"]),
            **{name: int(rows[job.id][name]) for name in _COUNTS},
        )
        for job in await select_jobs(db, latest)
        if not leading_failure(job).knock_on
    )


def _newest(numbers: str | None) -> tuple[int, ...]:
    return tuple(nlargest(PULLS_LINKED, set(map(int, numbers.split(","))))) if numbers else ()


def _totals(repo_id: int, since: datetime) -> Subquery:
    """A job counts once, under its leading failure, so that no time is counted twice."""
    return (
        select(
            func.max(failures.c.flaky_rule).label("flaky_rule"),
            func.max(jobs.c.id).label("job_id"),
            func.max(func.coalesce(jobs.c.completed_at, jobs.c.started_at)).label("last_seen"),
            func.count(jobs.c.key.distinct()).label("distinct_jobs"),
            _count_of(jobs.c.origin == Origin.TRUNK).label("trunk_jobs"),
            _count_of(_RECOVERED).label("recovered_jobs"),
            func.aggregate_strings(cast(jobs.c.pull_number, Text), ",").label("pull_numbers"),
            *_LOSSES,
        )
        .select_from(jobs.outerjoin(failures, LEADING_FAILURE))
        .where(_failed_since(repo_id, since), _CAUSE.is_not(None))
        .group_by(_CAUSE)
        .subquery()
    )


def _count_of(condition: ColumnElement[bool]) -> ColumnElement[int]:
    return func.count(case((condition, 1)))


async def save_rollup(db: Database, repo_id: int, rollup: Rollup, summary: Summary) -> None:
    values = {
        "document": _ROLLUP.dump_json(rollup, exclude_defaults=True).decode(),
        "summary": _SUMMARY.dump_json(summary).decode(),
    }
    async with db.write() as conn:
        await conn.execute(upsert(db, rollups, values), {"repo_id": repo_id} | values)


async def rollup_of(db: Database, repo_id: int) -> Rollup | None:
    async with db.read() as conn:
        stored = await conn.scalar(select(rollups.c.document).where(rollups.c.repo_id == repo_id))
    return _ROLLUP.validate_json(stored) if stored else None


async def summaries(db: Database, repo_ids: Collection[int]) -> dict[int, Summary]:
    query = select(rollups.c.repo_id, rollups.c.summary).where(rollups.c.repo_id.in_(repo_ids))
    async with db.read() as conn:
        return {id_: _SUMMARY.validate_json(stored) for id_, stored in await conn.execute(query)}


async def unhealthy_tests(db: Database, repo_ids: Collection[int]) -> dict[int, int]:
    query = select(tests.c.repo_id, func.count()).where(
        tests.c.repo_id.in_(repo_ids), tests.c.unhealthy
    )
    async with db.read() as conn:
        return dict((await conn.execute(query.group_by(tests.c.repo_id))).all())
