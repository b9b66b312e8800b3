"""A write happens whole or not at all, however its task ends."""

import asyncio
from datetime import UTC, datetime

import pytest
from sqlalchemy import insert, select
from sqlalchemy.exc import IntegrityError

from bot.db.database import Database
from bot.db.tables import ended_sessions


def row(name):
    return insert(ended_sessions).values(digest=name, ended_at=datetime.now(UTC))


async def test_an_error_or_a_cancellation_takes_back_the_whole_write(database_url):
    async with Database.opened(database_url) as db:
        written = asyncio.Event()

        async def write(*names, then_wait=False):
            async with db.write() as conn:
                for name in names:
                    await conn.execute(row(name))
                if then_wait:
                    written.set()
                    await asyncio.Future()

        async def stored():
            async with db.read() as conn:
                return list(await conn.scalars(select(ended_sessions.c.digest)))

        with pytest.raises(IntegrityError):
            await write("twice", "twice")
        waiting = asyncio.create_task(write("cancelled", then_wait=True))
        await written.wait()
        assert await stored() == []
        waiting.cancel()
        await asyncio.gather(waiting, write("kept"), return_exceptions=True)
        assert await stored() == ["kept"]
