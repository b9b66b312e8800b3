"""The pull requests that a sweep looks at."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import select

from bot.store.database import Database
from bot.store.tables import pulls


@dataclass(frozen=True, slots=True)
class OpenPull:
    number: int
    head_sha: str
    settled: bool
    has_comment: bool


async def open_pulls(db: Database, repo_id: int, active_since: datetime) -> list[OpenPull]:
    """The most recently active first."""
    query = (
        select(pulls.c.number, pulls.c.head_sha, pulls.c.settled, pulls.c.comment_id.is_not(None))
        .where(pulls.c.repo_id == repo_id, pulls.c.open, pulls.c.active_at >= active_since)
        .order_by(pulls.c.active_at.desc())
    )
    async with db.read() as conn:
        return [OpenPull(*row) for row in await conn.execute(query)]
