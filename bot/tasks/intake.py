"""Turning an event into stored work. This runs inside the webhook's request, so it is brief."""

from cachetools import TTLCache

from bot.model import events
from bot.model.events import Event
from bot.model.repo import Repo
from bot.store.repos import get_repo, note_repo
from bot.tasks import names
from bot.tasks.commands import accept_click, accept_comment
from bot.tasks.services import Services
from bot.tasks.track import on_issue_changed
from bot.verdict.switches import SWITCH_LABELS

# A burst of these looks its repository up once.
_FREQUENT = (events.CommitChanged, events.CheckChanged)
_just_noted: TTLCache[int, Repo] = TTLCache(maxsize=1000, ttl=1)


async def accept(services: Services, event: Event) -> None:
    enqueue = services.queue.enqueue
    if isinstance(event, events.InstallationChanged):
        await enqueue(names.installation_task(event.installation_id))
        return
    if isinstance(event, events.CheckChanged) and event.app_id == services.github.app_id:
        return  # The bot's own check run.
    repo = event.repo
    if not (isinstance(event, _FREQUENT) and _just_noted.get(repo.id) == repo):
        await _note(services, repo)
        _just_noted[repo.id] = repo
    match event:
        case events.CommitChanged(job_failed=False, finished_attempt=None):
            await enqueue(names.commit_task(repo, event.sha))  # One task, however many runs start.
        case events.CommitChanged():
            finished = event.finished_attempt or 0
            await enqueue(names.commit_task(repo, event.sha, run=event.run_id, finished=finished))
        case events.CheckChanged():
            await enqueue(names.checks_task(repo, event.sha, event.app_id))
        case events.PullChanged():
            await enqueue(names.triage_task(repo, event.number))
        case events.Commented():
            await accept_comment(services, event)
        case events.ButtonClicked():
            await accept_click(services, event)
        case events.Queued():
            await enqueue(names.queued_task(repo, event.sha, event.branch))
        case events.IssueChanged():
            if any(label.lower() in SWITCH_LABELS for label in event.labels):
                await enqueue(names.switches_task(repo))
            await on_issue_changed(services, event)
        case events.RulesMayHaveChanged():
            await enqueue(names.rules_task(repo))
        case events.RepoChanged():
            await enqueue(names.sync_repo_task(repo))


async def _note(services: Services, repo: Repo) -> None:
    stored = await get_repo(services.db, repo.id)
    if stored == repo:
        return
    await note_repo(services.db, repo)
    if stored:
        # Either the event is late or an earlier one was lost; only GitHub can say which.
        await services.queue.enqueue(names.sync_repo_task(repo))
    else:
        wait = services.timing.unannounced_backfill_wait
        await services.queue.enqueue(names.backfill_task(repo), delay=wait)
