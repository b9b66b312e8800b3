"""Remembered answers from GitHub, as JSON values."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import bindparam, select

from bot.store.database import Database
from bot.store.tables import memos
from bot.store.upsert import upsert

_RECALL = select(memos.c.value, memos.c.saved_at).where(
    memos.c.repo_id == bindparam("repo_id"), memos.c.key == bindparam("key")
)


async def recall(db: Database, repo_id: int, key: str, since: datetime | None = None) -> Any:
    """The value saved under the key, no earlier than `since`; otherwise None."""
    async with db.read() as conn:
        row = (await conn.execute(_RECALL, {"repo_id": repo_id, "key": key})).first()
    return json.loads(row.value) if row and (not since or row.saved_at >= since) else None


async def recall_all(db: Database, repo_id: int, prefix: str) -> list[Any]:
    """The values whose keys are the prefix and a number."""
    # A range can use the index, where LIKE would read all the repository's memos.
    numbered = memos.c.key.between(f"{prefix}0", prefix + "9" * 20)
    query = select(memos.c.value).where(memos.c.repo_id == repo_id, numbered)
    async with db.read() as conn:
        return [json.loads(value) for value in await conn.scalars(query)]


async def remember(db: Database, repo_id: int, key: str, value: object, now: datetime) -> None:
    values = {"value": json.dumps(value), "saved_at": now}
    async with db.write() as conn:
        await conn.execute(upsert(db, memos, values), {"repo_id": repo_id, "key": key} | values)
