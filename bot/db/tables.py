"""The tables that several features use. One that a single feature uses is in its folder."""

from sqlalchemy import (
    Boolean,
    Column,
    ForeignKey,
    ForeignKeyConstraint,
    Index,
    Integer,
    LargeBinary,
    Table,
    Text,
    false,
    text,
    true,
)

from bot.db.columns import Id, SafeText, TextList, UtcTime, metadata


def repo_key() -> Column[int]:
    """Deleting a repository's row deletes all that is known about it."""
    return Column("repo_id", Id, ForeignKey("repos.id", ondelete="CASCADE"), primary_key=True)


repos = Table(
    "repos",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("installation_id", Id, nullable=False),
    Column("full_name", SafeText, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("default_branch", SafeText, nullable=False),
    Column("url", SafeText, nullable=False),
    Column("suspended", Boolean, nullable=False, server_default=false()),
    Column("removed_at", UtcTime),
    Column("backfilled_at", UtcTime),
    Column("reconciled_until", UtcTime),
    # As last read, in JSON: the numbers of the open control issues, and the incidents among them.
    Column("control_issues", SafeText),
    Column("incidents", SafeText),
    # Why the default branch's rules are not in force, in JSON.
    Column("rule_problems", SafeText),
)

# One row for each place that may hold rules, including those found empty.
rule_files = Table(
    "rule_files",
    metadata,
    repo_key(),
    Column("path", SafeText, primary_key=True),
    Column("present", Boolean, nullable=False),
    Column("last_good", LargeBinary),
    Column("checked_at", UtcTime, nullable=False),
)

# Answers from GitHub that are costly to ask for again. Any row may be dropped.
cache_entries = Table(
    "memos",
    metadata,
    repo_key(),
    Column("key", SafeText, primary_key=True),
    Column("value", SafeText, nullable=False),
    Column("saved_at", UtcTime, nullable=False),
)

pulls = Table(
    "pulls",
    metadata,
    repo_key(),
    Column("number", Integer, primary_key=True),
    Column("title", SafeText, nullable=False),
    Column("author", SafeText, nullable=False),
    Column("head_sha", SafeText, nullable=False),
    Column("head_branch", SafeText, nullable=False),
    Column("base_branch", SafeText, nullable=False),
    Column("open", Boolean, nullable=False),
    Column("merged", Boolean, nullable=False),
    Column("merge_sha", SafeText),
    Column("active_at", UtcTime, nullable=False),
    Column("report", SafeText),
    # See `bot.triage.store.findings`. NULL where an older release left them within the report.
    Column("findings", SafeText),
    Column("judged_at", UtcTime),
    Column("state", SafeText),
    # GitHub shows the report, and no CI is running that it would wait for.
    Column("settled", Boolean, nullable=False, server_default=false()),
    Column("comment_id", Id),
    Column("published_phase", SafeText),
    Column("published_at", UtcTime),
    Column("progress_edits", Integer, nullable=False, server_default="0"),
    # The pull request as last read, with no more of its body than the issues that it fixes.
    Column("document", SafeText),
    Column("confirmed_at", UtcTime),
    Column("retrying_since", UtcTime),
    Index("pulls_by_head", "repo_id", "head_sha"),
    Index("pulls_by_activity", "repo_id", "open", "active_at"),
)

# The latest merge-queue commit of a pull request.
queue_entries = Table(
    "queue_entries",
    metadata,
    repo_key(),
    Column("number", Integer, primary_key=True),
    Column("sha", SafeText, nullable=False),
    Column("parent_sha", SafeText, nullable=False),
    Column("head_sha", SafeText, nullable=False),
    Column("queued_at", UtcTime, nullable=False),
)

# What would change a pull request's report; see `bot.repos.subscriptions`.
subscriptions = Table(
    "watches",
    metadata,
    repo_key(),
    Column("number", Integer, primary_key=True),
    Column("topic", SafeText, primary_key=True),
    ForeignKeyConstraint(
        ["repo_id", "number"], ["pulls.repo_id", "pulls.number"], ondelete="CASCADE"
    ),
    Index("watches_by_topic", "repo_id", "topic"),
)

# The bot's own check runs. A row without `check_id` is one whose creation may have been lost.
check_runs = Table(
    "check_runs",
    metadata,
    repo_key(),
    Column("number", Integer, primary_key=True),
    Column("sha", SafeText, primary_key=True),
    Column("check_id", Id),
    Column("replaces", Id, nullable=False),
    Column("name", SafeText, nullable=False),
    Column("digest", SafeText, nullable=False),
    Column("completed", Boolean, nullable=False),
    Column("annotations", SafeText, nullable=False),
    ForeignKeyConstraint(
        ["repo_id", "number"], ["pulls.repo_id", "pulls.number"], ondelete="CASCADE"
    ),
)

# Trunk commits. `first_run_at` orders them: once a commit's parent is known, it is moved if need be
# to follow the parent's. A repository's first commit has an empty parent.
commits = Table(
    "commits",
    metadata,
    repo_key(),
    Column("branch", SafeText, primary_key=True),
    Column("sha", SafeText, primary_key=True),
    Column("title", SafeText, nullable=False),
    Column("author", SafeText, nullable=False),
    Column("committed_at", UtcTime, nullable=False),
    Column("first_run_at", UtcTime, nullable=False),
    Column("parent_sha", SafeText),
    Column("has_run", Boolean, nullable=False, server_default=true()),
    Index("commits_by_time", "repo_id", "branch", "first_run_at"),
)

# Each run's latest known state, and the state at which its stored jobs were confirmed.
runs = Table(
    "runs",
    metadata,
    repo_key(),
    Column("id", Id, primary_key=True),
    Column("changed_at", UtcTime, nullable=False),
    Column("listed_at", UtcTime),
    Column("listed_state", SafeText),
    Column("announced_attempt", Integer, nullable=False, server_default="0"),
    Column("sha", SafeText),
    Column("version", SafeText, nullable=False, server_default=text("''")),
    Column("document", SafeText),
    # It ran in the merge queue or on another branch, and stands for the default branch's own run.
    Column("landed", Boolean, nullable=False, server_default=false()),
    # It is trunk's, and failed with no job.
    Column("not_started", Boolean, nullable=False, server_default=false()),
    Index("runs_by_commit", "repo_id", "sha"),
)

# Jobs as their webhooks gave them. One moves to `jobs` when a task wants its run.
job_events = Table(
    "job_events",
    metadata,
    repo_key(),
    Column("id", Id, primary_key=True),
    Column("ended", Boolean, primary_key=True),
    Column("run_id", Id, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("sha", SafeText, nullable=False),
    Column("document", SafeText, nullable=False),
    Column("received_at", UtcTime, nullable=False),
    Index("job_events_by_commit", "repo_id", "sha"),
)

# Commit statuses (whose `app_id` is 0), and check runs that are neither jobs nor the bot's own.
external_checks = Table(
    "external_checks",
    metadata,
    repo_key(),
    Column("sha", SafeText, primary_key=True),
    Column("app_id", Id, primary_key=True),
    Column("id", Id, primary_key=True),
    Column("version", SafeText, nullable=False),
    Column("document", SafeText, nullable=False),
    Column("received_at", UtcTime, nullable=False),
)

# See `bot.ci.ids`.
ci_ids = Table(
    "ci_ids",
    metadata,
    repo_key(),
    Column("address", SafeText, primary_key=True),
    Column("id", Id, nullable=False),
    Column("second", Id, nullable=False),
    Column("kept", Boolean, nullable=False),
    Column("saved_at", UtcTime, nullable=False),
    Index("ci_ids_by_id", "repo_id", "id", unique=True),
    Index("ci_ids_by_second", "repo_id", "second"),
    Index("ci_ids_kept", "repo_id", "kept"),
    Index("ci_ids_by_age", "saved_at"),
)

# What was read in the logs and reports that were uploaded for other systems' checks.
check_uploads = Table(
    "check_uploads",
    metadata,
    repo_key(),
    Column("sha", SafeText, primary_key=True),
    Column("digest", SafeText, primary_key=True),
    Column("document", SafeText, nullable=False),
    Column("received_at", UtcTime, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    repo_key(),
    Column("id", Id, primary_key=True),
    Column("run_id", Id, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("workflow_id", Id, nullable=False),
    Column("workflow", SafeText, nullable=False),
    Column("name", SafeText, nullable=False),
    Column("key", SafeText, nullable=False),
    Column("sha", SafeText, nullable=False),
    Column("branch", SafeText, nullable=False),
    Column("origin", SafeText, nullable=False),
    Column("outcome", SafeText, nullable=False),
    Column("conclusion", SafeText),
    Column("url", SafeText, nullable=False),
    Column("started_at", UtcTime, nullable=False),
    Column("completed_at", UtcTime),
    Column("runner", SafeText, nullable=False),
    Column("step", SafeText),
    Column("step_number", Integer),
    Column("skipped_steps", TextList),
    Column("tolerated", Boolean, nullable=False),
    Column("interrupted", Boolean, nullable=False),
    Column("copied_to", Integer),
    Column("copy_id", Id),
    Column("pull_number", Integer),
    Column("reading", SafeText),
    # See `bot.results.store.failures`. NULL where an older release left them within the reading.
    Column("failure_refs", SafeText),
    Index("jobs_by_commit", "repo_id", "sha", "key"),
    Index("jobs_by_run", "repo_id", "run_id"),
    Index("jobs_by_key", "repo_id", "key", "started_at"),
    Index("jobs_by_age", "started_at"),
)

distinct_failures = Table(
    "distinct_failures",
    metadata,
    repo_key(),
    Column("digest", Text, primary_key=True),
    Column("document", SafeText, nullable=False),
    Column("used_at", UtcTime, nullable=False),
    Index("distinct_failures_by_age", "used_at"),
)

# The first lines of each job's failures, a row each, for queries across jobs.
failures = Table(
    "failures",
    metadata,
    Column("repo_id", Id, primary_key=True),
    Column("job_id", Id, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("signature", SafeText, nullable=False),
    Column("test", SafeText),
    Column("text", SafeText, nullable=False),
    Column("detail", SafeText, nullable=False),
    Column("rule", SafeText),
    Column("generic", Boolean, nullable=False),
    Column("ended_step", Boolean, nullable=False),
    # The flaky rule that matched when the log was read.
    Column("flaky_rule", SafeText),
    Column("seen_at", UtcTime, nullable=False),
    ForeignKeyConstraint(["repo_id", "job_id"], ["jobs.repo_id", "jobs.id"], ondelete="CASCADE"),
    Index("failures_by_signature", "repo_id", "signature", "seen_at"),
    Index("failures_by_time", "repo_id", "seen_at"),
)

# Each name, in lower case, under which GitHub's API has shown a repository, and when it last did.
# Former names stay, because links in old comments use them.
repo_names = Table(
    "repo_names",
    metadata,
    repo_key(),
    Column("name", SafeText, primary_key=True),
    Column("confirmed_at", UtcTime, nullable=False),
)

rollups = Table(
    "rollups",
    metadata,
    repo_key(),
    Column("summary", SafeText, nullable=False),
    Column("document", SafeText, nullable=False),
)

# SQLite numbers rows by itself only for a key of exactly this type.
Serial = Id().with_variant(Integer, "sqlite")


def repo_column() -> Column[int]:
    return Column("repo_id", Id, ForeignKey("repos.id", ondelete="CASCADE"), nullable=False)


# A row for each platform of each run on trunk. It keeps a run from being counted twice, and
# gives a test that fails for the first time its earlier passes.
test_runs = Table(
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
    Column("id", Serial, primary_key=True),
    repo_column(),
    Column("name", SafeText, nullable=False),
    Column("leaf", SafeText, nullable=False),
    Column("log_key", SafeText),
    Column("junit_key", SafeText),
    Column("watched", Boolean, nullable=False),
    Column("ailing", Boolean, key="unhealthy", nullable=False),
    Column("standing", Text, key="stats", nullable=False),
    Column("platforms", Text, nullable=False),
    Column("first_seen", UtcTime, nullable=False),
    Column("last_seen", UtcTime, nullable=False),
    Column("last_run_at", UtcTime, nullable=False),
    Column("pulls_hit", Integer, nullable=False),
    Column("seconds_lost", Id, nullable=False),
    Column("issue_id", Id),
    Column("marks", Text, key="results", nullable=False),
    Column("casebook", Text, key="recent_failures", nullable=False),
    Index("tests_by_leaf", "repo_id", "leaf"),
    Index("tests_watched", "repo_id", "watched"),
    # With the name, a search need not read the rows that it passes over.
    Index("tests_by_harm", "repo_id", "unhealthy", "pulls_hit", "seconds_lost", "id", "name"),
    Index("tests_by_issue", "issue_id"),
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

# The digests of the tokens of those who signed out. Their cookies no longer count.
ended_sessions = Table(
    "ended_sessions",
    metadata,
    Column("digest", Text, primary_key=True),
    Column("ended_at", UtcTime, nullable=False),
)
