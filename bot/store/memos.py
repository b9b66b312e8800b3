"""Remembered answers from GitHub, as JSON values."""

import json
from datetime import datetime
from typing import Any

from sqlalchemy import select

from bot.store.database import Database
from bot.store.tables import memos
from bot.store.upsert import upsert


async def recall(db: Database, repo_id: int, key: str, since: datetime | None = None) -> Any:
    """The value saved under the key, no earlier than `since`; otherwise None."""
    query = select(memos.c.value).where(memos.c.repo_id == repo_id, memos.c.key == key)
    if since:
        query = query.where(memos.c.saved_at >= since)
    async with db.read() as conn:
        value = await conn.scalar(query)
    return None if value is None else json.loads(value)


async def remember(db: Database, repo_id: int, key: str, value: object, now: datetime) -> None:
    values = {"value": json.dumps(value), "saved_at": now}
    async with db.write() as conn:
        await conn.execute(upsert(db, memos, values), {"repo_id": repo_id, "key": key} | values)
