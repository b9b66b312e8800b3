"""One pass over a repository's breakages, rebuilt from the stored results."""

import logging
from datetime import timedelta

from bot.breakages.confirm import confirm, is_outage_on
from bot.breakages.excuses import excuses
from bot.breakages.notify import Notifier
from bot.breakages.store import recent_notices
from bot.model.facts import HISTORY_DAYS
from bot.model.queue import Task
from bot.model.repo import Repo
from bot.repos.control_issues import control_issues
from bot.repos.rules import stored_rulebook
from bot.repos.store.repos import is_backfilled
from bot.services import Services
from bot.trunk.timeline import trunk_timeline
from bot.verdict.control_issues import read_control_issues

log = logging.getLogger(__name__)


async def act_on_breakages(services: Services, repo: Repo, task: Task) -> None:
    db, now, timing = services.db, services.now(), services.timing
    book = await stored_rulebook(services, repo)
    tells = book.settings.trunk.notify or services.chat.covers(repo.full_name)
    if not tells and not book.settings.trunk.confirm:
        return
    notices = await recent_notices(db, repo.id, now - timedelta(days=HISTORY_DAYS))
    followed = [(key, it.back_to) for it in notices if it.open and it.back_to for key in it.jobs]
    # Most passes find trunk green, and so cost no call to GitHub.
    timeline = await trunk_timeline(services, repo, book, lambda *_: None, followed)
    if not followed and all(breakage.fix for breakage in timeline.breakages):
        return
    controls = read_control_issues(await control_issues(services, repo))
    timeline = await trunk_timeline(services, repo, book, excuses(book, controls, now), followed)
    if timeline.lacks_excuses:
        log.warning("the flaky rules cost too much to try, so no breakage is told of or re-run")
        return

    waits = []
    if book.settings.trunk.confirm and await confirm(services, repo, book, timeline):
        waits.append(timing.breakage_wait)
    if tells and not await is_backfilled(db, repo.id):  # The last pass may yet be found.
        waits.append(timing.breakage_wait)
    elif tells:
        outage = bool(controls.incidents) or await is_outage_on(services, repo)
        notifier = Notifier(services, repo, book.settings, timeline, notices, outage=outage)
        await notifier.work()
        waits += [timing.breakage_wait] * notifier.waiting
        waits += [timing.notice_refresh] * notifier.any_open
    if waits:
        await services.queue.enqueue(task, delay=min(waits))
