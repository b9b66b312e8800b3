"""SQLite from asyncio, with one trip to a thread for each statement.

A trip costs more than most queries do, and SQLAlchemy's aiosqlite dialect makes four for each.
"""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext
from functools import cached_property
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Dialect, Engine, Executable, create_engine, event
from sqlalchemy.engine import ScalarResult
from sqlalchemy.engine.interfaces import DBAPIConnection

T = TypeVar("T")

BUSY_TIMEOUT = 30
READERS = 4


class ThreadedConnection:
    """The part of SQLAlchemy's `AsyncConnection` that the stores use."""

    def __init__(
        self,
        dialect: Dialect,
        threads: Executor,
        connect: Callable[[], AbstractContextManager[Connection]],
    ) -> None:
        self.dialect = dialect
        self._threads = threads
        self._connect = connect

    async def run_sync(self, work: Callable[..., T], *arguments: object) -> T:
        def connected() -> T:
            with self._connect() as connection:
                return work(connection, *arguments)

        return await asyncio.get_running_loop().run_in_executor(self._threads, connected)

    async def execute(self, statement: Executable, parameters: Any = None) -> Any:
        return await self.run_sync(_fetched, statement, parameters)

    async def scalar(self, statement: Executable, parameters: Any = None) -> Any:
        return (await self.execute(statement, parameters)).scalar()

    async def scalars(self, statement: Executable, parameters: Any = None) -> ScalarResult[Any]:
        found: ScalarResult[Any] = (await self.execute(statement, parameters)).scalars()
        return found


def _fetched(connection: Connection, statement: Executable, parameters: Any) -> object:
    result = connection.execute(statement, parameters)
    return result.freeze()() if result.returns_rows else result


class SqliteReader:
    def __init__(self, url: URL) -> None:
        self._engine = _engine(url, READERS)
        self._threads = ThreadPoolExecutor(READERS, "sqlite-reader")

    def connect(self) -> nullcontext[ThreadedConnection]:
        engine = self._engine
        return nullcontext(ThreadedConnection(engine.dialect, self._threads, engine.connect))

    async def dispose(self) -> None:
        await asyncio.to_thread(self._threads.shutdown)
        self._engine.dispose()


class SqliteWriter:
    """SQLite allows one. Queueing for it is fair and prompt, where its busy handler would poll."""

    def __init__(self, url: URL) -> None:
        self._engine = _engine(url, 1)
        self._thread = ThreadPoolExecutor(1, "sqlite-writer")
        self._turn = asyncio.Lock()
        event.listen(self._engine, "connect", _enforce_foreign_keys)
        event.listen(self._engine, "begin", _begin_immediate)

    @cached_property
    def _connection(self) -> Connection:
        """Only its thread uses it."""
        return self._engine.connect()

    @asynccontextmanager
    async def begin(self) -> AsyncIterator[ThreadedConnection]:
        transaction = ThreadedConnection(
            self._engine.dialect, self._thread, lambda: nullcontext(self._connection)
        )
        async with self._turn:
            try:
                yield transaction
                await transaction.run_sync(Connection.commit)
            except BaseException:
                # Not awaited, or a cancellation could skip it. The next writer queues behind it.
                self._thread.submit(lambda: self._connection.rollback())
                raise

    async def dispose(self) -> None:
        self._thread.submit(lambda: self._connection.close())
        await asyncio.to_thread(self._thread.shutdown)
        self._engine.dispose()


def _enforce_foreign_keys(connection: DBAPIConnection, _: object) -> None:
    cursor = connection.cursor()
    cursor.execute("PRAGMA foreign_keys = ON")
    cursor.close()


def _begin_immediate(connection: Connection) -> None:
    # A transaction that reads first and then finds another writer fails instead of waiting.
    connection.exec_driver_sql("BEGIN IMMEDIATE")


def _engine(url: URL, connections: int) -> Engine:
    return create_engine(
        url,
        connect_args={"timeout": BUSY_TIMEOUT, "isolation_level": None},
        pool_size=connections,
        max_overflow=0,
        hide_parameters=True,
    )
