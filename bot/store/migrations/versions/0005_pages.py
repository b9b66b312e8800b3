"""What the pages need."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "repo_names",
        sa.Column(
            "repo_id",
            sa.BigInteger,
            sa.ForeignKey("repos.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("confirmed_at", sa.DateTime, nullable=False),
    )
