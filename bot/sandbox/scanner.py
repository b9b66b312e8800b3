"""Reads what others wrote away from the event loop, so that it delays nobody else."""

import asyncio
import io
from collections.abc import AsyncIterator, Callable, Container
from contextlib import asynccontextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import TypeVar

from bot.concurrency import KeyedLock
from bot.diagnose.scan import diagnose, quarantined_in, retried_in
from bot.junit.parser import BadReport, ReportTooLarge
from bot.junit.report import JUnitReport, read_junit
from bot.model.failure import Diagnosis
from bot.model.rule_files import RuleFile
from bot.rulebook.book import load_rulebook
from bot.rulebook.budget import MatchBudget
from bot.sandbox.processes import BUILTIN_PROCESSES, OverBudget, ProcessPool

_T = TypeVar("_T")

_OTHER_PROCESSES = 4
REPORT_SECONDS = 60


class LogScanner:
    """Scans under the built-in rules have processes of their own.

    Each set of rules files uses one of the remaining processes at a time. A scan
    that cannot be finished raises `WorkFailed`.
    """

    def __init__(self, *, base_seconds: float = 10, seconds_per_mb: float = 0.5) -> None:
        self._base_seconds = base_seconds
        self._seconds_per_mb = seconds_per_mb
        self._pool = ProcessPool(
            most=BUILTIN_PROCESSES + _OTHER_PROCESSES, idle=BUILTIN_PROCESSES + 1
        )
        self._builtin_slots = asyncio.Semaphore(BUILTIN_PROCESSES)
        self._other_slots = asyncio.Semaphore(_OTHER_PROCESSES)
        self.lock = KeyedLock()
        """Keeps one repository, or one set of rules, to one process or thread at a time."""

    async def scan(
        self,
        log: Path,
        files: tuple[RuleFile, ...],
        *,
        baseline: Path | None = None,
        cut: bool = False,
    ) -> Diagnosis:
        work, budget = partial(_scan, log, files, baseline, cut), self._budget(log, baseline)
        return await self._run(work, files, budget)

    async def scan_passing(self, log: Path, files: tuple[RuleFile, ...]) -> Diagnosis:
        """Its failures are those of quarantined tests."""
        return await self._run(partial(_scan_passing, log, files), files, self._budget(log, log))

    @asynccontextmanager
    async def warmed_up(self) -> AsyncIterator[None]:
        """For a short-lived command: the children load the reader while it waits for GitHub."""
        loading = (self._run(_load_reader, (), self._budget()) for _ in range(BUILTIN_PROCESSES))
        rules = asyncio.to_thread(load_rulebook)
        warming = asyncio.gather(*loading, rules, return_exceptions=True)  # A scan reports a fault.
        try:
            yield
        finally:
            warming.cancel()
            await asyncio.gather(warming, return_exceptions=True)

    async def _run(self, work: Callable[[], _T], files: tuple[RuleFile, ...], budget: float) -> _T:
        if files:
            async with self.lock(files):
                return await self.run(work, budget)
        async with self._builtin_slots:
            return await self._pool.run(work, budget)

    async def read_report(self, repo_id: int, path: Path, watched: Container[str]) -> JUnitReport:
        """Raises `BadReport`, or `WorkFailed` if it is worth another try."""
        try:
            async with self.lock("report", repo_id):
                found = await self.run(partial(_read_report, path, watched), REPORT_SECONDS)
        except OverBudget as error:
            raise ReportTooLarge(f"the report costs too much to read: {error}") from None
        if isinstance(found, BadReport):
            raise found
        return found

    async def match(
        self, repo_id: int, work: Callable[[], _T], budget: MatchBudget | None = None
    ) -> _T:
        """For short texts. A repository gets one thread, and RE2 lets the others run."""
        budget = budget or MatchBudget()
        async with self.lock("match", repo_id):
            try:
                return await asyncio.to_thread(budget.run, work)
            except asyncio.CancelledError:
                budget.is_spent = True  # A thread cannot be stopped, and would hold up a shutdown.
                raise

    async def run(self, work: Callable[[], _T], cpu_seconds: float) -> _T:
        """Call it while holding a `lock`. Raises `WorkFailed`."""
        async with self._other_slots:
            return await self._pool.run(work, cpu_seconds)

    def close(self) -> None:
        self._pool.close()

    def _budget(self, *logs: Path | None) -> float:
        megabytes = sum(log.stat().st_size for log in logs if log) / 1e6
        return self._base_seconds + self._seconds_per_mb * megabytes


def _load_reader() -> None:
    diagnose(io.BytesIO(b"error\n"), load_rulebook())


def _scan(log: Path, files: tuple[RuleFile, ...], baseline: Path | None, cut: bool) -> Diagnosis:
    with log.open("rb") as failed, baseline.open("rb") if baseline else nullcontext() as passed:
        return diagnose(failed, load_rulebook(files), baseline=passed, cut=cut)


def _scan_passing(log: Path, files: tuple[RuleFile, ...]) -> Diagnosis:
    book = load_rulebook(files)
    with log.open("rb") as passed:
        failures, retried = quarantined_in(passed, book), retried_in(passed, book)
    return Diagnosis(rules_version=book.version, failures=failures, retried=retried)


def _read_report(path: Path, watched: Container[str]) -> JUnitReport | BadReport:
    """The refusal is returned, as the pool keeps nothing of an error but its type."""
    try:
        with path.open("rb") as file:
            return read_junit(file, watched)
    except BadReport as error:
        return error
