"""Engines for SQLite."""

import sqlite3
from collections.abc import Callable
from functools import partial
from typing import Any

import aiosqlite
from sqlalchemy import URL, Connection, event
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine

BUSY_TIMEOUT = 30
READERS = 4
STREAM_CHUNK = 64


def reading_engine(url: URL) -> AsyncEngine:
    return _engine(url, READERS)


def writing_engine(url: URL) -> AsyncEngine:
    # One writer at a time is all that SQLite allows. Queueing for the one connection is fair and
    # prompt, where its busy handler would sleep and poll.
    engine = _engine(url, 1)
    event.listen(engine.sync_engine, "begin", _begin_immediate)
    return engine


def _begin_immediate(connection: Connection) -> None:
    # A transaction that reads first and then finds another writer fails instead of waiting.
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _engine(url: URL, connections: int) -> AsyncEngine:
    async def connect() -> aiosqlite.Connection:
        return await _Connection(partial(_open, str(url.database)))

    return create_async_engine(
        url.set(drivername="sqlite+aiosqlite"),
        async_creator=connect,
        pool_size=connections,
        max_overflow=0,
        hide_parameters=True,
    )


def _open(path: str) -> sqlite3.Connection:
    connection = sqlite3.connect(path, BUSY_TIMEOUT, isolation_level=None, check_same_thread=False)
    connection.execute("PRAGMA foreign_keys = ON")
    return connection


class _Connection(aiosqlite.Connection):
    """Skips the trip to its thread where it can, since that costs more than most queries do."""

    def __init__(self, connector: Callable[[], sqlite3.Connection]) -> None:
        super().__init__(connector, STREAM_CHUNK)
        self._thread.daemon = True
        self._thread_is_idle = True

    async def _execute(self, fn: Any, *args: Any, **kwargs: Any) -> Any:
        if self._thread_is_idle and self._is_instant(fn):
            return fn(*args, **kwargs)
        self._thread_is_idle = False  # It stays so if the caller is cancelled.
        result = await super()._execute(fn, *args, **kwargs)  # type: ignore[no-untyped-call]
        self._thread_is_idle = True
        return result

    def _is_instant(self, fn: Any) -> bool:
        if isinstance(fn.__self__, sqlite3.Cursor):
            # A transaction has its lock already, and is short because webhooks wait for it.
            return fn.__name__ == "close" or self.in_transaction
        return fn.__name__ == "cursor" or (fn.__name__ == "rollback" and not self.in_transaction)
