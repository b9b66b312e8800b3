"""The tables of the flaky-test tracker."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text, false

from bot.db.columns import Id, SafeText, UtcTime, metadata
from bot.db.tables import Serial, repo_column, repo_key

# Writers of a repository's tests lock its row here.
trackers = Table(
    "trackers",
    metadata,
    repo_key(),
    # The quota of issue edits: when those made so far would have ended, had they been spaced out.
    Column("edits_paid_until", UtcTime),
)

pull_hits = Table(
    "pull_hits",
    metadata,
    Column("test_id", Id, ForeignKey("tests.id", ondelete="CASCADE"), primary_key=True),
    Column("job_id", Id, primary_key=True),
    repo_column(),
    Column("number", Integer, nullable=False),
    Column("url", SafeText, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("seconds", Integer, nullable=False, server_default="0"),
    Index("pull_hits_by_pull", "test_id", "number"),
    Index("pull_hits_by_time", "test_id", "at"),
)

# The hits of a test that has not failed on trunk. They move to `pull_hits` when it does.
untracked_hits = Table(
    "untracked_hits",
    metadata,
    repo_key(),
    Column("job_id", Id, primary_key=True),
    Column("test", SafeText, primary_key=True),
    Column("leaf", SafeText, nullable=False),
    Column("number", Integer, nullable=False),
    Column("url", SafeText, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("seconds", Integer, nullable=False),
    Index("untracked_hits_by_leaf", "repo_id", "leaf"),
)

tracked_issues = Table(
    "tickets",
    metadata,
    Column("id", Serial, primary_key=True),
    repo_column(),
    Column("number", Integer),
    Column("url", SafeText),
    Column("state", Text, nullable=False),
    Column("opened_at", UtcTime),
    Column("document", Text, nullable=False),
    Index("tickets_by_number", "repo_id", "number"),
    Index("tickets_by_state", "repo_id", "state"),
)

upload_tokens = Table(
    "upload_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    repo_column(),
    Column("label", SafeText, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("for_pulls", Boolean, nullable=False, server_default=false()),
)
