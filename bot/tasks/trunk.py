"""Recording the results of trunk as they arrive."""

from collections.abc import Sequence

from bot.model.jobs import Origin, Outcome, Run
from bot.model.queue import Task
from bot.model.repo import Repo
from bot.rulebook.book import Rulebook
from bot.tasks.reading import LogReader
from bot.tasks.results import announce, synced_jobs
from bot.tasks.rules import current_rules
from bot.tasks.services import Services
from bot.tasks.thrift import has_calls_to_spare
from bot.tasks.watches import refresh_pulls, runs_on
from bot.verdict.runs import origin_of


async def record_commit(services: Services, repo: Repo, task: Task) -> None:
    """Other branches' runs are fetched only when a verdict needs them."""
    book = (await current_rules(services, repo)).book
    runs = await services.api(repo).runs_of(task.subject)
    on_trunk = [run for run in runs if origin_of(run, repo, book) is Origin.TRUNK]
    wait = await record_runs(services, repo, book, on_trunk)
    await refresh_pulls(services, repo, [runs_on(task.subject)])
    if wait is not None:
        await services.queue.enqueue(task, delay=wait)


async def record_runs(
    services: Services, repo: Repo, book: Rulebook, runs: Sequence[Run]
) -> float | None:
    """Returns in how many seconds to ask again for logs that were late, if any were."""
    reader = LogReader(services, repo, book)
    running_too = has_calls_to_spare(services, repo)
    jobs = await synced_jobs(services, repo, book, runs, running_too=running_too)
    failed = (j for j in jobs if j.outcome is Outcome.FAILED and not book.is_ignored(j.full_name))
    await announce(services, repo, runs, await reader.read_all(jobs, failed))
    return reader.next_try
