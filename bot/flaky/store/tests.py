"""Reads about tracked tests, for pages and issues."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any
from unicodedata import normalize

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Row, Select, select

from bot.db.database import Database
from bot.db.tables import tests
from bot.flaky.history import days
from bot.flaky.history_updater import Identity, identify
from bot.flaky.model import (
    CommitResult,
    IssueState,
    Platform,
    PullHit,
    RecentFailures,
    TestDetails,
    TestStats,
    TrackedTest,
)
from bot.flaky.tables import pull_hits, tracked_issues
from bot.junit.identity import key_of, leaf_of
from bot.model.report import Link

STATS = TypeAdapter(TestStats)
PLATFORMS = TypeAdapter(tuple[Platform, ...])
RESULTS = TypeAdapter(list[CommitResult])
RECENT_FAILURES = TypeAdapter(RecentFailures)
MAX_HITS_READ = 300
MAX_NAMES = 2000

_PLAIN = ("id", "name", "first_seen", "last_seen", "pulls_hit", "seconds_lost")
_BY_HARM = (tests.c.unhealthy, tests.c.pulls_hit, tests.c.seconds_lost, tests.c.id)


def select_tests(repo_id: int, *conditions: ColumnElement[bool]) -> Select[Any]:
    """Rows for `tracked_from`, the most harmful first."""
    linked = (tracked_issues.c.id == tests.c.issue_id) & (
        tracked_issues.c.state != IssueState.DELETED
    )
    columns = [tests.c[name] for name in (*_PLAIN, "stats", "platforms", "issue_id")]
    return (
        select(*columns, tracked_issues.c.number, tracked_issues.c.url)
        .select_from(tests.outerjoin(tracked_issues, linked))
        .where(tests.c.repo_id == repo_id, *conditions)
        .order_by(*(column.desc() for column in _BY_HARM))
    )


def tracked_from(row: Row[Any]) -> TrackedTest:
    return TrackedTest(
        **{name: getattr(row, name) for name in _PLAIN},
        stats=STATS.validate_json(row.stats),
        platforms=PLATFORMS.validate_json(row.platforms),
        issue=Link(f"#{row.number}", row.url) if row.number else None,
    )


async def ranked_tests(
    db: Database, repo_id: int, search: str = "", limit: int = 50, offset: int = 0
) -> list[TrackedTest]:
    """Flaky and broken tests first, then by pull requests hit and by time lost."""
    query = select_tests(repo_id).limit(limit).offset(offset)
    async with db.read() as conn:
        if search:
            names = select(tests.c.id, tests.c.name).where(tests.c.repo_id == repo_id)
            by_harm = (await conn.execute(names.order_by(*(c.desc() for c in _BY_HARM)))).all()
            ids = await asyncio.to_thread(_matching, by_harm, search)
            query = select_tests(repo_id, tests.c.id.in_(ids[offset : offset + limit]))
        return [tracked_from(row) for row in await conn.execute(query)]


def _matching(names: Iterable[Any], search: str) -> list[int]:
    """In any spelling of a test's name. Neither database folds the case of every alphabet."""
    typed, words = _folded(search).split(), _folded(key_of(search)).split()
    folded = ((id_, _folded(name)) for id_, name in names)
    return [
        id_
        for id_, name in folded
        if all(word in name for word in typed) or all(word in name for word in words)
    ]


def _folded(text: str) -> str:
    return normalize("NFC", text).casefold()


async def details_of(db: Database, repo_id: int, test_id: int) -> TestDetails | None:
    query = select_tests(repo_id, tests.c.id == test_id).add_columns(
        tests.c.results, tests.c.recent_failures
    )
    latest_hits = (
        select(pull_hits.c.number, pull_hits.c.url, pull_hits.c.at)
        .where(pull_hits.c.test_id == test_id)
        .order_by(pull_hits.c.at.desc())
        .limit(MAX_HITS_READ)
    )
    hits: dict[int, PullHit] = {}
    async with db.read() as conn:
        row = (await conn.execute(query)).first()
        if row is None:
            return None
        for hit in (await conn.execute(latest_hits)).mappings():
            hits.setdefault(hit["number"], PullHit(**hit))
    return TestDetails(
        test=tracked_from(row),
        days=days(RESULTS.validate_json(row.results)),
        recent_failures=RECENT_FAILURES.validate_json(row.recent_failures),
        hits=tuple(hits.values()),
    )


async def tests_ending_in(db: Database, repo_id: int, leaves: Collection[str]) -> list[TrackedTest]:
    if not leaves:
        return []
    query = select_tests(repo_id, tests.c.leaf.in_(leaves))
    async with db.read() as conn:
        return [tracked_from(row) for row in await conn.execute(query)]


async def tests_named(db: Database, repo_id: int, names: Collection[str]) -> dict[str, TrackedTest]:
    keys = {name: key_of(name) for name in sorted(names)[:MAX_NAMES]}
    if not keys:
        return {}
    named = tests.c.leaf.in_({leaf_of(key) for key in keys.values()})
    query = select_tests(repo_id, named).add_columns(tests.c.log_key, tests.c.junit_key)
    by_leaf: dict[str, dict[Identity, TrackedTest]] = defaultdict(dict)
    async with db.read() as conn:
        for row in await conn.execute(query):
            identity = Identity(log_key=row.log_key, junit_key=row.junit_key)
            by_leaf[identity.leaf][identity] = tracked_from(row)
    found = {}
    for name, key in keys.items():
        namesakes = by_leaf[leaf_of(key)]
        as_logged = identify(namesakes, key, from_junit=False)
        if known := as_logged or next((one for one in namesakes if one.junit_key == key), None):
            found[name] = namesakes[known]
    return found
