"""Writing a report to GitHub: one comment, and a check run beside it."""

import asyncio
import logging
from dataclasses import replace

from bot.github import publishing
from bot.github.errors import Refused
from bot.github.publishing import Comment
from bot.logs import current_cause
from bot.metrics import count_comment
from bot.model.digest import digest
from bot.model.report import Report
from bot.report.comment import MARKER, render_comment
from bot.rulebook.settings import RepoSettings
from bot.store import memos
from bot.store.published import Published, published, save_published
from bot.tasks.publish_check import changed_checks, write_check
from bot.tasks.services import Services

log = logging.getLogger(__name__)

# GitHub mails the comment's first text, so that waits a few tries for a log.
LATE_LOG_TRIES = 3


async def publish(services: Services, report: Report, settings: RepoSettings) -> float | None:
    """Returns None when GitHub is up to date, or else in how many seconds to try again."""
    repo, number = report.repo, report.pull.number
    state = await published(services.db, repo.id, number)
    phase = _phase(report)
    if (wait := _time_to_hold(services, report, state, phase)) > 0:
        return wait

    wanted = _wants_comment(report, settings)
    body = await asyncio.to_thread(render_comment, report)
    comment = await _own_comment(services, report, state, body if wanted else None)
    changed = comment.body.strip() != body.strip() if comment else wanted
    writes = changed and settings.comment != "never"
    checks = await changed_checks(services, report, settings, commented=bool(comment or wanted))
    after = replace(state, comment_id=comment.id if comment else None, published_phase=phase)
    if writes or checks:
        if (await services.api(repo).pull(number)).head_sha != report.pull.head_sha:
            return 0
        after = replace(after, published_at=services.now())
    if writes:
        after = replace(after, comment_id=await _write_comment(services, report, comment, body))
        await memos.remember(services.db, repo.id, _written(number), digest(body), services.now())
        verdicts = [each.verdict for each in report.verdicts] if report.final else []
        count_comment(current_cause().received_at, verdicts)
        # Saved now, and again with the phase: a check that fails must be retried at once.
        await save_published(services.db, repo.id, number, replace(after, published_phase=None))
    for change in checks:
        await write_check(services, report, change)
    if after != state:
        await save_published(services.db, repo.id, number, after)
    return None


def _phase(report: Report) -> str:
    """A change of this is written at once. Any other is progress."""
    return digest(
        report.pull.head_sha,
        report.queue_sha,
        report.of_head().final,
        report.final,
        report.blocks,
        any(not verdict.job.log_is_late for verdict in report.verdicts),
        report.notes,
        report.incidents,
        report.rule_problems,
        report.rules_review,
    )


def _time_to_hold(services: Services, report: Report, state: Published, phase: str) -> float:
    now, timing = services.now(), services.timing
    readings = [verdict.job.reading for verdict in report.verdicts]
    only_late = readings and all(verdict.job.log_is_late for verdict in report.verdicts)
    if only_late and not state.comment_id and not report.notes:
        waited = max((now - r.first_tried_at).total_seconds() for r in readings if r)
        if waited < LATE_LOG_TRIES * timing.late_log_first_wait:
            return timing.late_log_first_wait
    if report.final or phase != state.published_phase or not state.published_at:
        return 0
    return timing.progress_interval - (now - state.published_at).total_seconds()


def _wants_comment(report: Report, settings: RepoSettings) -> bool:
    """Whether to create one. One that exists is kept up to date."""
    if settings.comment == "never" or not report.pull.open:
        return False
    return settings.comment == "always" or bool(
        report.verdicts or report.notes or report.rules_review
    )


def _written(number: int) -> str:
    """The memo of the digest of the comment as last written."""
    return f"comment:{number}"


async def _own_comment(
    services: Services, report: Report, state: Published, wanted_body: str | None
) -> Comment | None:
    if state.comment_id:
        written = await memos.recall(services.db, report.repo.id, _written(report.pull.number))
        if written and wanted_body and written != digest(wanted_body):
            return Comment(state.comment_id, "")  # It will be replaced, so it need not be read.
        if comment := await publishing.get_comment(services.api(report.repo), state.comment_id):
            return comment
    # It may exist unrecorded: the answer to its creation was lost, or the database is new.
    if wanted_body or not state.published_phase:
        return await _find_comment(services, report)
    return None


async def _find_comment(services: Services, report: Report) -> Comment | None:
    api, author = services.api(report.repo), f"{await services.github.slug()}[bot]"
    return await publishing.find_comment(api, report.pull.number, author, MARKER)


async def _write_comment(
    services: Services, report: Report, comment: Comment | None, body: str
) -> int | None:
    api, repo_id, number = services.api(report.repo), report.repo.id, report.pull.number
    try:
        if comment and not await publishing.edit_comment(api, comment.id, body):
            # It was deleted. A database from a backup may not know of its successor.
            comment = await _find_comment(services, report)
            if comment and not await publishing.edit_comment(api, comment.id, body):
                comment = None
        if comment:
            return comment.id
        # With no phase on record, the next pass looks for the comment whatever happens here.
        await save_published(services.db, repo_id, number, Published())
        return await publishing.create_comment(api, number, body)
    except Refused as error:
        if error.status != 403:
            raise
        cause = "it is locked" if report.pull.locked else "the App needs `pull_requests: write`"
        log.warning("Cannot comment on the pull request: %s (%s)", cause, error)
        return comment.id if comment else None
