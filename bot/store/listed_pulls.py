"""What the pages list of a repository's pull requests."""

import asyncio
from collections.abc import Collection

from sqlalchemy import select

from bot.model.report import Report
from bot.store.database import Database
from bot.store.pulls import REPORT
from bot.store.tables import pulls


async def open_reports(db: Database, repo_id: int, limit: int, offset: int) -> list[Report]:
    """The most recently active first."""
    query = (
        select(pulls.c.report)
        .where(pulls.c.repo_id == repo_id, pulls.c.open, pulls.c.report.is_not(None))
        .order_by(pulls.c.active_at.desc())
    )
    async with db.read() as conn:
        stored = (await conn.scalars(query.limit(limit).offset(offset))).all()
    return await asyncio.to_thread(lambda: [REPORT.validate_json(report) for report in stored])


async def pull_titles(db: Database, repo_id: int, numbers: Collection[int]) -> dict[int, str]:
    query = select(pulls.c.number, pulls.c.title).where(
        pulls.c.repo_id == repo_id, pulls.c.number.in_(numbers)
    )
    async with db.read() as conn:
        return dict((await conn.execute(query)).all())
