"""Finding whom a commit's runs concern: pull requests, the merge queue, or trunk."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from bot.github.errors import NotFound
from bot.model.facts import QueueEntry
from bot.model.jobs import Outcome, Run
from bot.model.queue import Task
from bot.model.repo import Repo
from bot.store.pulls import pulls_at, queue_entry, save_queue_entry
from bot.store.runs import mark_changed
from bot.tasks import thrift
from bot.tasks.looks import note_look, put_off_look
from bot.tasks.names import commit_task, triage_task, trunk_task
from bot.tasks.services import Services
from bot.verdict.runs import queued_pull

# A webhook can be ahead of the API.
LAG_TRIES = 4


async def look_at_commit(services: Services, repo: Repo, task: Task) -> None:
    sha = task.subject
    if "run" in task.args:
        await mark_changed(services.db, repo.id, int(task.args["run"]), services.now())
    ended_run = int(task.args["run"]) if task.args.get("finished") else None
    if await put_off_look(services, repo, sha, ended_run):
        return
    runs = await services.api(repo).runs_of(sha)
    await note_look(services, repo, sha, runs)
    await _ask_again_if_lagging(services, repo, task, runs)

    running = any(run.outcome is Outcome.PENDING for run in runs)
    for number in await _pulls(services, repo, sha, runs):
        wait = await thrift.refresh_wait(services, repo, number, sha) if running else 0
        await services.queue.enqueue(triage_task(repo, number), delay=wait)
    if in_queue := _in_queue(runs):
        await _note_queued(services, repo, sha, in_queue[0].branch, in_queue[0].created_at)
    if any(not run.of_pull and run.event != "merge_group" for run in runs):
        wait = thrift.progress_wait(services, repo) if running else 0
        await services.queue.enqueue(trunk_task(repo, sha), delay=wait)


async def look_at_queue(services: Services, repo: Repo, task: Task) -> None:
    # Only its runs can tell a late event from a new turn in the queue.
    runs = _in_queue(await services.api(repo).runs_of(task.subject))
    first_run_at = runs[0].created_at if runs else None
    await _note_queued(services, repo, task.subject, str(task.args["branch"]), first_run_at)


def _in_queue(runs: Sequence[Run]) -> list[Run]:
    return sorted((run for run in runs if run.event == "merge_group"), key=lambda run: run.id)


async def _ask_again_if_lagging(
    services: Services, repo: Repo, task: Task, runs: Sequence[Run]
) -> None:
    if "run" not in task.args:
        return
    run = next((run for run in runs if run.id == task.args["run"]), None)
    finished, tries = int(task.args.get("finished", 0)), int(task.args.get("tries", 0))
    lagging = not run or run.attempt - (run.outcome is Outcome.PENDING) < finished
    if lagging and tries < LAG_TRIES:
        again = commit_task(repo, task.subject, **{**task.args, "tries": tries + 1})
        await services.queue.enqueue(again, delay=services.timing.late_log_first_wait * 2**tries)


async def _pulls(services: Services, repo: Repo, sha: str, runs: Sequence[Run]) -> list[int]:
    """Zero or several. Triage reads each one's head itself, so a wrong hint does no harm."""
    known = await pulls_at(services.db, repo.id, sha)
    numbers = set(known)
    for run in runs:
        if run.of_pull or run.branch != repo.default_branch:
            numbers.update(run.pull_numbers)
    # A fork's runs name no PR.
    heads = {
        (r.head_owner, r.branch, r.head_repo_id) for r in runs if r.of_pull and not r.pull_numbers
    }
    if known and len(heads) <= len(known):
        return sorted(numbers)
    api = services.api(repo)
    for owner, branch, head_repo_id in heads:
        found = await api.pulls_from(owner, branch) if owner else await api.open_pulls_with(sha)
        numbers.update(
            p.number for p in found if (p.head_sha, p.head_repo_id) == (sha, head_repo_id)
        )
    return sorted(numbers)


async def _note_queued(
    services: Services, repo: Repo, sha: str, branch: str, first_run_at: datetime | None
) -> None:
    if not (named := queued_pull(branch)):
        return
    number, parent = named
    before = await queue_entry(services.db, repo.id, number)
    queued_at = first_run_at or services.now()
    if before and before.sha == sha:
        entry = replace(before, queued_at=first_run_at or before.queued_at)
    elif before and first_run_at and first_run_at < before.queued_at:
        return  # A late event of an earlier turn in the queue.
    else:
        try:
            head = (await services.api(repo).pull(number)).head_sha
        except NotFound:
            return
        entry = QueueEntry(
            number=number, sha=sha, parent_sha=parent, head_sha=head, queued_at=queued_at
        )
    if entry != before:
        await save_queue_entry(services.db, repo.id, entry)
    await services.queue.enqueue(triage_task(repo, number))
