"""Which runs' jobs are stored, and the trunk commits that they ran on."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import bindparam, select, update

from bot.model.jobs import Run
from bot.store.database import Database
from bot.store.tables import commits, runs
from bot.store.upsert import upsert


@dataclass(frozen=True, slots=True)
class Listing:
    changed_at: datetime
    """When an event last named the run."""
    listed_at: datetime | None
    listed_state: str | None
    announced_attempt: int


_LISTINGS = select(
    runs.c.id, runs.c.changed_at, runs.c.listed_at, runs.c.listed_state, runs.c.announced_attempt
).where(runs.c.repo_id == bindparam("repo_id"), runs.c.id.in_(bindparam("ids", expanding=True)))


async def listings(db: Database, repo_id: int, run_ids: Iterable[int]) -> dict[int, Listing]:
    async with db.read() as conn:
        rows = await conn.execute(_LISTINGS, {"repo_id": repo_id, "ids": list(run_ids)})
        return {run_id: Listing(*rest) for run_id, *rest in rows}


async def mark_changed(db: Database, repo_id: int, run_id: int, now: datetime) -> None:
    row = {"repo_id": repo_id, "id": run_id, "changed_at": now}
    async with db.write() as conn:
        await conn.execute(upsert(db, runs, ["changed_at"]), row)


async def mark_listed(db: Database, repo_id: int, run: Run, state: str, at: datetime) -> None:
    row = {"repo_id": repo_id, "id": run.id, "changed_at": run.updated_at}
    async with db.write() as conn:
        await conn.execute(
            upsert(db, runs, ["listed_at", "listed_state"]),
            row | {"listed_at": at, "listed_state": state},
        )


async def mark_announced(db: Database, repo_id: int, run: Run) -> None:
    this_run = (runs.c.repo_id == repo_id) & (runs.c.id == run.id)
    async with db.write() as conn:
        await conn.execute(update(runs).where(this_run).values(announced_attempt=run.attempt))


async def save_trunk_commit(db: Database, repo_id: int, run: Run) -> None:
    insert = db.insert(commits).values(
        repo_id=repo_id,
        branch=run.branch,
        sha=run.sha,
        title=run.commit.title if run.commit else "",
        author=run.commit.author if run.commit else run.actor,
        committed_at=run.commit.committed_at if run.commit else run.created_at,
        first_run_at=run.created_at,
    )
    async with db.write() as conn:
        await conn.execute(
            insert.on_conflict_do_update(
                index_elements=list(commits.primary_key),
                set_={"first_run_at": run.created_at},
                where=commits.c.first_run_at > run.created_at,
            )
        )
