"""The tables of the flaky-test tracker and the scorecard."""

from sqlalchemy import Boolean, Column, ForeignKey, Index, Integer, Table, Text

from bot.store.columns import Id, SafeText, UtcTime, metadata
from bot.store.tables import repo_key

# SQLite numbers rows by itself only for a key of exactly this type.
_Serial = Id().with_variant(Integer, "sqlite")


def _repo_id() -> Column[int]:
    return Column("repo_id", Id, ForeignKey("repos.id", ondelete="CASCADE"), nullable=False)


# Writers of a repository's tests lock its row here.
trackers = Table("trackers", metadata, repo_key())

# A row for each platform of each run on trunk. It keeps a run from being counted twice, and
# gives a test that fails for the first time its earlier passes.
trials = Table(
    "trials",
    metadata,
    repo_key(),
    Column("key", Text, primary_key=True),
    Column("platform", Text, nullable=False),
    Column("sha", Text, nullable=False),
    Column("at", UtcTime, nullable=False),
    Column("ran_at", UtcTime, nullable=False),
    Column("rest", Text, nullable=False),
    Index("trials_by_platform", "repo_id", "platform", "at"),
    Index("trials_by_commit", "repo_id", "sha"),
    Index("trials_by_time", "repo_id", "at"),
    Index("trials_by_age", "ran_at"),
)

tests = Table(
    "tests",
    metadata,
    Column("id", _Serial, primary_key=True),
    _repo_id(),
    Column("name", SafeText, nullable=False),
    Column("leaf", SafeText, nullable=False),
    Column("log_key", SafeText),
    Column("junit_key", SafeText),
    Column("watched", Boolean, nullable=False),
    Column("ailing", Boolean, nullable=False),
    Column("standing", Text, nullable=False),
    Column("platforms", Text, nullable=False),
    Column("first_seen", UtcTime, nullable=False),
    Column("last_seen", UtcTime, nullable=False),
    Column("last_run_at", UtcTime, nullable=False),
    Column("pulls_hit", Integer, nullable=False),
    Column("seconds_lost", Id, nullable=False),
    Column("issue_id", Id),
    Column("marks", Text, nullable=False),
    Column("casebook", Text, nullable=False),
    Index("tests_by_leaf", "repo_id", "leaf"),
    Index("tests_watched", "repo_id", "watched"),
    # With the name, a search need not read the rows that it passes over.
    Index("tests_by_harm", "repo_id", "ailing", "pulls_hit", "seconds_lost", "id", "name"),
    Index("tests_by_issue", "issue_id"),
)

pull_hits = Table(
    "pull_hits",
    metadata,
    Column("test_id", Id, ForeignKey("tests.id", ondelete="CASCADE"), primary_key=True),
    Column("job_id", Id, primary_key=True),
    _repo_id(),
    Column("number", Integer, nullable=False),
    Column("url", SafeText, nullable=False),
    Column("at", UtcTime, nullable=False),
    Index("pull_hits_by_pull", "test_id", "number"),
    Index("pull_hits_by_time", "test_id", "at"),
)

tickets = Table(
    "tickets",
    metadata,
    Column("id", _Serial, primary_key=True),
    _repo_id(),
    Column("number", Integer),
    Column("url", SafeText),
    Column("state", Text, nullable=False),
    Column("opened_at", UtcTime),
    Column("document", Text, nullable=False),
    Index("tickets_by_number", "repo_id", "number"),
    Index("tickets_by_state", "repo_id", "state"),
)

artifacts = Table(
    "artifacts",
    metadata,
    repo_key(),
    Column("id", Id, primary_key=True),
    Column("run_id", Id, nullable=False),
    Column("sha", Text, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("document", Text, nullable=False),
    Index("artifacts_by_commit", "repo_id", "sha"),
    Index("artifacts_by_age", "created_at"),
)

upload_tokens = Table(
    "upload_tokens",
    metadata,
    Column("digest", Text, primary_key=True),
    _repo_id(),
    Column("label", SafeText, nullable=False),
    Column("created_at", UtcTime, nullable=False),
)

calls = Table(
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
)
