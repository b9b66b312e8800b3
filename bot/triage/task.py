"""Rebuilding one pull request's report from the current state, and publishing it."""

from collections.abc import Sequence
from dataclasses import replace

from bot.commands.records import Request
from bot.commands.run import CommandOutcome, run_commands
from bot.commands.store import unanswered
from bot.commands.table import Verb
from bot.github.missing import Missing, noting
from bot.model.facts import PullFacts
from bot.model.missing import Source
from bot.model.queue import Priority, Task
from bot.model.repo import Repo
from bot.model.report import Report
from bot.queue.tasks import triage_task
from bot.repos.rules import Rules, rules_or_last_known
from bot.repos.store.pulls import save_subscriptions
from bot.results.announce import announce
from bot.results.log_reader import LogReader
from bot.services import Services
from bot.triage.annotate import annotate
from bot.triage.assess import Assessment, Assessor
from bot.triage.freshness import Sync
from bot.triage.publish import publish
from bot.triage.store import pulls as store
from bot.triage.store.published import published
from bot.triage.subscriptions import subscriptions_of
from bot.verdict.completeness import idle_since, left_behind


async def triage(services: Services, repo: Repo, task: Task) -> None:
    db, number = services.db, int(task.subject)
    stored = await store.stored_pull(db, repo.id, number)
    previous = await store.latest_report(db, repo.id, number)
    missing = Missing()
    rules = await rules_or_last_known(services, repo, missing)
    if requests := await unanswered(db, repo.id, number):
        task = replace(task, priority=Priority.COMMAND)  # So that GitHub is asked for everything.
    afresh = any(request.verb is Verb.REFRESH for request in requests)
    reader = LogReader(services, repo, rules.book, afresh=afresh)
    assessor = Assessor(services, repo, rules, reader, missing)

    found = await assessor.for_task(task, stored, previous)
    if not found.report.incomplete:
        await announce(services, repo, found.facts.runs, found.facts.jobs, number)
    found, outcome = await _with_commands(services, found, rules, previous, requests)
    if outcome.changed:
        found = await assessor.confirmed(found.facts.pull)
        found, outcome = await _with_commands(services, found, rules, previous, requests)
    report = await annotate(services, found.report, rules.book)
    report = replace(report, notes=outcome.notes, retries=outcome.retries)

    await store.save_report(db, report, services.now())
    commented = (await published(db, repo.id, number)).comment_id is not None
    topics = subscriptions_of(found.facts, report, rules.book, commented=commented)
    await save_subscriptions(db, repo.id, number, topics)
    if report != previous:
        await _refresh_siblings(services, report, previous)

    unwritten = Missing()
    hold = await publish(
        services,
        report,
        rules.book.settings,
        found.sharing,
        unwritten,
        verify=found.sync is not Sync.EVENTS,
    )
    retrying = report.missing or unwritten or left_behind(found.facts.runs, found.facts.jobs)
    since = ((stored and stored.retrying_since) or services.now()) if retrying else None
    # What has just gone missing is asked for soon, however long something else has been.
    analyses = (job.analysis for job in found.facts.jobs if job.missing)
    newest = since and max([since, *(each.first_tried_at for each in analyses if each)])
    waits = [
        hold,
        services.timing.retry_wait(services.now() - newest) if newest else None,
        0 if outcome.changed else None,
        *_deadlines(services, found.facts),
    ]
    if due := [wait for wait in waits if wait is not None]:
        again = triage_task(repo, number, reread=hold == 0)
        await services.queue.enqueue(again, delay=min(due))
    settled = hold is None and not report.running
    await store.save_outlook(db, repo.id, number, settled=settled, retrying_since=since)


async def _with_commands(
    services: Services,
    found: Assessment,
    rules: Rules,
    previous: Report | None,
    new: Sequence[Request],
) -> tuple[Assessment, CommandOutcome]:
    """A command that cannot be carried out now must not hold up the report."""
    report, missing = found.report, Missing()
    with noting(missing, Source.COMMANDS):
        return found, await run_commands(services, report, found.facts.runs, rules.book, new)
    found = replace(found, report=replace(report, missing=(*report.missing, *missing)))
    if previous and previous.pull.head_sha == report.pull.head_sha:
        return found, CommandOutcome(previous.notes, retries=previous.retries)
    return found, CommandOutcome()


async def _refresh_siblings(services: Services, report: Report, previous: Report | None) -> None:
    """The pull requests with the same head, now or until now, share a check with this one."""
    for sha in {each.pull.head_sha for each in (report, previous) if each}:
        for other in await store.other_pulls_at(
            services.db, report.repo.id, sha, report.pull.number
        ):
            if other.open:
                await services.queue.enqueue(triage_task(report.repo, other.number))


def _deadlines(services: Services, facts: PullFacts) -> list[float]:
    """In how many seconds time alone will change the report."""
    timing = services.timing
    idle = (idle_since(run, facts.jobs) for run in facts.runs if not run.stuck)
    left = (timing.stuck_run_timeout - (facts.now - at).total_seconds() for at in idle if at)
    waiting = facts.waiting_for_ci or facts.waiting_for_queue
    return [wait for wait in left if wait > 0] + [timing.first_run_timeout] * waiting
