"""The one statement that SQLite and PostgreSQL each build in their own way."""

from typing import TYPE_CHECKING, TypeAlias

from sqlalchemy import Table
from sqlalchemy.dialects import sqlite

if TYPE_CHECKING:
    from sqlalchemy.dialects import postgresql

ConflictInsert: TypeAlias = "sqlite.Insert | postgresql.Insert"
"""It has `on_conflict_do_update` and `on_conflict_do_nothing`."""


def insert_into(table: Table, *, is_sqlite: bool) -> ConflictInsert:
    if is_sqlite:
        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql  # Slow to load, and short commands use SQLite.

    return postgresql.insert(table)
