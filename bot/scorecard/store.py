"""The verdicts that were given, their grades, and running counts of both."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime

from pydantic import TypeAdapter
from sqlalchemy import case, func, select, update

from bot.db.database import Database, DbConnection
from bot.db.tables import commits, pulls
from bot.db.upsert import upsert
from bot.model.digest import digest
from bot.model.report import Basis
from bot.scorecard.model import Grade, GradedVerdict, Score, Scorecard
from bot.scorecard.tables import scores, verdicts

MAX_SCORES = 5000

_GRADED = TypeAdapter(GradedVerdict)
_COUNTS = ("hits", *(grade.value for grade in Grade))


@dataclass(frozen=True, slots=True)
class MergedVerdict:
    number: int
    base_branch: str
    merge_sha: str
    graded: GradedVerdict


async def scorecard(db: Database, repo_id: int) -> Scorecard:
    query = select(scores).where(scores.c.repo_id == repo_id, scores.c.hits > 0)
    async with db.read() as conn:
        rows = (await conn.execute(query.limit(MAX_SCORES))).mappings().all()
    found = {
        (row["kind"], row["name"]): Score(
            **{field.name: row[field.name] for field in fields(Score)}
        )
        for row in rows
    }
    return Scorecard(
        rules={name: score for (kind, name), score in found.items() if kind == "rule"},
        bases={Basis(name): score for (kind, name), score in found.items() if kind == "basis"},
    )


async def revise_verdicts(
    db: Database,
    repo_id: int,
    number: int,
    revise: Callable[[Sequence[GradedVerdict]], Iterable[GradedVerdict]],
    now: datetime,
) -> None:
    """Save the verdicts that `revise` adds to a pull request's, or changes, and count them."""
    async with db.read() as conn:
        if not list(revise(await _verdicts_of(conn, repo_id, number))):
            return
    pull = select(pulls.c.number).where(pulls.c.repo_id == repo_id, pulls.c.number == number)
    async with db.write() as conn:
        await conn.execute(pull.with_for_update(key_share=True))
        before = {graded.key: graded for graded in await _verdicts_of(conn, repo_id, number)}
        changed = list(revise(list(before.values())))
        if not changed:
            return
        changed = [replace(graded, failed_at=graded.failed_at or now) for graded in changed]
        rows = [_row(graded) | {"repo_id": repo_id, "number": number} for graded in changed]
        await conn.execute(upsert(db, verdicts, ["rule", "grade", "document"]), rows)
        replaced = [before[graded.key] for graded in changed if graded.key in before]
        await _count(db, conn, repo_id, _changes(replaced, changed), _last_hits(changed))


async def merged_verdicts(
    db: Database, repo_id: int, signatures: Collection[str]
) -> list[MergedVerdict]:
    """The verdicts on these failures that stood when their pull requests were merged."""
    of_pull = (pulls.c.repo_id == verdicts.c.repo_id) & (pulls.c.number == verdicts.c.number)
    query = (
        select(verdicts.c.number, pulls.c.base_branch, pulls.c.merge_sha, verdicts.c.document)
        .select_from(verdicts.join(pulls, of_pull))
        .where(
            verdicts.c.repo_id == repo_id,
            verdicts.c.signature.in_(list(signatures)),
            verdicts.c.sha == pulls.c.head_sha,
            pulls.c.merged,
            pulls.c.merge_sha.is_not(None),
        )
        .order_by(verdicts.c.at.desc())
        .limit(100)
    )
    async with db.read() as conn:
        return [
            MergedVerdict(number, base, sha, _GRADED.validate_json(document))
            for number, base, sha, document in await conn.execute(query)
        ]


async def commits_around(
    db: Database, repo_id: int, branch: str, sha: str, count: int
) -> tuple[list[str], list[str]]:
    """The trunk commits before this one, and those from it on; each the nearest first."""
    on_branch = (commits.c.repo_id == repo_id) & (commits.c.branch == branch) & commits.c.has_run
    at, near = commits.c.first_run_at, select(commits.c.sha).where(on_branch).limit(count)
    async with db.read() as conn:
        pivot = await conn.scalar(select(at).where(on_branch, commits.c.sha == sha))
        if pivot is None:
            return [], []
        earlier = await conn.scalars(near.where(at < pivot).order_by(at.desc()))
        later = await conn.scalars(near.where(at >= pivot, commits.c.sha != sha).order_by(at))
        return list(earlier), [sha, *later]


async def _verdicts_of(conn: DbConnection, repo_id: int, number: int) -> list[GradedVerdict]:
    """The column `rule` is emptied when that rule's record starts anew."""
    query = select(verdicts.c.document, verdicts.c.rule).where(
        verdicts.c.repo_id == repo_id, verdicts.c.number == number
    )
    rows = await conn.execute(query)
    return [replace(_GRADED.validate_json(document), rule=rule) for document, rule in rows]


def _row(graded: GradedVerdict) -> dict[str, object]:
    return {
        "key": digest(graded.key),
        "sha": graded.sha,
        "signature": graded.signature,
        "rule": graded.rule,
        "grade": graded.grade,
        "at": graded.failed_at,
        "document": _GRADED.dump_json(graded, exclude_defaults=True).decode(),
    }


def _scores_of(graded: GradedVerdict) -> list[tuple[str, str]]:
    return [("basis", graded.basis), *([("rule", graded.rule)] if graded.rule else [])]


def _last_hits(some: Iterable[GradedVerdict]) -> dict[tuple[str, str], datetime]:
    hits = ((it.failed_at, score) for it in some if it.failed_at for score in _scores_of(it))
    return {score: at for at, score in sorted(hits)}


def _changes(
    old: Iterable[GradedVerdict], new: Iterable[GradedVerdict]
) -> dict[tuple[str, str], Counter[str]]:
    changes: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for step, some in ((-1, old), (1, new)):
        for graded in some:
            for score in _scores_of(graded):
                changes[score]["hits"] += step
                if graded.grade:
                    changes[score][graded.grade] += step
    return changes


async def _count(
    db: Database,
    conn: DbConnection,
    repo_id: int,
    changes: dict[tuple[str, str], Counter[str]],
    last_hits: dict[tuple[str, str], datetime],
) -> None:
    # In one order everywhere, so that two transactions cannot deadlock.
    for (kind, name), change in sorted(changes.items()):
        key = {"repo_id": repo_id, "kind": kind, "name": name}
        counts = {column: change[column] for column in _COUNTS}
        hit = last_hits[kind, name] if change["hits"] > 0 else None
        insert = db.insert(scores).values({**key, **counts, "last_hit": hit, "wrong_pulls": 0})
        old, new = scores.c.last_hit, insert.excluded.last_hit
        added = {column: scores.c[column] + count for column, count in counts.items()}
        latest = {"last_hit": case((new > old, new), else_=func.coalesce(old, new))}
        await conn.execute(
            insert.on_conflict_do_update(index_elements=list(key), set_={**added, **latest})
        )
        if kind == "rule" and change[Grade.WRONG]:
            wrong_pulls = select(func.count(verdicts.c.number.distinct())).where(
                verdicts.c.repo_id == repo_id,
                verdicts.c.rule == name,
                verdicts.c.grade == Grade.WRONG,
            )
            await conn.execute(
                update(scores).filter_by(**key).values(wrong_pulls=wrong_pulls.scalar_subquery())
            )
