"""Commands and their answers."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, RowMapping, select, update

from bot.commands.records import Answer, Request
from bot.commands.tables import commands
from bot.db.database import Database

_ANSWER = TypeAdapter(Answer)
_REQUEST = TypeAdapter(Request)
_FIELDS = [field.name for field in fields(Request)]


async def add_requests(
    db: Database, repo_id: int, requests: Sequence[Request], now: datetime
) -> None:
    """One that is already there stays as it is."""
    rows = [_row(request) | {"repo_id": repo_id, "received_at": now} for request in requests]
    async with db.write() as conn:
        await conn.execute(db.insert(commands).on_conflict_do_nothing(), rows)


async def save_request(db: Database, repo_id: int, request: Request) -> None:
    statement = update(commands).where(
        commands.c.repo_id == repo_id,
        commands.c.source == request.source,
        commands.c.position == request.position,
    )
    async with db.write() as conn:
        await conn.execute(statement.values(_row(request)))


async def requests_for(db: Database, repo_id: int, number: int, sha: str) -> list[Request]:
    """Those answered on this head, and those still open on any. The oldest first."""
    relevant = commands.c.open | (commands.c.sha == sha)
    return await _find(db, repo_id, commands.c.number == number, relevant)


async def unanswered(db: Database, repo_id: int, number: int) -> list[Request]:
    waiting = commands.c.open & commands.c.answer.is_(None)
    return await _find(db, repo_id, commands.c.number == number, waiting)


async def requests_by(db: Database, repo_id: int, author: str, since: datetime) -> list[Request]:
    return await _find(db, repo_id, commands.c.author == author, commands.c.received_at >= since)


async def _find(db: Database, repo_id: int, *conditions: ColumnElement[bool]) -> list[Request]:
    query = (
        select(commands)
        .where(commands.c.repo_id == repo_id, *conditions)
        .order_by(commands.c.asked_at, commands.c.source, commands.c.position)
    )
    async with db.read() as conn:
        return [_request(row) for row in (await conn.execute(query)).mappings()]


def _row(request: Request) -> dict[str, Any]:
    answer = request.answer and _ANSWER.dump_json(request.answer, exclude_defaults=True).decode()
    values = {name: getattr(request, name) for name in _FIELDS}
    role = None if request.role is None else int(request.role)
    return values | {"answer": answer, "role": role, "open": request.open}


def _request(row: RowMapping) -> Request:
    answer = row["answer"] and _ANSWER.validate_json(row["answer"])
    return _REQUEST.validate_python({name: row[name] for name in _FIELDS} | {"answer": answer})
