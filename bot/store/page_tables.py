"""The tables of the pages."""

from sqlalchemy import Column, Table

from bot.store.columns import SafeText, UtcTime, metadata
from bot.store.tables import repo_key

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
