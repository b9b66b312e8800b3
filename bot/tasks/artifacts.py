"""Listing a run's artifacts and reading the JUnit in them, with as few calls as will do."""

import asyncio
from collections.abc import Container, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from weakref import WeakValueDictionary

from bot.flakes.archive import REPORT_LIMIT
from bot.flakes.attribution import makers, may_hold_junit
from bot.flakes.junit import JUnitReport, read_junit
from bot.flakes.junit_xml import BadReport
from bot.github.errors import NotFound, Refused
from bot.github.tracker_api import download_artifact, list_artifacts
from bot.model.artifacts import Artifact
from bot.model.jobs import Job
from bot.model.repo import Repo
from bot.store import memos
from bot.store.artifacts import add_artifacts, artifacts_at, save_artifact
from bot.tasks.services import Services

# The logs of a run's jobs are read side by side, and one listing serves them all.
_being_listed: WeakValueDictionary[tuple[int, int], asyncio.Lock] = WeakValueDictionary()


def _jobs_covered(run_id: int) -> str:
    """The memo of the jobs that had ended when the run's artifacts were last listed."""
    return f"artifacts:{run_id}"


async def has_no_reports(services: Services, repo: Repo, job: Job) -> bool:
    """Whether that is known already."""
    if job.id not in (await memos.recall(services.db, repo.id, _jobs_covered(job.run_id)) or ()):
        return False
    stored = await artifacts_at(services.db, repo.id, job.sha, job.run_id)
    return not any(map(may_hold_junit, stored))


async def reports_of(
    services: Services, repo: Repo, jobs: Sequence[Job], wanted: Sequence[Job]
) -> list[Artifact]:
    """The artifacts that may be JUnit reports of the `wanted` ones of a run's `jobs`."""
    run_id, sha = jobs[0].run_id, jobs[0].sha
    key, ids = _jobs_covered(run_id), {job.id for job in wanted}
    async with _being_listed.setdefault((repo.id, run_id), asyncio.Lock()):
        if not ids.issubset(await memos.recall(services.db, repo.id, key) or ()):
            listed = await list_artifacts(services.api(repo), run_id)
            await add_artifacts(services.db, repo.id, sha, listed)
            finished = [job.id for job in jobs if job.completed_at]
            await memos.remember(services.db, repo.id, key, finished, services.now())
    return [
        artifact
        for artifact in await artifacts_at(services.db, repo.id, sha, run_id)
        if may_hold_junit(artifact)
        and not artifact.problem
        and any(job.id in ids for job in makers(artifact, jobs))
    ]


async def read_artifact(
    services: Services, repo: Repo, sha: str, artifact: Artifact, watched: Container[str] = ()
) -> tuple[Artifact, JUnitReport | None]:
    """The artifact with its results, or with the reason why it has none."""
    report = None
    with TemporaryDirectory(dir=services.spool) as folder:
        path = Path(folder, "artifact")
        try:
            if await download_artifact(services.api(repo), artifact, path, REPORT_LIMIT):
                raise BadReport(f"it is over {REPORT_LIMIT >> 20} MiB")
            report = await asyncio.to_thread(_read, path, watched)
            artifact = replace(artifact, results=report.results)
        except (BadReport, NotFound, Refused) as error:
            artifact = replace(artifact, problem=str(error))
    await save_artifact(services.db, repo.id, sha, artifact)
    return artifact, report


def _read(path: Path, watched: Container[str]) -> JUnitReport:
    with path.open("rb") as file:
        return read_junit(file, watched)
