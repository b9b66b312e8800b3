"""Insert a row, or update the one with its primary key."""

from collections.abc import Iterable
from functools import cache

from sqlalchemy import Insert, Table

from bot.db.database import Database
from bot.db.dialect import insert_into


def upsert(db: Database, table: Table, updated: Iterable[str]) -> Insert:
    """A statement to execute with one or many rows. An existing row gets only `updated`."""
    return _upsert(db.is_sqlite, table, tuple(updated))


def upsert_newer(db: Database, table: Table, updated: Iterable[str]) -> Insert:
    """Like `upsert`, but a row is not replaced by one with a lower `version`."""
    return _upsert(db.is_sqlite, table, (*updated, "version"), versioned=True)


@cache  # Building a statement costs more than running it.
def _upsert(
    is_sqlite: bool, table: Table, updated: tuple[str, ...], versioned: bool = False
) -> Insert:
    insert = insert_into(table, is_sqlite=is_sqlite)
    return insert.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: insert.excluded[name] for name in updated},
        where=insert.excluded.version >= table.c.version if versioned else None,
    )
