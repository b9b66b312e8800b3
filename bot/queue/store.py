"""Stored tasks. One waits, is claimed for a worker, and ends or waits again."""

import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from uuid import uuid4

from sqlalchemy import (
    Connection,
    Insert,
    Row,
    bindparam,
    case,
    delete,
    exists,
    func,
    select,
    union_all,
    update,
)

from bot.db.database import Database, DbConnection
from bot.db.dialect import insert_into
from bot.model.queue import Priority, Task
from bot.queue.tables import TaskState, tasks


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    task: Task
    due_at: datetime
    state: TaskState = TaskState.WAITING
    claim: str = ""
    """While it runs, the id of its DBOS workflow."""
    failures: int = 0
    error: str | None = None
    delivery: str | None = None
    received_at: datetime | None = None

    @property
    def id(self) -> str:
        """The same for tasks that differ only in priority."""
        task = self.task
        identity = [task.name, task.installation_id, task.repo_id, task.subject, dict(task.args)]
        return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:20]


@dataclass(frozen=True, slots=True, kw_only=True)
class Outlook:
    running: list[Entry]
    startable: list[Entry]
    next_due_at: datetime | None
    """Of the tasks that are not due yet."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Depths:
    ready: int
    running: int
    delayed: int
    set_aside: int
    oldest_due_at: datetime | None


_WAITS = tasks.c.state == TaskState.WAITING
_RUNS = tasks.c.state == TaskState.RUNNING
_IS_SET_ASIDE = tasks.c.state == TaskState.SET_ASIDE
_RUNNING = select(tasks).where(_RUNS)
_NEXT = (
    select(tasks)
    .where(_WAITS, tasks.c.due_at > bindparam("now"))
    .order_by(tasks.c.due_at)
    .limit(1)
    .subquery()
)
_other = tasks.alias("other")
_ranked = (
    select(
        tasks,
        func.row_number()
        .over(
            partition_by=(tasks.c.installation_id, tasks.c.repo_id),
            order_by=(tasks.c.priority, tasks.c.due_at),
        )
        .label("place"),
    )
    .where(
        _WAITS,
        tasks.c.due_at <= bindparam("now"),
        ~exists().where(
            _other.c.state == TaskState.RUNNING,
            *(_other.c[name] == tasks.c[name] for name in ("name", "repo_id", "subject")),
        ),
    )
    .subquery()
)
_STARTABLE = select(*_ranked.c[*tasks.c.keys()]).where(_ranked.c.place <= bindparam("limit"))
_OUTLOOK = union_all(_RUNNING, _STARTABLE, select(_NEXT))
# These run for every task, and building a statement costs more than running it.
_SAME_TASK = tasks.c.id == bindparam("task_id")
_SAME_CLAIM = tasks.c.claim == bindparam("its_claim")
_SAME_STATE = (tasks.c.state == bindparam("its_state")) & _SAME_CLAIM
_CLAIM = (
    update(tasks)
    .where(_SAME_TASK, _WAITS)
    .values(state=bindparam("its_state"), claim=bindparam("its_claim"))
)
_CLAIMED = select(tasks).where(_RUNS, _SAME_CLAIM)
_REMOVE = delete(tasks).where(_SAME_TASK, _SAME_STATE)
_FINISH = delete(tasks).where(_SAME_TASK, _SAME_STATE | _IS_SET_ASIDE)


async def add(db: Database, entries: Iterable[Entry]) -> None:
    async with db.write() as conn:
        await merge(conn, entries)


async def merge(conn: DbConnection, entries: Iterable[Entry]) -> None:
    """An equal task that is stored already takes the earlier start and the higher priority."""
    # Every writer locks rows in this order, so that none deadlocks.
    rows = sorted(map(_row, entries), key=lambda row: row["id"])
    if rows:
        await conn.execute(_merging_insert(conn.dialect.name == "sqlite"), rows)


@cache
def _merging_insert(is_sqlite: bool) -> Insert:
    insert = insert_into(tasks, is_sqlite=is_sqlite)
    old, new = tasks.c, insert.excluded
    least = func.min if is_sqlite else func.least
    return insert.on_conflict_do_update(
        index_elements=list(tasks.primary_key),
        set_={
            "due_at": least(old.due_at, new.due_at),
            "priority": least(old.priority, new.priority),
            "failures": case((new.failures > old.failures, new.failures), else_=old.failures),
            "error": func.coalesce(new.error, old.error),
            "delivery": func.coalesce(old.delivery, new.delivery),
            "received_at": func.coalesce(old.received_at, new.received_at),
        },
    )


async def in_state(db: Database, state: TaskState) -> list[Entry]:
    query = select(tasks).where(tasks.c.state == state).order_by(tasks.c.due_at)
    async with db.read() as conn:
        return [_entry(row) for row in await conn.execute(query)]


async def is_queued(db: Database, name: str, repo_id: int) -> bool:
    """Whether such a task waits or runs."""
    query = exists().where(tasks.c.name == name, tasks.c.repo_id == repo_id, ~_IS_SET_ASIDE)
    async with db.read() as conn:
        return bool(await conn.scalar(select(query)))


async def outlook(db: Database, now: datetime, limit: int) -> Outlook:
    """Startable are each installation's `limit` most urgent due tasks whose subject is free."""
    async with db.read() as conn:
        entries = [
            _entry(row) for row in await conn.execute(_OUTLOOK, {"now": now, "limit": limit})
        ]
    waiting = [entry for entry in entries if entry.state is TaskState.WAITING]
    return Outlook(
        running=[entry for entry in entries if entry.state is TaskState.RUNNING],
        startable=[entry for entry in waiting if entry.due_at <= now],
        next_due_at=next((entry.due_at for entry in waiting if entry.due_at > now), None),
    )


async def hand_over(
    db: Database, entries: Sequence[Entry], start: Callable[[Connection, Entry], None]
) -> list[Entry]:
    """Claim each and `start` it in the same transaction, unless another worker has."""
    started = []
    async with db.write() as conn:
        for entry in sorted(entries, key=lambda entry: entry.id):
            handed = replace(entry, state=TaskState.RUNNING, claim=uuid4().hex)
            if (await conn.execute(_CLAIM, _key(handed))).rowcount:
                await conn.run_sync(start, handed)
                started.append(handed)
    return started


async def with_claim(db: Database, claim: str) -> list[Entry]:
    async with db.read() as conn:
        return [_entry(row) for row in await conn.execute(_CLAIMED, {"its_claim": claim})]


async def finish(db: Database, entry: Entry) -> None:
    """A success also clears an equal task that was set aside."""
    async with db.write() as conn:
        await conn.execute(_FINISH, _key(entry))


async def move(db: Database, entry: Entry, successor: Entry) -> None:
    """Replace the entry, unless another worker has dealt with it."""
    async with db.write() as conn:
        if (await conn.execute(_REMOVE, _key(entry))).rowcount:
            await merge(conn, [successor])


async def depths(db: Database, now: datetime, debounce: float) -> Depths:
    """A task that is only being debounced counts as ready."""
    soon = tasks.c.due_at <= now + timedelta(seconds=debounce)
    query = select(
        func.count().filter(_WAITS & soon).label("ready"),
        func.count().filter(_RUNS).label("running"),
        func.count().filter(_WAITS & ~soon).label("delayed"),
        func.count().filter(_IS_SET_ASIDE).label("set_aside"),
        func.min(tasks.c.due_at).filter(_WAITS & soon).label("oldest_due_at"),
    )
    async with db.read() as conn:
        return Depths(**(await conn.execute(query)).mappings().one())


def _key(entry: Entry) -> dict[str, str]:
    return {"task_id": entry.id, "its_state": entry.state, "its_claim": entry.claim}


def _row(entry: Entry) -> dict[str, Any]:
    task = entry.task
    return {
        "id": entry.id,
        "state": entry.state,
        "claim": entry.claim,
        "name": task.name,
        "installation_id": task.installation_id,
        "repo_id": task.repo_id,
        "subject": task.subject,
        "args": dict(task.args),
        "priority": int(task.priority),
        "due_at": entry.due_at,
        "failures": entry.failures,
        "error": entry.error,
        "delivery": entry.delivery,
        "received_at": entry.received_at,
    }


def _entry(row: Row[Any]) -> Entry:
    return Entry(
        task=Task(
            name=row.name,
            installation_id=row.installation_id,
            repo_id=row.repo_id,
            subject=row.subject,
            args=row.args,
            priority=Priority(row.priority),
        ),
        due_at=row.due_at,
        state=TaskState(row.state),
        claim=row.claim,
        failures=row.failures,
        error=row.error,
        delivery=row.delivery,
        received_at=row.received_at,
    )
