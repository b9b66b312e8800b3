"""One flaky rule's record: the pull requests that it excused, and when it starts anew."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from datetime import datetime

from sqlalchemy import case, func, select, update

from bot.db.database import Database
from bot.db.tables import pulls
from bot.db.upsert import upsert
from bot.model.digest import digest
from bot.rulebook.flaky_rule import FlakyRule
from bot.scorecard.model import Grade, Score
from bot.scorecard.tables import scores, verdicts

MAX_EXCUSED_PULLS = 100

_NO_RECORD = asdict(Score())


@dataclass(frozen=True, slots=True)
class ExcusedPull:
    number: int
    title: str
    wrongly: bool
    at: datetime


async def excused_by(db: Database, repo_id: int, rule_id: str) -> list[ExcusedPull]:
    """Those where it was wrong first, then the latest."""
    wrongly = func.max(case((verdicts.c.grade == Grade.WRONG, 1), else_=0))
    at, title = func.max(verdicts.c.at), func.max(pulls.c.title)
    of_pull = (pulls.c.repo_id == verdicts.c.repo_id) & (pulls.c.number == verdicts.c.number)
    query = (
        select(verdicts.c.number, title, wrongly, at)
        .select_from(verdicts.outerjoin(pulls, of_pull))
        .where(verdicts.c.repo_id == repo_id, verdicts.c.rule == rule_id)
        .group_by(verdicts.c.number)
        .order_by(wrongly.desc(), at.desc())
        .limit(MAX_EXCUSED_PULLS)
    )
    async with db.read() as conn:
        rows = await conn.execute(query)
    return [
        ExcusedPull(number, name or "", bool(wrong), when) for number, name, wrong, when in rows
    ]


async def restart_changed_rules(db: Database, repo_id: int, rules: Iterable[FlakyRule]) -> None:
    """What an earlier pattern got wrong, or right, says nothing of the one that replaced it."""
    current = {it.id: digest(it.patterns, it.unless, it.jobs) for it in rules if not it.builtin}
    if not current:
        return
    of_rules = (scores.c.repo_id == repo_id) & (scores.c.kind == "rule")
    async with db.read() as conn:
        query = select(scores.c.name, scores.c.patterns).where(of_rules)
        known = dict((await conn.execute(query)).all())
    if not (news := sorted(name for name in current if current[name] != known.get(name))):
        return
    changed = [name for name in news if known.get(name)]
    key = {"repo_id": repo_id, "kind": "rule"}
    rows = [key | _NO_RECORD | {"name": name, "patterns": current[name]} for name in news]
    async with db.write() as conn:
        if changed:
            theirs = (verdicts.c.repo_id == repo_id) & verdicts.c.rule.in_(changed)
            await conn.execute(update(verdicts).where(theirs).values(rule=None))
            stale = of_rules & scores.c.name.in_(changed)
            await conn.execute(update(scores).where(stale).values(_NO_RECORD))
        await conn.execute(upsert(db, scores, ["patterns"]), rows)
