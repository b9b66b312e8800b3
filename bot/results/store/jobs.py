"""Job results, and what their logs said."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields
from functools import cache
from itertools import chain
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import (
    ColumnElement,
    Insert,
    RowMapping,
    Select,
    delete,
    insert,
    select,
    update,
)

from bot.db.database import Database
from bot.db.dialect import insert_into
from bot.db.tables import failures, jobs
from bot.model.failure import Failure
from bot.model.jobs import FIRST_ASSIGNED_ID, Job, LogAnalysis, Origin, Outcome
from bot.results.store.failures import FailureRef, FailureWriter, failures_at

_ANALYSIS = TypeAdapter(LogAnalysis)
_REFS = TypeAdapter(list[FailureRef])
_PLAIN = [field.name for field in fields(Job) if field.name != "analysis"]
_FAILURE_FIELDS = ("signature", "test", "text", "detail", "rule", "generic", "ended_step")


async def jobs_from(db: Database, rows: Sequence[RowMapping]) -> list[Job]:
    """Rows of one repository's `jobs`. The analyses are left out if they were not selected."""
    refs = [_REFS.validate_json(row.get("failure_refs") or "[]") for row in rows]
    found = await failures_at(db, rows[0]["repo_id"], chain(*refs)) if any(refs) else {}
    return [_job_from(row, its, found) for row, its in zip(rows, refs, strict=True)]


def _job_from(
    row: RowMapping, refs: Sequence[FailureRef], found: Mapping[FailureRef, Failure]
) -> Job:
    values: dict[str, Any] = {name: row[name] for name in _PLAIN}
    values |= {"origin": Origin(row["origin"]), "outcome": Outcome(row["outcome"])}
    # With a failure gone it counts as unread, and not as a job that has fewer.
    analysis = row.get("reading") if all(ref in found for ref in refs) else None
    job = Job(**values, analysis=_ANALYSIS.validate_json(analysis) if analysis else None)
    return job.with_failures(found[ref] for ref in refs) if refs else job


async def select_rows(db: Database, query: Select[Any]) -> Sequence[RowMapping]:
    async with db.read() as conn:
        return (await conn.execute(query)).mappings().all()


async def select_jobs(db: Database, query: Select[Any]) -> list[Job]:
    return await jobs_from(db, await select_rows(db, query))


async def find_jobs(db: Database, repo_id: int, *conditions: ColumnElement[bool]) -> list[Job]:
    query = select(jobs).where(jobs.c.repo_id == repo_id, *conditions)
    return await select_jobs(db, query.order_by(jobs.c.attempt, jobs.c.id))


async def get_job(db: Database, repo_id: int, job_id: int) -> Job | None:
    return next(iter(await find_jobs(db, repo_id, jobs.c.id == job_id)), None)


async def jobs_of_runs(db: Database, repo_id: int, run_ids: Iterable[int]) -> list[Job]:
    """Every attempt of every job."""
    return await find_jobs(db, repo_id, jobs.c.run_id.in_(list(run_ids)))


async def branch_jobs(
    db: Database, repo_id: int, shas: Iterable[str], keys: Iterable[str]
) -> list[Job]:
    """The results of these jobs on these commits, in runs that tested the commits themselves."""
    return await find_jobs(
        db,
        repo_id,
        jobs.c.sha.in_(list(shas)),
        jobs.c.key.in_(list(keys)),
        jobs.c.origin.in_([Origin.TRUNK, Origin.BRANCH, Origin.QUEUE]),
    )


async def save_jobs(db: Database, repo_id: int, run_id: int, listed: Sequence[Job]) -> None:
    """Save a listing of one run's jobs, keeping the readings that they already have."""
    async with db.write() as conn:
        # A queued job can be a placeholder that the next listing no longer has.
        await conn.execute(
            delete(jobs).where(
                jobs.c.repo_id == repo_id,
                jobs.c.run_id == run_id,
                jobs.c.outcome == Outcome.PENDING,
            )
        )
        if listed:
            await conn.execute(_saving(db.is_sqlite, listed=True), _rows(repo_id, listed))


async def add_jobs(db: Database, repo_id: int, heard: Sequence[Job]) -> None:
    """Save jobs from their events. A listing knows more of one that has ended, so that stays."""
    if heard:
        async with db.write() as conn:
            await conn.execute(_saving(db.is_sqlite, listed=False), _rows(repo_id, heard))


@cache
def _saving(is_sqlite: bool, *, listed: bool) -> Insert:
    statement = insert_into(jobs, is_sqlite=is_sqlite)
    # A slower, older listing must not take a finished job back.
    ended = statement.excluded.outcome != Outcome.PENDING
    # Outside Actions, a retry or an approval starts the very jobs that were held back.
    held_back = (jobs.c.outcome == Outcome.SKIPPED) | (jobs.c.outcome == Outcome.AWAITING_APPROVAL)
    ended |= held_back & (jobs.c.id >= FIRST_ASSIGNED_ID)
    return statement.on_conflict_do_update(
        index_elements=["repo_id", "id"],
        set_={name: statement.excluded[name] for name in (*_PLAIN, "key") if name != "pull_number"},
        where=ended if listed else jobs.c.outcome == Outcome.PENDING,
    )


def _rows(repo_id: int, found: Iterable[Job]) -> list[dict[str, Any]]:
    return [
        {name: getattr(job, name) for name in _PLAIN} | {"repo_id": repo_id, "key": job.key}
        for job in sorted(found, key=lambda job: job.id)
    ]


async def assign_to_pull(db: Database, repo_id: int, run_ids: Iterable[int], number: int) -> None:
    unassigned = jobs.c.run_id.in_(list(run_ids)) & jobs.c.pull_number.is_(None)
    async with db.write() as conn:
        await conn.execute(
            update(jobs).where(jobs.c.repo_id == repo_id, unassigned).values(pull_number=number)
        )


async def save_analysis(
    db: Database, repo_id: int, job: Job, flaky_rules: Mapping[str, str] | None = None
) -> None:
    """Save `job.analysis`. `flaky_rules` gives the id of the rule that matches each signature."""
    bare, writer = job.with_failures(()).analysis, FailureWriter()
    assert bare
    refs = _REFS.dump_json([writer.ref_to(failure) for failure in job.failures]).decode()
    await writer.save(db, repo_id, job.started_at)
    rows = [
        {name: getattr(failure, name) for name in _FAILURE_FIELDS}
        | {
            "repo_id": repo_id,
            "job_id": job.id,
            "position": position,
            "flaky_rule": (flaky_rules or {}).get(failure.signature),
            "seen_at": job.completed_at or job.started_at,
        }
        for position, failure in enumerate(job.failures)
    ]
    analysis = _ANALYSIS.dump_json(bare, exclude_defaults=True).decode()
    async with db.write() as conn:
        await conn.execute(
            update(jobs)
            .where(jobs.c.repo_id == repo_id, jobs.c.id == job.id)
            .values(reading=analysis, failure_refs=refs)
        )
        await conn.execute(
            delete(failures).where(failures.c.repo_id == repo_id, failures.c.job_id == job.id)
        )
        if rows:
            await conn.execute(insert(failures), rows)
