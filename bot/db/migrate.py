"""Applies the migrations, safely when several processes start at once."""

import fcntl
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, NullPool, create_engine, func, select

from bot.db.columns import metadata
from bot.db.sqlite import BUSY_TIMEOUT

SCHEMA_LOCK = int.from_bytes(b"whyred")
_ALEMBIC = threading.Lock()  # It keeps the running migration in a global.


class DatabaseError(Exception):
    """The database cannot be used. The message says why, without the password."""


def migrate(url: URL, revision: str = "head") -> None:
    """One transaction, so that a crash leaves the schema as it was."""
    # Imported here because it is slow to load, and `create_tables` does without.
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config()
    config.set_main_option("script_location", "bot.db:migrations")
    with _ALEMBIC, schema_lock(url) as connection:
        if connection.dialect.name == "sqlite":
            # Foreign keys stay off here: SQLite alters a table by copying and dropping it.
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        connection.execute(select(1))  # Begins the transaction, so that alembic does not.
        try:
            command.upgrade(config, revision)
        except CommandError as error:
            raise DatabaseError(
                f"the database was written by a newer whyred; upgrade this one ({error})"
            ) from None
        connection.commit()


def create_tables(url: URL) -> None:
    """In a new SQLite file that ends with the process: those that the loaded modules define."""
    with schema_lock(url) as connection:
        connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        metadata.create_all(connection, checkfirst=False)
        connection.commit()


@contextmanager
def schema_lock(url: URL) -> Iterator[Connection]:
    """Keeps other processes from changing the schema. A crash releases it."""
    if url.get_backend_name() == "sqlite":
        lock = Path(f"{url.database}.lock")
        lock.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        options = {"timeout": BUSY_TIMEOUT, "isolation_level": None}
        engine = create_engine(url, poolclass=NullPool, connect_args=options)
        with lock.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            with engine.connect() as connection:
                yield connection
    else:
        with create_engine(url, poolclass=NullPool).connect() as connection:
            connection.execute(select(func.pg_advisory_xact_lock(SCHEMA_LOCK)))
            yield connection
