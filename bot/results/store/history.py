"""Questions about past results that verdicts rest on."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import datetime
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, RowMapping, Select, case, exists, func, or_, select

from bot.db.database import Database
from bot.db.tables import failures, jobs, pulls
from bot.model.facts import FailedElsewhere, Flip
from bot.model.failure import Failure
from bot.model.jobs import FIRST_ASSIGNED_ID, Job, Origin, Outcome, full_name_of
from bot.model.repo import Pull
from bot.results.store.jobs import jobs_from, select_jobs, select_rows

MAX_OLDER_FLIPS = 200
MAX_FAILED_ELSEWHERE = 50

_FAILED_JOBS = failures.join(
    jobs, (jobs.c.repo_id == failures.c.repo_id) & (jobs.c.id == failures.c.job_id)
)
_WITH_PULLS = _FAILED_JOBS.outerjoin(
    pulls, (pulls.c.repo_id == jobs.c.repo_id) & (pulls.c.number == jobs.c.pull_number)
)
_FINISHED = jobs.c.outcome.in_([Outcome.PASSED, Outcome.FAILED])


def _by_others(pull: Pull) -> ColumnElement[bool]:
    """Trunk, or another author's pull request."""
    return (jobs.c.sha != pull.head_sha) & or_(
        jobs.c.origin == Origin.TRUNK,
        (pulls.c.number != pull.number) & (pulls.c.author != pull.author),
    )


@cache  # An alias of a table costs more to build than these queries do to run.
def has_flipped() -> ColumnElement[bool]:
    """Whether a row of `jobs` also passed on the very same code."""
    passed = jobs.alias("passed")
    return exists().where(
        *(passed.c[column] == jobs.c[column] for column in ("repo_id", "sha", "key", "name")),
        passed.c.outcome == Outcome.PASSED,
        # Two runs of one PR commit may have been merged onto different bases.
        or_(
            (passed.c.run_id == jobs.c.run_id) & (passed.c.attempt != jobs.c.attempt),
            (passed.c.run_id != jobs.c.run_id)
            & (passed.c.origin == Origin.TRUNK)
            & (jobs.c.origin == Origin.TRUNK),
        ),
    )


@cache
def _passed_when_queued_again() -> ColumnElement[bool]:
    """Whether a row of `_WITH_PULLS` failed in the merge queue, where the same head then passed."""
    passed, head, parent = (jobs.alias(name) for name in ("requeued", "head", "parent"))
    inherited = failures.alias("inherited")
    return (
        (jobs.c.origin == Origin.QUEUE)
        & exists().where(
            *(
                passed.c[c] == jobs.c[c]
                for c in ("repo_id", "key", "name", "origin", "pull_number")
            ),
            passed.c.outcome == Outcome.PASSED,
            passed.c.started_at >= jobs.c.started_at,
            passed.c.id > jobs.c.id,
        )
        # Its head of today was already there, so no push came between the two.
        & exists().where(
            head.c.repo_id == jobs.c.repo_id,
            head.c.sha == pulls.c.head_sha,
            head.c.run_id < jobs.c.run_id,
            # The ids of two systems say nothing of their order.
            ((head.c.id < FIRST_ASSIGNED_ID) == (jobs.c.id < FIRST_ASSIGNED_ID)),
        )
        # A real failure of the commit before it, which its branch names, goes away likewise.
        & ~exists().where(
            inherited.c.repo_id == failures.c.repo_id,
            inherited.c.signature == failures.c.signature,
            parent.c.repo_id == inherited.c.repo_id,
            parent.c.id == inherited.c.job_id,
            jobs.c.branch.endswith(parent.c.sha),
        )
    )


async def flips(
    db: Database, repo_id: int, signatures: Collection[str], pull: Pull, since: datetime
) -> dict[str, list[Flip]]:
    """Others' flips. One in an unmerged PR comes back untrusted, for the caller to check."""
    without_analysis = [
        column for column in jobs.c if column.name not in ("reading", "failure_refs")
    ]
    query = (
        select(failures.c.signature, pulls.c.author, pulls.c.merged, *without_analysis)
        .select_from(_WITH_PULLS)
        .where(
            failures.c.repo_id == repo_id,
            failures.c.signature.in_(list(signatures)),
            failures.c.seen_at >= since,
            ~failures.c.generic,
            _by_others(pull),
            has_flipped() | _passed_when_queued_again(),
        )
        .order_by(failures.c.seen_at.desc(), jobs.c.id.desc())
    )
    found = defaultdict(list)
    for row, job in await _rows_and_jobs(db, query):
        found[row["signature"]].append(_flip_from(row, job))
    return found


async def flips_under_other_rules(
    db: Database,
    repo_id: int,
    like: Collection[Failure],
    rules_version: str,
    pull: Pull,
    since: datetime,
) -> list[Flip]:
    """Others' newest flips in the same tests, or with an error of the same tool, whose signatures
    cannot be compared with today's. Each has its analysis."""
    errors = [failure for failure in like if not failure.test]
    similar = select(failures.c.job_id).where(
        failures.c.repo_id == repo_id,
        failures.c.seen_at >= since,
        ~failures.c.generic,
        failures.c.test.in_({failure.test for failure in like if failure.test})
        | failures.c.test.is_(None)
        & func.coalesce(failures.c.rule, "").in_({failure.rule or "" for failure in errors}),
    )
    of_pull = (pulls.c.repo_id == jobs.c.repo_id) & (pulls.c.number == jobs.c.pull_number)
    query = (
        select(pulls.c.author, pulls.c.merged, jobs)
        .select_from(jobs.outerjoin(pulls, of_pull))
        .where(
            jobs.c.repo_id == repo_id,
            jobs.c.id.in_(similar),
            ~jobs.c.reading.contains(f'"rules_version":"{rules_version}"'),
            _by_others(pull),
            has_flipped(),
        )
        .order_by(jobs.c.started_at.desc(), jobs.c.id.desc())
        .limit(MAX_OLDER_FLIPS)
    )
    return [_flip_from(row, job) for row, job in await _rows_and_jobs(db, query)]


async def _rows_and_jobs(db: Database, query: Select[Any]) -> Iterator[tuple[RowMapping, Job]]:
    rows = await select_rows(db, query)
    return zip(rows, await jobs_from(db, rows), strict=True)


def _flip_from(row: RowMapping, job: Job) -> Flip:
    on_trunk = job.origin is Origin.TRUNK
    author = None if on_trunk else row["author"]
    return Flip(job=job, author=author, trusted=on_trunk or row["merged"])


async def executions(
    db: Database, repo_id: int, like: Collection[Job], pull: Pull, since: datetime
) -> dict[str, int]:
    """How often each of these jobs has finished outside the pull request, by full name."""
    query = (
        select(jobs.c.workflow, jobs.c.name, func.count())
        .where(
            jobs.c.repo_id == repo_id,
            jobs.c.key.in_({job.key for job in like}),
            jobs.c.started_at >= since,
            func.coalesce(jobs.c.pull_number, 0) != pull.number,
            _FINISHED,
        )
        .group_by(jobs.c.workflow, jobs.c.name)
    )
    async with db.read() as conn:
        return {full_name_of(workflow, name): n for workflow, name, n in await conn.execute(query)}


async def seen_on_trunk(
    db: Database, repo_id: int, signatures: Collection[str], since: datetime
) -> frozenset[str]:
    query = (
        select(failures.c.signature)
        .select_from(_FAILED_JOBS)
        .where(
            failures.c.repo_id == repo_id,
            failures.c.signature.in_(list(signatures)),
            failures.c.seen_at >= since,
            jobs.c.origin == Origin.TRUNK,
        )
    )
    async with db.read() as conn:
        return frozenset(await conn.scalars(query.distinct()))


async def hit_by_others(db: Database, repo_id: int, pull: Pull, since: datetime) -> frozenset[str]:
    """The flaky rules, and the signatures, of failures on trunk and on other pull requests."""
    query = (
        select(failures.c.signature, failures.c.flaky_rule)
        .select_from(_FAILED_JOBS)
        .where(
            failures.c.repo_id == repo_id,
            failures.c.seen_at >= since,
            jobs.c.sha != pull.head_sha,
            or_(jobs.c.origin == Origin.TRUNK, jobs.c.pull_number != pull.number),
        )
    )
    async with db.read() as conn:
        return frozenset(
            name for row in await conn.execute(query.distinct()) for name in row if name
        )


def _of_branch(repo_id: int, branch: str) -> ColumnElement[bool]:
    """A merge-queue run whose commit landed is the branch's too."""
    landed = select(pulls.c.merge_sha).where(
        pulls.c.repo_id == repo_id, pulls.c.merged, pulls.c.base_branch == branch
    )
    pushed = jobs.c.origin.in_([Origin.TRUNK, Origin.BRANCH]) & (jobs.c.branch == branch)
    return pushed | (jobs.c.origin == Origin.QUEUE) & jobs.c.sha.in_(landed)


def _with_any(repo_id: int, signatures: Collection[str], since: datetime) -> ColumnElement[bool]:
    failed = select(failures.c.job_id).where(
        failures.c.repo_id == repo_id,
        failures.c.signature.in_(list(signatures)),
        failures.c.seen_at >= since,
    )
    return (jobs.c.repo_id == repo_id) & jobs.c.id.in_(failed)


async def failed_elsewhere(
    db: Database, repo_id: int, signatures: Collection[str], pull: Pull, since: datetime
) -> list[FailedElsewhere]:
    """Others' jobs with any of these failures. A matrix must not crowd the rest out, so each commit
    gives its first job for each failure."""
    firsts = (
        select(func.min(jobs.c.id))
        .select_from(_WITH_PULLS)
        .where(
            failures.c.repo_id == repo_id,
            failures.c.signature.in_(list(signatures)),
            failures.c.seen_at >= since,
            jobs.c.origin.in_([Origin.TRUNK, Origin.PULL]),
            _by_others(pull),
        )
        .group_by(jobs.c.sha, failures.c.signature)
        .correlate(None)
    )
    of_pull = (pulls.c.repo_id == jobs.c.repo_id) & (pulls.c.number == jobs.c.pull_number)
    query = (
        select(pulls.c.author, pulls.c.base_branch, has_flipped().label("flipped"), jobs)
        .select_from(jobs.outerjoin(pulls, of_pull))
        .where(jobs.c.repo_id == repo_id, jobs.c.id.in_(firsts))
        .order_by(jobs.c.id.desc())
        .limit(MAX_FAILED_ELSEWHERE)
    )
    return [
        FailedElsewhere(
            job=job,
            author=row["author"],
            base_branch=row["base_branch"],
            flipped=bool(row["flipped"]),
        )
        for row, job in await _rows_and_jobs(db, query)
    ]


async def failed_alike_on(
    db: Database, repo_id: int, branch: str, key: str, signatures: Collection[str], since: datetime
) -> list[Job]:
    """One job's latest failures on a branch with any of these signatures, which stand."""
    query = select(jobs).where(
        _with_any(repo_id, signatures, since),
        jobs.c.key == key,
        _of_branch(repo_id, branch),
        ~has_flipped(),
    )
    return await select_jobs(db, query.order_by(jobs.c.id.desc()).limit(MAX_FAILED_ELSEWHERE))


async def commits_with_result(
    db: Database, repo_id: int, branch: str, key: str, before_run: int, limit: int
) -> list[str]:
    """The latest commits of a branch on which a job finished, the newest first."""
    query = (
        select(jobs.c.sha)
        .where(
            jobs.c.repo_id == repo_id,
            jobs.c.key == key,
            _of_branch(repo_id, branch),
            jobs.c.run_id < before_run,
            _FINISHED,
        )
        .group_by(jobs.c.sha)
        .order_by(func.min(jobs.c.run_id).desc())
    )
    async with db.read() as conn:
        return list(await conn.scalars(query.limit(limit)))


async def results_elsewhere(db: Database, repo_id: int, job: Job, since: datetime) -> list[Job]:
    """A few of the job's results on other commits: passes first, and of those trunk's."""
    recent = (
        select(jobs)
        .where(
            jobs.c.repo_id == repo_id,
            jobs.c.key == job.key,
            jobs.c.started_at >= since,
            jobs.c.sha != job.sha,
            _FINISHED,
        )
        .order_by(jobs.c.started_at.desc(), jobs.c.id.desc())
        .limit(100)
        .subquery()
    )
    best_first = [
        case((condition, 0), else_=1)
        for condition in (
            recent.c.outcome == Outcome.PASSED,
            recent.c.origin == Origin.TRUNK,
            recent.c.name == job.name,
        )
    ]
    return await select_jobs(db, select(recent).order_by(*best_first, recent.c.id.desc()).limit(3))


async def last_failure_on_trunk(
    db: Database, repo_id: int, key: str, since: datetime
) -> Job | None:
    query = select(jobs).where(
        jobs.c.repo_id == repo_id,
        jobs.c.key == key,
        jobs.c.started_at >= since,
        jobs.c.origin == Origin.TRUNK,
        jobs.c.outcome == Outcome.FAILED,
    )
    latest = await select_jobs(db, query.order_by(jobs.c.started_at.desc()).limit(1))
    return next(iter(latest), None)
