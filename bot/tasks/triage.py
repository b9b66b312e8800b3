"""Rebuilding one pull request's report from the current state, and publishing it."""

from dataclasses import replace

from bot.github.errors import NotFound
from bot.model.facts import PullFacts
from bot.model.queue import Priority, Task
from bot.model.repo import Pull, Repo
from bot.model.report import Report
from bot.store.published import published
from bot.store.pulls import mark_settled, save_report, save_watches
from bot.tasks.collect import collect
from bot.tasks.commands import obey
from bot.tasks.names import triage_task
from bot.tasks.publish import publish
from bot.tasks.reading import LogReader
from bot.tasks.results import announce
from bot.tasks.review_rules import review_rules
from bot.tasks.rules import Rules, current_rules
from bot.tasks.services import Services
from bot.tasks.thrift import refresh_wait
from bot.tasks.track import annotate
from bot.tasks.watches import topics_watched
from bot.verdict.judge import judge


async def triage(services: Services, repo: Repo, task: Task) -> None:
    try:
        pull = await services.api(repo).pull(int(task.subject))
    except NotFound:
        return
    rules = await current_rules(services, repo)
    reader = LogReader(services, repo, rules.book)
    asked = task.priority == Priority.COMMAND
    running_too = asked or not await refresh_wait(services, repo, pull.number, pull.head_sha)
    facts, report = await assess(services, repo, pull, rules, reader, running_too)
    await announce(services, repo, facts.runs, facts.jobs, pull.number)

    obeyed = await obey(services, report, facts.runs, rules.book)
    if obeyed.changed:
        facts, report = await assess(services, repo, pull, rules, reader)
        obeyed = await obey(services, report, facts.runs, rules.book)
    report = replace(await annotate(services, report), notes=obeyed.notes)

    await save_report(services.db, report, services.now())
    commented = (await published(services.db, repo.id, pull.number)).comment_id is not None
    topics = topics_watched(facts, report, commented=commented)
    await save_watches(services.db, repo.id, pull.number, topics)

    waits = [
        await publish(services, report, rules.book.settings),
        reader.next_try,
        0 if obeyed.changed else None,
        services.timing.first_run_patience if report.waiting_for_ci else None,
    ]
    if due := [wait for wait in waits if wait is not None]:
        await services.queue.enqueue(triage_task(repo, pull.number), delay=min(due))
    elif report.final:
        await mark_settled(services.db, repo.id, pull.number)


async def assess(
    services: Services,
    repo: Repo,
    pull: Pull,
    rules: Rules,
    reader: LogReader,
    running_too: bool = True,
) -> tuple[PullFacts, Report]:
    """Reads from GitHub, and never writes to it."""
    facts = await collect(services, repo, pull, rules.book, reader, running_too)
    report = await services.scanner.match(repo.id, lambda: judge(facts, rules.book))
    site = services.public_url
    return facts, replace(
        report,
        rule_problems=rules.problems,
        rules_review=await review_rules(services, repo, pull, rules.book),
        page_url=site and f"{site}/{repo.full_name}/pull/{pull.number}",
        docs_url=site and f"{site}/docs/verdicts",
    )
