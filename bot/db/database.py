"""Connections to SQLite or PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias, TypeVar

from sqlalchemy import URL, Table, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, SQLAlchemyError

from bot.db.batcher import Batcher
from bot.db.dialect import ConflictInsert, insert_into
from bot.db.migrate import DatabaseError, create_tables, migrate
from bot.db.sqlite import SqliteReader, SqliteWriter, ThreadedConnection

if TYPE_CHECKING:
    from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine

T = TypeVar("T")
DbConnection: TypeAlias = "AsyncConnection | ThreadedConnection"

DATABASE_ERRORS = (SQLAlchemyError,)
POOL_SIZE = 6
"""On PostgreSQL. A web process and a worker, with DBOS's own, must fit in 20 connections."""


class Database:
    def __init__(self, url: URL) -> None:
        self.url = url
        self._batchers: dict[object, Batcher[Any]] = {}
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._reader: SqliteReader | AsyncEngine
        self._writer: SqliteWriter | AsyncEngine
        if self.is_sqlite:
            self._reader, self._writer = SqliteReader(url), SqliteWriter(url)
        else:
            # It brings the whole ORM, which a short command has no time for.
            from sqlalchemy.ext.asyncio import create_async_engine

            self._writer = create_async_engine(
                url, pool_size=POOL_SIZE, max_overflow=0, pool_pre_ping=True, hide_parameters=True
            )
            self._reader = self._writer.execution_options(isolation_level="AUTOCOMMIT")

    @classmethod
    async def open(cls, url: str, *, temporary: bool = False) -> Self:
        """Connect, and bring the schema up to date."""
        parsed = parse_url(url)
        try:
            await asyncio.to_thread(create_tables if temporary else migrate, parsed)
        except (DBAPIError, OSError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            where = parsed.set(drivername=parsed.get_backend_name(), query={})
            raise DatabaseError(
                f"cannot open {where} (check DATABASE_URL and WHYRED_DATA_DIR): {cause}"
            ) from None
        return cls(parsed)

    @property
    def has_vanished(self) -> bool:
        """SQLite goes on with a file that was deleted, and all is lost at the next start."""
        return _is_missing_file(self.url)

    async def close(self) -> None:
        for batcher in self._batchers.values():
            await batcher.close()
        await self._reader.dispose()
        await self._writer.dispose()

    @classmethod
    @asynccontextmanager
    async def opened(cls, url: str, *, temporary: bool = False) -> AsyncIterator[Self]:
        db = await cls.open(url, temporary=temporary)
        try:
            yield db
        finally:
            await db.close()

    def read(self) -> AbstractAsyncContextManager[DbConnection]:
        """No transaction: each statement sees what was committed before it."""
        return self._reader.connect()

    def write(self) -> AbstractAsyncContextManager[DbConnection]:
        """A transaction. On SQLite it holds up every other writer, so await only SQL inside it."""
        return self._writer.begin()

    def batcher(self, write: Callable[[Self, list[T]], Awaitable[None]]) -> Batcher[T]:
        """The one that all who use this `write` share."""
        if write not in self._batchers:
            self._batchers[write] = Batcher(partial(write, self))
        return self._batchers[write]

    def insert(self, table: Table) -> ConflictInsert:
        return insert_into(table, is_sqlite=self.is_sqlite)


def existing(url: str) -> str:
    """For a command that is meant for a server's database, and must not make an empty one."""
    parsed = parse_url(url)
    if _is_missing_file(parsed):
        raise DatabaseError(
            f"there is no database at {parsed.database}: give this command the server's "
            "WHYRED_DATA_DIR or DATABASE_URL, or start `whyred serve` once"
        )
    return url


def _is_missing_file(url: URL) -> bool:
    return url.get_backend_name() == "sqlite" and not Path(url.database or "").exists()


def parse_url(url: str) -> URL:
    try:
        parsed = make_url(url)
    except (ArgumentError, ValueError):
        raise DatabaseError("DATABASE_URL is not a valid URL") from None
    if parsed.drivername == "sqlite":
        return parsed
    timeouts = {"connect_timeout": "10", "keepalives_idle": "10", "tcp_user_timeout": "20000"}
    return parsed.set(drivername="postgresql+psycopg", query={**timeouts, **parsed.query})
