"""Where a repository's rules files were found, the last good text of each, and their faults."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import select, update

from bot.db.database import Database
from bot.db.tables import repos, rule_files
from bot.model.rule_files import FORMATS, RuleFile, RuleProblem

_PROBLEMS = TypeAdapter(tuple[RuleProblem, ...])


@dataclass(frozen=True, slots=True, kw_only=True)
class RulePlace:
    path: str
    present: bool
    last_good: bytes | None
    checked_at: datetime


async def rule_places(db: Database, repo_id: int) -> dict[str, RulePlace]:
    columns = [column for column in rule_files.c if column.name != "repo_id"]
    async with db.read() as conn:
        rows = await conn.execute(select(*columns).where(rule_files.c.repo_id == repo_id))
        return {row["path"]: RulePlace(**row) for row in rows.mappings()}


async def save_rule_places(db: Database, repo_id: int, places: Sequence[RulePlace]) -> None:
    """All or none, and never over what a later read has found."""
    insert = db.insert(rule_files)
    statement = insert.on_conflict_do_update(
        index_elements=list(rule_files.primary_key),
        set_={name: insert.excluded[name] for name in ("present", "last_good", "checked_at")},
        where=insert.excluded.checked_at >= rule_files.c.checked_at,
    )
    rows = [{"repo_id": repo_id} | asdict(it) for it in sorted(places, key=lambda it: it.path)]
    if rows:
        async with db.write() as conn:
            await conn.execute(statement, rows)


async def rules_in_force(db: Database, repo_id: int) -> tuple[RuleFile, ...]:
    """The files to give `load_rulebook`, without asking GitHub."""
    places = await rule_places(db, repo_id)
    return tuple(
        RuleFile(path, place.last_good)
        for paths in FORMATS
        for path in paths
        if (place := places.get(path)) and place.last_good is not None
    )


async def rule_problems(db: Database, repo_id: int) -> tuple[RuleProblem, ...]:
    async with db.read() as conn:
        stored = await conn.scalar(select(repos.c.rule_problems).where(repos.c.id == repo_id))
    return _PROBLEMS.validate_json(stored or "[]")


async def save_rule_problems(db: Database, repo_id: int, problems: tuple[RuleProblem, ...]) -> None:
    stored = _PROBLEMS.dump_json(problems).decode()
    async with db.write() as conn:
        await conn.execute(update(repos).where(repos.c.id == repo_id).values(rule_problems=stored))
