"""One job of the workflow: from its event to the commits to report on."""

import logging
from dataclasses import replace

from bot.action.catch_up import catch_up
from bot.action.commit import report_on_commit
from bot.action.event import CommentEvent, Invocation, RunEvent, ScheduleEvent, StatusEvent
from bot.action.results import ActionResult
from bot.concurrency import both
from bot.github.errors import GitHubError, MissingPermission, NotFound, RateLimited
from bot.github.lookup import find_repo
from bot.model.jobs import Run
from bot.model.repo import Repo
from bot.repos.store.repos import note_repo
from bot.services import Services
from bot.verdict.runs import queued_pull

log = logging.getLogger(__name__)


async def run_job(services: Services, invocation: Invocation) -> ActionResult:
    """`services` has a workflow's token, and a store that is the job's own."""
    result = ActionResult()
    if invocation.event is None:
        return result
    services.github.act_as_workflow()
    repo = await find_repo(services.github, invocation.full_name, as_app=False)
    try:
        await note_repo(services.db, repo)
        own, run = await both(
            _own_workflow(services, repo, invocation), _run_of_event(services, repo, invocation)
        )
        services = replace(services, own_workflow=own)
        match invocation.event:
            case RunEvent() if run and run.workflow_id != own:
                await _on_run(services, repo, run, result)
            case StatusEvent(sha=sha):
                await _on_status(services, repo, sha, result)
            case CommentEvent() as event:
                pull = await services.api(repo).pull(event.number)
                if pull.open:
                    await report_on_commit(
                        services, repo, pull.head_sha, result, pull=pull, comment=event
                    )
            case ScheduleEvent():
                await catch_up(services, repo, result)
    except GitHubError as error:
        log.warning("cannot go on: %s", error)
        result.errors.append(_explained(error))
    return result


async def _own_workflow(services: Services, repo: Repo, invocation: Invocation) -> int | None:
    """By id, since a pull request can give any workflow the same name."""
    if invocation.own_run_id is None:
        return None
    try:
        return (await services.ci(repo).run(invocation.own_run_id)).workflow_id
    except NotFound:
        log.warning("GitHub does not know GITHUB_RUN_ID, so no workflow is left out")
        return None


async def _run_of_event(services: Services, repo: Repo, invocation: Invocation) -> Run | None:
    event = invocation.event
    return await services.ci(repo).run(event.run_id) if isinstance(event, RunEvent) else None


async def _on_status(services: Services, repo: Repo, sha: str, result: ActionResult) -> None:
    runs = await services.ci(repo).runs_of(sha)
    if queued := next((run for run in runs if run.event == "merge_group"), None):
        await _on_run(services, repo, queued, result)
    else:
        await report_on_commit(services, repo, sha, result)


async def _on_run(services: Services, repo: Repo, run: Run, result: ActionResult) -> None:
    queued = queued_pull(run.branch) if run.event == "merge_group" else None
    pull = await services.api(repo).pull(queued[0]) if queued else None
    sha = pull.head_sha if pull else run.sha
    await report_on_commit(services, repo, sha, result, pull=pull, run=run)


def _explained(error: GitHubError) -> str:
    if isinstance(error, MissingPermission):
        return "The workflow does not grant all of the permissions in the README."
    reason = "the rate limit is spent" if isinstance(error, RateLimited) else error.reason
    return f"whyred could not go on: {reason}. The next scheduled run catches up."
