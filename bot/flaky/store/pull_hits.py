"""Counts the pull requests that a test has hit, and the time that it has cost them."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import bindparam, delete, insert, select, update

from bot.db.database import Database, DbConnection
from bot.db.tables import tests
from bot.flaky.model import TrackedTest
from bot.flaky.runs import seconds_of
from bot.flaky.store.runs import lock_tests
from bot.flaky.store.tests import MAX_NAMES, tests_named
from bot.flaky.tables import pull_hits, untracked_hits
from bot.junit.identity import key_of, leaf_of, plain_name
from bot.model.jobs import Job

MAX_UNTRACKED_HITS = 2000
"""At a time."""

_Stored = dict[tuple[int, int], tuple[int, int]]
"""By test and job, the pull request's number and the seconds lost."""


class JobHit(NamedTuple):
    """A job of a pull request failed in a test, through no fault of its own."""

    job_id: int
    test: str
    number: int
    url: str
    at: datetime
    seconds: int


def hits_of(job: Job, number: int, names: Collection[str]) -> list[JobHit]:
    at, names = job.completed_at or job.started_at, set(map(plain_name, names))
    return [
        JobHit(job.id, name, number, job.log_url, at, seconds_of(job) // len(names))
        for name in sorted(names)
    ]


def _by_test_and_job(
    hits: Sequence[JobHit], tracked: Mapping[str, TrackedTest]
) -> dict[tuple[int, int], JobHit]:
    return {(tracked[hit.test].id, hit.job_id): hit for hit in hits if hit.test in tracked}


async def add_hits(
    db: Database, repo_id: int, hits: Sequence[JobHit], tracked: Mapping[str, TrackedTest]
) -> bool:
    """True if a tracked test's figures have changed."""
    if untracked := [hit for hit in hits if hit.test not in tracked][:MAX_UNTRACKED_HITS]:
        rows = [
            hit._asdict() | {"repo_id": repo_id, "leaf": leaf_of(key_of(hit.test))}
            for hit in sorted(untracked)
        ]
        async with db.write() as conn:
            await conn.execute(db.insert(untracked_hits).on_conflict_do_nothing(), rows)
    if not (wanted := _by_test_and_job(hits, tracked)):
        return False
    async with db.read() as conn:
        if wanted.keys() <= (await _stored(conn, wanted)).keys():
            return False
    async with db.write() as conn:
        await lock_tests(db, conn, repo_id)
        known = await _stored(conn, wanted)
        rows = [
            {name: getattr(hit, name) for name in ("job_id", "number", "url", "at", "seconds")}
            | {"repo_id": repo_id, "test_id": test_id}
            for (test_id, job_id), hit in wanted.items()
            if (test_id, job_id) not in known
        ]
        if rows:
            await conn.execute(insert(pull_hits), rows)
            await _recount(conn, known, await _stored(conn, wanted))
    return bool(rows)


async def withdraw_hits(
    db: Database, repo_id: int, hits: Sequence[JobHit], tracked: Mapping[str, TrackedTest]
) -> bool:
    """They were the pull request's fault after all. True if a tracked test's figures change."""
    if not hits:
        return False
    wanted = _by_test_and_job(hits, tracked)
    of_jobs = select(untracked_hits.c.job_id, untracked_hits.c.test).where(
        untracked_hits.c.repo_id == repo_id,
        untracked_hits.c.job_id.in_({hit.job_id for hit in hits}),
    )
    async with db.read() as conn:
        untracked = {(hit.job_id, hit.test) for hit in hits}.intersection(
            map(tuple, await conn.execute(of_jobs))
        )
        stale = wanted.keys() & (await _stored(conn, wanted)).keys()
    await _forget_untracked(db, repo_id, untracked)
    if stale:
        one = (pull_hits.c.test_id == bindparam("test")) & (pull_hits.c.job_id == bindparam("job"))
        async with db.write() as conn:
            await lock_tests(db, conn, repo_id)
            known = await _stored(conn, wanted)
            await conn.execute(delete(pull_hits).where(one), _keys(stale, "test", "job"))
            await _recount(conn, known, await _stored(conn, wanted))
    return bool(stale)


async def adopt_hits(db: Database, repo_id: int, names: Collection[str]) -> None:
    """These tests have failed on trunk, so the pull requests that they hit earlier now count."""
    if not (leaves := sorted({leaf_of(key_of(name)) for name in names})[:MAX_NAMES]):
        return
    query = select(*untracked_hits.c[*JobHit._fields]).where(
        untracked_hits.c.repo_id == repo_id, untracked_hits.c.leaf.in_(leaves)
    )
    async with db.read() as conn:
        earlier = [JobHit(*row) for row in await conn.execute(query.limit(MAX_UNTRACKED_HITS))]
    tracked = await tests_named(db, repo_id, {hit.test for hit in earlier})
    adopted = [hit for hit in earlier if hit.test in tracked]
    await add_hits(db, repo_id, adopted, tracked)
    await _forget_untracked(db, repo_id, {(hit.job_id, hit.test) for hit in adopted})


async def _forget_untracked(db: Database, repo_id: int, keys: Collection[tuple[int, str]]) -> None:
    statement = delete(untracked_hits).where(
        untracked_hits.c.repo_id == repo_id,
        untracked_hits.c.job_id == bindparam("job"),
        untracked_hits.c.test == bindparam("name"),
    )
    if keys:
        async with db.write() as conn:
            await conn.execute(statement, _keys(keys, "job", "name"))


def _keys(keys: Collection[tuple[int, Any]], *names: str) -> list[dict[str, Any]]:
    return [dict(zip(names, key, strict=True)) for key in sorted(keys)]


async def _stored(conn: DbConnection, hits: Mapping[tuple[int, int], JobHit]) -> _Stored:
    """All the hits of these tests on these pull requests."""
    if not hits:
        return {}
    query = select(*pull_hits.c["test_id", "job_id", "number", "seconds"]).where(
        pull_hits.c.test_id.in_({test_id for test_id, _ in hits}),
        pull_hits.c.number.in_({hit.number for hit in hits.values()}),
    )
    return {(test, job): (number, lost) for test, job, number, lost in await conn.execute(query)}


async def _recount(conn: DbConnection, before: _Stored, after: _Stored) -> None:
    """By the difference, as a test's totals outlast its oldest hits."""
    pulls, seconds = Counter[int](), Counter[int]()
    for step, stored in ((-1, before), (1, after)):
        for test_id, _ in {(test_id, number) for (test_id, _), (number, _) in stored.items()}:
            pulls[test_id] += step
        for (test_id, _), (_, lost) in stored.items():
            seconds[test_id] += step * lost
    statement = (
        update(tests)
        .where(tests.c.id == bindparam("test"))
        .values(
            pulls_hit=tests.c.pulls_hit + bindparam("pulls"),
            seconds_lost=tests.c.seconds_lost + bindparam("seconds"),
        )
    )
    if rows := [{"test": it, "pulls": pulls[it], "seconds": seconds[it]} for it in sorted(pulls)]:
        await conn.execute(statement, rows)
