"""What runs each task. A name stays here for as long as stored work may carry it."""

from collections.abc import Awaitable, Callable

from bot.model.queue import Task
from bot.model.repo import Repo
from bot.store.repos import active_repo
from bot.tasks.backfill import backfill
from bot.tasks.commit import look_at_commit, look_at_queue
from bot.tasks.installations import sync_installation, sync_installations, sync_repo
from bot.tasks.other_ci import look_at_checks
from bot.tasks.redeliver import redeliver
from bot.tasks.retention import apply_retention
from bot.tasks.rollup import refresh_rollup
from bot.tasks.rules import reload_rules
from bot.tasks.services import Services
from bot.tasks.sweep import sweep, sweep_repo
from bot.tasks.switches import reload_switches
from bot.tasks.track_issues import track_issues
from bot.tasks.track_run import track_run
from bot.tasks.triage import triage
from bot.tasks.trunk import record_commit

Handler = Callable[[Services, Task], Awaitable[None]]


def in_repo(handler: Callable[[Services, Repo, Task], Awaitable[None]]) -> Handler:
    """Give the handler its repository, and drop the task if the App has left it."""

    async def run(services: Services, task: Task) -> None:
        if repo := await active_repo(services.db, task.repo_id):
            await handler(services, repo, task)

    return run


HANDLERS: dict[str, Handler] = {
    "triage": in_repo(triage),
    "commit": in_repo(look_at_commit),
    "checks": in_repo(look_at_checks),
    "queued": in_repo(look_at_queue),
    "trunk": in_repo(record_commit),
    "rules": in_repo(reload_rules),
    "switches": in_repo(reload_switches),
    "backfill": in_repo(backfill),
    "track_run": in_repo(track_run),
    "track_issues": in_repo(track_issues),
    "installation": sync_installation,
    "installations": sync_installations,
    "repo": sync_repo,
    "rollup": in_repo(refresh_rollup),
    "redeliver": redeliver,
    "sweep": sweep,
    "sweep_repo": in_repo(sweep_repo),
    "retention": apply_retention,
}
