"""Applies `WHYRED_RETENTION_DAYS`."""

import logging
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Column, ColumnElement, Table, true

from bot.breakages.tables import notices
from bot.commands.tables import breakers, commands, reruns
from bot.db import tables
from bot.db.database import Database
from bot.db.retention import delete_in_batches
from bot.flaky.tables import pull_hits, untracked_hits
from bot.model.queue import Task
from bot.queue.tables import tasks
from bot.scorecard.tables import verdicts
from bot.services import Services

log = logging.getLogger(__name__)


# A row goes once this time is too long ago, and with it the rows that refer to it.
AGES: list[Column[Any]] = [
    tables.jobs.c.started_at,
    tables.runs.c.changed_at,
    tables.job_events.c.received_at,
    tables.external_checks.c.received_at,
    tables.check_uploads.c.received_at,
    tables.ci_ids.c.saved_at,
    tables.commits.c.first_run_at,
    tables.pulls.c.active_at,
    tables.distinct_failures.c.used_at,  # After the jobs and reports that refer to them.
    tables.queue_entries.c.queued_at,
    tables.cache_entries.c.saved_at,
    tables.ended_sessions.c.ended_at,
    tasks.c.due_at,
    commands.c.received_at,
    reruns.c.asked_at,
    breakers.c.changed_at,
    notices.c.changed_at,
    tables.test_runs.c.ran_at,
    tables.tests.c.last_run_at,
    pull_hits.c.at,
    untracked_hits.c.at,
    tables.artifacts.c.created_at,
    verdicts.c.at,
]
JOB_EVENTS_KEPT = timedelta(days=2)
"""Those that no task took in by then are of branches that nobody asks about."""


async def apply_retention(services: Services, _: Task) -> None:
    db, now = services.db, services.now()
    deleted = await delete_older(db, now - services.retention)
    deleted += await delete_in_batches(
        db, tables.job_events, tables.job_events.c.received_at < now - JOB_EVENTS_KEPT
    )
    if deleted:
        log.info("deleted %d old rows", deleted)


async def delete_older(db: Database, cutoff: datetime) -> int:
    deleted = 0
    for age in AGES:
        deleted += await delete_in_batches(db, age.table, (age < cutoff) & _may_go(age.table))
    return deleted


def _may_go(table: Table) -> ColumnElement[bool]:
    if table is tables.ci_ids:
        return ~table.c.kept
    # A test or a breakage that forgot its issue would get a second one.
    if table is notices:
        return ~notices.c.open
    return table.c.issue_id.is_(None) if table is tables.tests else true()
