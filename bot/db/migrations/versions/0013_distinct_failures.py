"""Each failure stored once, hits of tests not yet tracked, and more about rules."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def _repo_key() -> sa.Column[int]:
    repo = sa.ForeignKey("repos.id", ondelete="CASCADE")
    return sa.Column("repo_id", sa.BigInteger, repo, primary_key=True)


def upgrade() -> None:
    op.create_table(
        "distinct_failures",
        _repo_key(),
        sa.Column("digest", sa.Text, primary_key=True),
        sa.Column("document", sa.Text, nullable=False),
        sa.Column("used_at", sa.DateTime, nullable=False),
    )
    op.create_index("distinct_failures_by_age", "distinct_failures", ["used_at"])
    op.add_column("jobs", sa.Column("failure_refs", sa.Text))
    op.add_column("pulls", sa.Column("findings", sa.Text))
    op.create_table(
        "untracked_hits",
        _repo_key(),
        sa.Column("job_id", sa.BigInteger, primary_key=True),
        sa.Column("test", sa.Text, primary_key=True),
        sa.Column("leaf", sa.Text, nullable=False),
        sa.Column("number", sa.Integer, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("at", sa.DateTime, nullable=False),
        sa.Column("seconds", sa.Integer, nullable=False),
    )
    op.create_index("untracked_hits_by_leaf", "untracked_hits", ["repo_id", "leaf"])
    op.add_column("pull_hits", sa.Column("seconds", sa.Integer, nullable=False, server_default="0"))
    op.add_column("scores", sa.Column("patterns", sa.Text))
    op.add_column("repos", sa.Column("rule_problems", sa.Text))
