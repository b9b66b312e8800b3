"""The tables of the scorecard."""

from sqlalchemy import Column, Index, Integer, Table, Text

from bot.db.columns import SafeText, UtcTime, metadata
from bot.db.tables import repo_key

verdicts = Table(
    "calls",
    metadata,
    repo_key(),
    Column("number", Integer, primary_key=True),
    Column("key", Text, primary_key=True),
    Column("sha", Text, nullable=False),
    Column("signature", Text, nullable=False),
    Column("rule", SafeText),
    Column("grade", Text),
    Column("at", UtcTime, nullable=False),
    Column("document", Text, nullable=False),
    Index("calls_by_signature", "repo_id", "signature"),
    Index("calls_by_rule", "repo_id", "rule", "grade"),
    Index("calls_by_age", "at"),
)

scores = Table(
    "scores",
    metadata,
    repo_key(),
    Column("kind", Text, primary_key=True),
    Column("name", SafeText, primary_key=True),
    Column("hits", Integer, nullable=False),
    Column("right", Integer, nullable=False),
    Column("wrong", Integer, nullable=False),
    Column("missed", Integer, nullable=False),
    Column("wrong_pulls", Integer, nullable=False),
    Column("last_hit", UtcTime),
    # For a repository's own rule, the digest of the patterns that these counts are of.
    Column("patterns", Text),
)
