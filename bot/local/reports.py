"""A pull request's report, made in this process by the server's own pipeline."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from bot.app import REAL_TIMING, open_temporary_services
from bot.github.errors import RateLimited, Unavailable
from bot.local.pulls import PullQuery, find_pull
from bot.model.repo import Pull, Repo
from bot.model.report import Report
from bot.model.timing import Timing
from bot.repos.rules import Rules, current_rules
from bot.repos.store.repos import note_repo
from bot.results.log_reader import LogReader
from bot.services import Services
from bot.triage.assess import Assessment, assess
from bot.triage.freshness import Sync


@dataclass(frozen=True, slots=True)
class PullReader:
    """It never writes to GitHub."""

    services: Services
    repo: Repo
    pull: Pull
    rules: Rules

    async def now(self) -> Assessment:
        found = await self._assess(self.pull)
        if _lacks_a_log(found.report):
            # Nothing comes back later here, and one answer does not prove that a log is lost.
            await asyncio.sleep(self.services.timing.late_log_first_wait)
            found = await self._assess(self.pull)
        return found

    async def at_the_end(self, tell: Callable[[str], None]) -> Report:
        """Follows CI, through pushes and re-runs. Past the time limit, the report is not final."""
        timing, api = self.services.timing, self.services.api(self.repo)
        report = (await self._assess(self.pull)).report
        began = read_at = running_at = time.monotonic()
        while (now := time.monotonic()) - began < timing.follow_timeout:
            if report.running:
                running_at = now
            elif _is_whole(report) or now - running_at >= timing.follow_evidence_timeout:
                break
            tell(_progress(report))
            await asyncio.sleep(timing.follow_wait(now - began))
            try:
                report = (await self._assess(await api.pull(self.pull.number))).report
                read_at = time.monotonic()
            except RateLimited as error:
                tell(f"Waiting {error.retry_after:.0f} s for GitHub's rate limit")
                await asyncio.sleep(error.retry_after)
                read_at = time.monotonic()
            except Unavailable:
                if time.monotonic() - read_at >= timing.late_log_timeout:
                    raise
        return report

    async def _assess(self, pull: Pull) -> Assessment:
        reader = LogReader(self.services, self.repo, self.rules.book)
        return await assess(self.services, self.repo, pull, self.rules, reader, Sync.EVERYTHING, [])


@asynccontextmanager
async def open_pull(query: PullQuery, timing: Timing = REAL_TIMING) -> AsyncIterator[PullReader]:
    settings, token = query.account.settings, query.account.token
    async with open_temporary_services(settings, timing=timing, token=token) as services:
        repo, pull = await find_pull(services, query)
        await note_repo(services.db, repo)
        yield PullReader(services, repo, pull, await current_rules(services, repo))


def _lacks_a_log(report: Report) -> bool:
    return any(judged.job.log_is_late for judged in report.verdicts)


def _is_whole(report: Report) -> bool:
    return not (report.incomplete or _lacks_a_log(report))


def _progress(report: Report) -> str:
    if report.waiting_for_ci:
        state = "waiting for CI to start"
    elif report.running:
        blocking = sum(judged.fails_gate for judged in report.verdicts)
        state = (
            f"{report.pending:,} running, {report.passed:,} passed, "
            f"{len(report.verdicts):,} failed ({blocking:,} blocking)"
        )
    else:
        state = "waiting for what could not be read"
    return f"#{report.pull.number} at {report.pull.head_sha[:7]}: {state}"
