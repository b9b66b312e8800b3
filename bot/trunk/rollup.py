"""Keeps the totals that the pages show, so that no view has to add up a repository's history."""

import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from bot.concurrency import each
from bot.model.facts import HISTORY_DAYS
from bot.model.queue import Task
from bot.model.repo import Repo
from bot.model.report import Link
from bot.queue.tasks import rollup_task
from bot.repos.rules import stored_rulebook
from bot.rulebook.book import Rulebook
from bot.services import Services
from bot.timeline.model import Breakage
from bot.timeline.results import RUNNER_FAULTS, UNREAD
from bot.trunk.grid import Grid, grid_of, strip_of
from bot.trunk.model import BreakageSummary, Rollup, Summary
from bot.trunk.overview import red_seconds, summarised
from bot.trunk.store import rollups
from bot.trunk.store.commits import TEXT_LIMIT, attempts_on, latest_commits
from bot.trunk.timeline import Timeline, by_flaky_rule, trunk_timeline

WINDOW = timedelta(days=HISTORY_DAYS)
MAX_SUSPECTS = 20
COMMITS_IN_STRIP = 20

_STALE = timedelta(hours=1)


async def current_rollup(services: Services, repo: Repo) -> Rollup | None:
    """An idle repository's failures age out of the window only when someone looks."""
    rollup = await rollups.rollup_of(services.db, repo.id)
    if not rollup or services.now() - rollup.at > _STALE:
        await services.queue.enqueue(rollup_task(repo), delay=services.timing.rollup_delay)
    return rollup


async def current_summaries(services: Services, repos: Sequence[Repo]) -> dict[int, Summary]:
    """By id. A trunk that was broken when it was summed up has been red since."""
    now, found = services.now(), await rollups.summaries(services.db, [repo.id for repo in repos])
    stale = [r for r in repos if (it := found.get(r.id)) and (not it.at or now - it.at > _STALE)]
    delay = services.timing.rollup_delay
    await each(services.queue.enqueue(rollup_task(repo), delay=delay) for repo in stale)

    def until_now(it: Summary) -> Summary:
        red = timedelta(seconds=it.red_seconds) + (now - (it.at or it.broken_since or now))
        return replace(it, red_seconds=round(min(red, WINDOW).total_seconds()))

    return {id_: until_now(it) if it.broken_since else it for id_, it in found.items()}


async def refresh_rollup(services: Services, repo: Repo, task: Task) -> None:
    db, now = services.db, services.now()
    if last := await rollups.rollup_of(db, repo.id):
        rest, rested = last.took * services.timing.rollup_rest, (now - last.at).total_seconds()
        if 0 <= rested < rest:
            await services.queue.enqueue(task, delay=rest - rested)
            return

    rulebook = await stored_rulebook(services, repo)
    started = time.monotonic()
    timeline = await trunk_timeline(services, repo, rulebook, by_flaky_rule(rulebook, now.date()))
    broken = tuple(_summary(it, timeline) for it in timeline.breakages if it.current)
    causes = await rollups.leading_causes(db, repo.id, now - WINDOW)
    losses = await rollups.losses(db, repo.id, now - WINDOW)
    grid = await trunk_grid(services, repo, rulebook, COMMITS_IN_STRIP)
    broken_since = min((breakage.since_at for breakage in broken), default=None)
    summary = Summary(
        broken_jobs=len({job.title for breakage in broken for job in breakage.jobs}),
        strip=strip_of(grid),
        broken_since=broken_since,
        at=now,
        red_seconds=await _time_red(services, repo, timeline, broken_since, now),
        causes=summarised(causes),
        committed_at=grid.rows[0].commit.committed_at if grid.rows else None,
    )
    took = time.monotonic() - started
    rollup = Rollup(at=now, took=took, broken=broken, causes=causes, losses=losses)
    await rollups.save_rollup(db, repo.id, rollup, summary)


async def _time_red(
    services: Services, repo: Repo, timeline: Timeline, broken_since: datetime | None, now: datetime
) -> int:
    """A breakage that lasts counts whole, even if later commits did not run its job."""
    since = now - WINDOW
    until = min(max(broken_since or now, since), now)
    red = await rollups.red_commits(services.db, repo.id, timeline.commits, since)
    tested = await latest_commits(services.db, repo, len(timeline.commits), with_run=True)
    return red_seconds(tested.values(), red, since, until) + round((now - until).total_seconds())


def _summary(breakage: Breakage, timeline: Timeline) -> BreakageSummary:
    first, suspects = breakage.first_failure, None if breakage.excuse else breakage.suspects
    since, failure = timeline.commits[first.sha], breakage.errors[0].failure
    return BreakageSummary(
        jobs=tuple(Link(job.name, job.url) for job in (*breakage.jobs, *breakage.knock_ons)),
        text=failure.text[:TEXT_LIMIT] if failure else None,
        flaky_rule=None if breakage.excuse in (*RUNNER_FAULTS, UNREAD) else breakage.excuse,
        since=since.commit,
        since_at=first.at if suspects == () else since.pushed_at,
        exact=suspects == (first.sha,),
        commits=len(breakage.commits),
        last_pass=breakage.last_pass.sha if breakage.last_pass else None,
        possible_commits=None if suspects is None else len(suspects),
        suspects=tuple(timeline.commits[sha].commit for sha in (suspects or ())[-MAX_SUSPECTS:]),
        confirmed=breakage.confirmed,
        errors=len(breakage.errors),
    )


async def trunk_grid(
    services: Services,
    repo: Repo,
    rulebook: Rulebook,
    limit: int,
    offset: int = 0,
    workflow: str | None = None,
) -> Grid:
    commits = await latest_commits(services.db, repo, limit, offset, with_run=True)
    attempts = await attempts_on(services.db, repo, commits)

    def lay_out() -> Grid:
        ignored = set(filter(rulebook.is_ignored, {job.full_name for job in attempts}))
        shown = (
            j for j in attempts if workflow in (None, j.workflow) and j.full_name not in ignored
        )
        return grid_of([it.commit for it in commits.values()], shown)

    return await services.scanner.match(repo.id, lay_out)
