"""Insert a row, or update the one with its primary key."""

from collections.abc import Iterable

from sqlalchemy import Insert, Table

from bot.store.database import Database


def upsert(db: Database, table: Table, updated: Iterable[str]) -> Insert:
    """A statement to execute with one or many rows. An existing row gets only `updated`."""
    insert = db.insert(table)
    return insert.on_conflict_do_update(
        index_elements=list(table.primary_key),
        set_={name: insert.excluded[name] for name in updated},
    )
