"""Reading why jobs did not pass: their logs, test reports and annotations.

A reading names what it still lacks, and is then made again in each pass until it is whole.
"""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.concurrency import KeyedLock, both, each
from bot.diagnose.scan import LOG_LIMIT
from bot.diagnose.timeout import with_timeout
from bot.github.errors import UNREADABLE, NotFound
from bot.github.missing import Missing, noting
from bot.model.failure import Diagnosis, Failure
from bot.model.jobs import Job, LogAnalysis, LogState, Outcome, Stop
from bot.model.missing import MissingEvidence, Source
from bot.model.repo import Repo
from bot.results.job_reports import JobReports
from bot.results.jobs import results_elsewhere
from bot.results.store.jobs import get_job, save_analysis
from bot.rulebook.book import Rulebook
from bot.rulebook.budget import MatchBudget
from bot.sandbox.processes import OverBudget, WorkFailed
from bot.services import Services

log = logging.getLogger(__name__)

LOGS_AT_ONCE = 20
MAX_BASELINES = 5
"""In one pass. Each costs a second download."""

_NEVER_STARTED = (Stop.NO_RUNNER, Stop.UNPAID)
_NO_LOG_EXPECTED = (Stop.RUNNER_LOST, Stop.NO_RUNNER)
"""GitHub says so many minutes after the fact, when any log would long be there."""
_NOT_THERE_YET = MissingEvidence(Source.LOG, "it is not there yet")

# A trunk log is often wanted by several tasks at once.
_being_read = KeyedLock()


class LogReader:
    """Serves one pass of one task. With `afresh`, it also asks again for what it had given up."""

    def __init__(
        self, services: Services, repo: Repo, book: Rulebook, *, afresh: bool = False
    ) -> None:
        self._services = services
        self._repo = repo
        self._book = book
        self._afresh = afresh
        self._ci = services.ci(repo)
        self._reports = JobReports(services, repo, book.version)
        self._baselines_left = MAX_BASELINES
        self._finding_baseline = asyncio.Lock()
        self._read_now: dict[int, LogAnalysis | None] = {}
        self._budget = MatchBudget()
        self._distinct: dict[Failure, Failure] = {}

    async def read_all(self, jobs: Sequence[Job], wanted: Iterable[Job]) -> list[Job]:
        """`jobs`, those that are `wanted` with their readings."""
        unread = {job.id: job for job in wanted if self._is_due(job)}
        reading = map(self._read_once, unread.values())
        read = {job.id: job for job in await each(reading, LOGS_AT_ONCE)}
        return [read.get(job.id, job) for job in jobs]

    async def under_current_rules(self, job: Job) -> Job:
        """Signatures are comparable only if the same rules made them."""
        return await self._read_once(job) if self.would_read_again(job) else job

    def would_read_again(self, job: Job) -> bool:
        is_gone = job.diagnosis and job.diagnosis.outdated and not job.missing
        return not is_gone and not self._is_current(job)

    def would_judge_otherwise(self, job: Job) -> bool:
        """A new flaky rule is no cause to download every open pull request's logs again.

        It can only lead the reader to another line where the failure was a guess.
        """
        known = job.diagnosis
        if not known or not known.failures or not self.would_read_again(job):
            return False
        return not (_is_sure(known) and self._book.signs_like(known.rules_version))

    @property
    def rules_version(self) -> str:
        return self._book.version

    def _is_current(self, job: Job) -> bool:
        return not job.diagnosis or job.diagnosis.rules_version == self._book.version

    def _is_due(self, job: Job) -> bool:
        if not job.analysis or job.missing or job.log_is_late:
            return True
        whole = job.diagnosis and job.diagnosis.complete and self._is_current(job)
        return self._afresh and not whole and not job.is_check

    async def _read_once(self, job: Job) -> Job:
        async with _being_read(self._repo.id, job.id):
            if job.id in self._read_now:
                return replace(job, analysis=self._read_now[job.id])
            stored = await get_job(self._services.db, self._repo.id, job.id)
            if stored and stored.analysis != job.analysis and not self._is_due(stored):
                return replace(job, analysis=stored.analysis)
            analysis, _ = await both(self._read(job), self._reports.look_ahead(job))
            analysis = await self._with_reports(job, analysis)
            if job.analysis and job.diagnosis and not analysis.diagnosis:
                analysis = self._kept(job.analysis, job.diagnosis, analysis)
            read = replace(job, analysis=analysis)
            read = read.with_failures(map(self._shared, read.failures))
            self._read_now[job.id] = read.analysis
            if analysis != job.analysis:
                await save_read_job(self._services, self._repo, self._book, read, self._budget)
            return read

    def _shared(self, failure: Failure) -> Failure:
        """The legs of a matrix repeat their failures, whose text need not be held for each."""
        unplaced = failure.at(0, ())
        return self._distinct.setdefault(unplaced, unplaced).at(failure.line, failure.shown)

    def _kept(self, old: LogAnalysis, diagnosis: Diagnosis, new: LogAnalysis) -> LogAnalysis:
        """If the log has gone since it was read, the old analysis is the best there will be."""
        outdated = diagnosis.rules_version != self._book.version
        old = replace(old, diagnosis=replace(diagnosis, outdated=outdated))
        if new.missing:
            return replace(old, missing=new.missing, absent_since=new.absent_since)
        unread_reports = (
            old.missing if old.missing and old.missing.source is Source.REPORTS else None
        )
        return replace(old, missing=unread_reports)

    async def _with_reports(self, job: Job, analysis: LogAnalysis) -> LogAnalysis:
        if analysis.missing or analysis.stop in _NEVER_STARTED:
            return analysis
        missing = Missing()
        try:
            with noting(missing, Source.REPORTS):
                return (
                    await self._reports.added_to(replace(job, analysis=analysis))
                ).analysis or analysis
        except (WorkFailed, OSError) as error:
            log.warning("the reports of job %d could not be read: %s", job.id, error)
            missing.append(MissingEvidence(Source.REPORTS, _our_fault(error)))
        return replace(analysis, missing=missing[0])

    async def _read(self, job: Job) -> LogAnalysis:
        before, cancelled, missing = job.analysis, job.outcome is Outcome.CANCELLED, Missing()
        blank = LogAnalysis(
            log=LogState.NOT_NEEDED,
            first_tried_at=before.first_tried_at if before else self._services.now(),
        )
        stop = Stop.TIMEOUT if job.conclusion == "timed_out" else None
        if cancelled:
            with noting(missing, Source.ANNOTATIONS):
                stop = job.stop or await self._ci.stop_of(job)
        if job.interrupted and stop in (Stop.FAIL_FAST, Stop.REPLACED, *_NEVER_STARTED):
            return replace(blank, stop=stop)

        analysis = await self._with_log(job, blank)
        # A step can write any annotation, so a failed job's yields to its log.
        if not stop and not cancelled and _may_have_been_stopped(job, analysis.diagnosis):
            with noting(missing, Source.ANNOTATIONS):
                stop = await self._ci.stop_of(job)
        if analysis.missing == _NOT_THERE_YET:
            analysis = self._once_absent(job, analysis, stop)
        if stop is Stop.TIMEOUT:
            known = analysis.diagnosis or Diagnosis(rules_version=self._book.version)
            analysis = replace(analysis, diagnosis=with_timeout(known, job.step))
        return replace(analysis, stop=stop, missing=analysis.missing or next(iter(missing), None))

    def _once_absent(self, job: Job, analysis: LogAnalysis, stop: Stop | None) -> LogAnalysis:
        """One 404 proves nothing, so the log is missing only once GitHub has kept saying so."""
        now, timing = self._services.now(), self._services.timing
        since = (job.analysis and job.analysis.absent_since) or now
        timeout = timing.late_log_timeout
        if job.interrupted and stop is Stop.UNPAID:
            timeout = 0  # It blocks, with or without a log.
        elif job.interrupted and (stop in _NO_LOG_EXPECTED or (not stop and not job.failed)):
            timeout = timing.late_log_first_wait
        if (now - since).total_seconds() >= timeout:
            analysis = replace(analysis, log=LogState.MISSING, missing=None)
        return replace(analysis, absent_since=since)

    async def _with_log(self, job: Job, blank: LogAnalysis) -> LogAnalysis:
        try:
            diagnosis = await self._diagnose(job)
        except UNREADABLE as error:
            if error.status == 410:
                return replace(blank, log=LogState.EXPIRED)
            reason = _NOT_THERE_YET.reason if isinstance(error, NotFound) else error.reason
        except OverBudget as error:
            log.warning("the log of job %d could not be scanned: %s", job.id, error)
            return replace(blank, log=LogState.UNREADABLE)
        except (WorkFailed, OSError) as error:
            log.warning("the log of job %d could not be scanned: %s", job.id, error)
            reason = _our_fault(error)
        else:
            return replace(blank, log=LogState.READ, diagnosis=diagnosis)
        return replace(blank, log=LogState.LATE, missing=MissingEvidence(Source.LOG, reason))

    async def _diagnose(self, job: Job) -> Diagnosis:
        with TemporaryDirectory(dir=self._services.spool.folder()) as folder:
            path = Path(folder, "failed.log")
            cut = await self._ci.download_log(job, path, LOG_LIMIT)
            diagnosis = await self._services.scanner.scan(path, self._book.files, cut=cut)
            if job.outcome is Outcome.FAILED and not _is_sure(diagnosis):
                return await self._against_baseline(job, path, cut) or diagnosis
            return diagnosis

    async def _against_baseline(self, job: Job, path: Path, cut: bool) -> Diagnosis | None:
        """It only sharpens a guess, so the analysis is whole without it."""
        async with self._finding_baseline:
            if not self._baselines_left:
                return None
            self._baselines_left -= 1
            others = await results_elsewhere(
                self._services, self._repo, self._book, job, Missing(), confirm=False
            )
        if not others or others[0].outcome is not Outcome.PASSED:
            return None
        baseline = path.with_name("passed.log")
        try:
            await self._ci.download_log(others[0], baseline, LOG_LIMIT)
            return await self._services.scanner.scan(
                path, self._book.files, baseline=baseline, cut=cut
            )
        except (*UNREADABLE, WorkFailed, OSError):
            return None


async def save_read_job(
    services: Services, repo: Repo, book: Rulebook, job: Job, budget: MatchBudget | None = None
) -> None:
    today = services.now().date()

    def matching_rules() -> dict[str, str]:
        found = ((f, book.flaky_rule_for(job.full_name, f, today)) for f in job.failures)
        return {failure.signature: rule.id for failure, rule in found if rule}

    rules = await services.scanner.match(repo.id, matching_rules, budget)
    await save_analysis(services.db, repo.id, job, rules)


def _our_fault(error: WorkFailed | OSError) -> str:
    return "the server has no room for it" if isinstance(error, OSError) else "the scan failed"


def _is_sure(diagnosis: Diagnosis | None) -> bool:
    return bool(diagnosis and any(f.rule and not f.generic for f in diagnosis.failures))


def _may_have_been_stopped(job: Job, diagnosis: Diagnosis | None) -> bool:
    if not diagnosis or diagnosis.cut or not diagnosis.failures:
        return True
    return job.interrupted and (job.step is not None or not _is_sure(diagnosis))
