"""The stored failures that a backtest replays, each with what became of it."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Executable, func, select

from bot.db.database import Database
from bot.db.tables import failures, jobs
from bot.model.jobs import Outcome, full_name_of
from bot.model.review import Fate, PastFailure
from bot.results.store.history import has_flipped

HISTORY_LIMIT = 100_000
_IN_BATCHES = {"yield_per": 1_000}
"""On PostgreSQL, the event loop has a turn between two batches."""

_Branch = tuple[str, str, str]
_LastPasses = dict[_Branch, dict[int | None, int]]
"""For a job's key, origin and branch: by pull request, the last run in which it passed."""


async def history_size(db: Database, repo_id: int) -> tuple[int, int]:
    """How many failures are stored, and how many jobs, whose passes decide their fates."""
    counts = (
        select(func.count()).where(table.c.repo_id == repo_id).scalar_subquery()
        for table in (failures, jobs)
    )
    async with db.read() as conn:
        failure_count, job_count = (await conn.execute(select(*counts))).one()
    return failure_count, job_count


async def past_failures(db: Database, repo_id: int) -> list[PastFailure]:
    """The newest first."""
    # PostgreSQL streams only within a transaction, which on SQLite would hold up every writer.
    async with db.read() if db.is_sqlite else db.write() as conn:
        return await conn.run_sync(_history, repo_id)


def _history(conn: Connection, repo_id: int) -> list[PastFailure]:
    passes = _last_passes(conn, repo_id)
    rows = conn.execute(_failures(repo_id), execution_options=_IN_BATCHES)
    return [_past_failure(row, passes) for row in rows]


def _failures(repo_id: int) -> Executable:
    return (
        select(
            has_flipped(),
            *jobs.c["workflow", "name", "url", "key", "origin", "branch", "pull_number", "run_id"],
            *failures.c["signature", "text", "detail", "test", "generic", "ended_step"],
        )
        .join_from(failures, jobs)
        .where(failures.c.repo_id == repo_id)
        .order_by(failures.c.seen_at.desc())
        .limit(HISTORY_LIMIT)
    )


def _last_passes(conn: Connection, repo_id: int) -> _LastPasses:
    # Runs' ids follow the order of pushes, which times do not once an old run is re-run.
    group = jobs.c["key", "origin", "branch", "pull_number"]
    query: Executable = (
        select(*group, func.max(jobs.c.run_id))
        .where(jobs.c.repo_id == repo_id, jobs.c.outcome == Outcome.PASSED)
        .group_by(*group)
    )
    passes: _LastPasses = {}
    for key, origin, branch, number, run_id in conn.execute(query, execution_options=_IN_BATCHES):
        passes.setdefault((key, origin, branch), {})[number] = run_id
    return passes


def _past_failure(row: Sequence[Any], passes: _LastPasses) -> PastFailure:
    flipped, workflow, name, url, key, origin, branch, number, run_id, *failure = row
    # Forks share branch names, so numbers tell their pull requests apart where they are known.
    fixed = any(
        last_run > run_id and (number == other or None in (number, other))
        for other, last_run in passes.get((key, origin, branch), {}).items()
    )
    fate = Fate.FLIPPED if flipped else Fate.FIXED if fixed else Fate.OPEN
    return PastFailure(full_name_of(workflow, name), url, fate, *failure)
