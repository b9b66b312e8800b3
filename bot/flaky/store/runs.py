"""Counts test runs into the tests' histories, each once."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row, bindparam, insert, or_, select, update

from bot.db.database import Database, DbConnection
from bot.db.tables import test_runs, tests
from bot.db.upsert import upsert
from bot.flaky.history import compacted
from bot.flaky.history_updater import HistoryUpdater, PastRun, Record
from bot.flaky.model import Health, Platform
from bot.flaky.runs import Rest, TestRun, job_run_key
from bot.flaky.state import assess
from bot.flaky.store.tests import PLATFORMS, RECENT_FAILURES, RESULTS, STATS
from bot.flaky.tables import trackers
from bot.junit.identity import key_of, leaf_of
from bot.model.digest import digest
from bot.model.jobs import Job
from bot.rulebook.tracker_settings import TrackerSettings

PAST_RUNS_READ = 300
COMMITS_BEFORE_RETIRING = 3
LEAVES_PER_QUERY = 5000


async def watched_leaves(db: Database, repo_id: int) -> frozenset[str]:
    query = select(tests.c.leaf).where(tests.c.repo_id == repo_id, tests.c.watched)
    async with db.read() as conn:
        return frozenset(await conn.scalars(query))


async def uncounted_jobs(
    db: Database, repo_id: int, jobs: Sequence[Job], release: str
) -> list[Job]:
    """Of one run's jobs."""
    query = select(test_runs.c.key).where(
        test_runs.c.repo_id == repo_id, test_runs.c.sha == jobs[0].sha
    )
    async with db.read() as conn:
        counted = set(await conn.scalars(query))
    return [
        job for job in jobs if _row_key(job_run_key(job), Platform(job.key, release)) not in counted
    ]


async def lock_tests(db: Database, conn: DbConnection, repo_id: int) -> None:
    """Keep other writers of the repository's tests waiting until this transaction ends."""
    await conn.execute(upsert(db, trackers, ["repo_id"]), {"repo_id": repo_id})


async def record_test_runs(
    db: Database, repo_id: int, given: Sequence[TestRun], settings: TrackerSettings
) -> int:
    """Count the test runs of one commit. Returns how many had not been counted before."""
    if not given:
        return 0
    async with db.write() as conn:
        await lock_tests(db, conn, repo_id)
        new = await _uncounted(conn, repo_id, given)
        if not new:
            return 0
        past = {
            platform: await _past(conn, repo_id, platform)
            for platform in {test_run.platform for test_run in new if test_run.failure_counts}
        }
        await conn.execute(insert(test_runs), [_run_row(repo_id, test_run) for test_run in new])
        latest_run = await _latest_run(conn, repo_id)
        silent_since = latest_run - timedelta(days=settings.retire_days)
        rows, watched = await _concerned(conn, repo_id, new, silent_since)
        records = {_record_from(row): row for row in rows}
        updater = HistoryUpdater(records, past, watched)
        for test_run in new:
            updater.enter(test_run)
        silent = [r for r, row in records.items() if row.watched and row.last_run_at < silent_since]
        filed = {record for record, row in records.items() if row.issue_id}
        changed = {
            record: _values(record, settings, latest_run, filed=record in filed)
            for record in (*updater.changed, *silent)
        }
        await _save(conn, repo_id, changed)
    return len(new)


def _platform_key(platform: Platform) -> str:
    return digest(platform.job, platform.release)


def _row_key(key: str, platform: Platform) -> str:
    return digest(key, _platform_key(platform))


def _run_row(repo_id: int, test_run: TestRun) -> dict[str, object]:
    return {
        "repo_id": repo_id,
        "key": _row_key(test_run.key, test_run.platform),
        "platform": _platform_key(test_run.platform),
        "sha": test_run.sha,
        "at": test_run.at,
        "ran_at": test_run.ran_at,
        "rest": test_run.rest,
    }


async def _uncounted(conn: DbConnection, repo_id: int, given: Sequence[TestRun]) -> list[TestRun]:
    """A commit keeps the place in the order that its first test run gave it."""
    query = select(test_runs.c.key, test_runs.c.at).where(
        test_runs.c.repo_id == repo_id, test_runs.c.sha == given[0].sha
    )
    counted = {row.key: row.at for row in await conn.execute(query)}
    at = min(counted.values(), default=given[0].at)
    return [
        replace(test_run, at=at)
        for test_run in given
        if _row_key(test_run.key, test_run.platform) not in counted
    ]


async def _past(conn: DbConnection, repo_id: int, platform: Platform) -> list[PastRun]:
    query = (
        select(test_runs.c.sha, test_runs.c.at, test_runs.c.ran_at, test_runs.c.rest)
        .where(test_runs.c.repo_id == repo_id, test_runs.c.platform == _platform_key(platform))
        .order_by(test_runs.c.at.desc())
        .limit(PAST_RUNS_READ)
    )
    rows = (await conn.execute(query)).all()
    return [PastRun(sha, at, ran_at, Rest(rest)) for sha, at, ran_at, rest in reversed(rows)]


async def _latest_run(conn: DbConnection, repo_id: int) -> datetime:
    """A few commits back, so that after a pause every job gets its turn before a test retires."""
    query = (
        select(test_runs.c.at)
        .distinct()
        .where(test_runs.c.repo_id == repo_id)
        .order_by(test_runs.c.at.desc())
        .limit(COMMITS_BEFORE_RETIRING)
    )
    times: list[datetime] = list(await conn.scalars(query))
    return times[-1]


async def _concerned(
    conn: DbConnection, repo_id: int, new: Sequence[TestRun], silent_since: datetime
) -> tuple[Sequence[Row[Any]], int]:
    """The tests that these test runs may change, and how many the repository watches."""
    ours = tests.c.repo_id == repo_id
    brief = select(tests.c.id, tests.c.platforms, tests.c.last_run_at)
    watched = (await conn.execute(brief.where(ours, tests.c.watched))).all()
    platforms = {test_run.platform for test_run in new}
    ids = [
        row.id
        for row in watched
        if not platforms.isdisjoint(PLATFORMS.validate_json(row.platforms))
        or row.last_run_at < silent_since
    ]
    leaves = sorted(
        {leaf_of(key_of(count.name)) for test_run in new for count in test_run.failure_counts}
    )
    if not ids and not leaves:
        return [], len(watched)
    named = tests.c.leaf.in_(leaves[:LEAVES_PER_QUERY])
    query = select(tests).where(ours, or_(tests.c.id.in_(ids), named)).order_by(tests.c.id)
    return (await conn.execute(query)).all(), len(watched)


def _record_from(row: Row[Any]) -> Record:
    plain = ("id", "name", "log_key", "junit_key", "first_seen", "last_seen", "watched")
    return Record(
        **{name: getattr(row, name) for name in plain},
        platforms=list(PLATFORMS.validate_json(row.platforms)),
        results=RESULTS.validate_json(row.results),
        recent_failures=RECENT_FAILURES.validate_json(row.recent_failures),
    )


def _values(
    record: Record, settings: TrackerSettings, latest_run: datetime, *, filed: bool
) -> dict[str, object]:
    results = compacted(record.results)
    stats = assess(results, record.platforms, settings, latest_run)
    if filed and stats.state is Health.HEALTHY:
        # A late result undid what its issue was filed for. It still has to earn its closing.
        eager = settings.model_copy(update={"flakes": 1})
        stats = assess(results, record.platforms, eager, latest_run)
    recent = record.last_seen >= latest_run - timedelta(days=settings.window_days)
    return {
        "log_key": record.log_key,
        "junit_key": record.junit_key,
        "watched": stats.state.unhealthy or recent,
        "unhealthy": stats.state.unhealthy,
        "stats": STATS.dump_json(stats, exclude_defaults=True).decode(),
        "platforms": PLATFORMS.dump_json(tuple(record.platforms)).decode(),
        "first_seen": record.first_seen,
        "last_seen": record.last_seen,
        "last_run_at": max(result.last_at for result in results),
        "results": RESULTS.dump_json(results).decode(),
        "recent_failures": RECENT_FAILURES.dump_json(
            record.recent_failures, exclude_defaults=True
        ).decode(),
    }


async def _save(conn: DbConnection, repo_id: int, changed: dict[Record, dict[str, object]]) -> None:
    added = [
        values
        | {"repo_id": repo_id, "name": record.name, "pulls_hit": 0}
        | {"leaf": record.leaf, "seconds_lost": record.seconds_added}
        for record, values in changed.items()
        if record.id is None
    ]
    updated = [
        values | {"test_id": record.id, "seconds": record.seconds_added}
        for record, values in changed.items()
        if record.id is not None
    ]
    if added:
        await conn.execute(insert(tests), added)
    if updated:
        statement = update(tests).where(tests.c.id == bindparam("test_id"))
        seconds_lost = tests.c.seconds_lost + bindparam("seconds")
        await conn.execute(statement.values(seconds_lost=seconds_lost), updated)
