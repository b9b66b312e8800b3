"""Listing a run's artifacts and reading the JUnit in them."""

import asyncio
from collections.abc import Container, Sequence
from contextlib import suppress
from dataclasses import replace
from os.path import getsize
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cachetools import TTLCache

from bot.ci.interface import CiSystem
from bot.github.errors import UNREADABLE
from bot.junit.archive import REPORT_LIMIT
from bot.junit.attribution import is_named_like_a_report, makers
from bot.junit.parser import BadReport, NotJUnit
from bot.junit.report import JUnitReport
from bot.model.artifacts import Artifact
from bot.model.jobs import Job
from bot.model.repo import Repo
from bot.results.store.artifacts import add_artifacts, artifacts_at, save_artifact
from bot.services import Services

USES_ARTIFACTS_LIFETIME = 24 * 3600
LARGEST_KEPT = 1 << 20
_TOO_LARGE = f"it is over {REPORT_LIMIT >> 20} MiB, or in too many files"

# Trunk's report is read when its job fails, and by the tracker when the whole run has ended.
_kept: TTLCache[tuple[int, int], bytes] = TTLCache(16 * LARGEST_KEPT, ttl=2 * 3600, getsizeof=len)


class ReportCandidate(NamedTuple):
    artifact: Artifact
    makers: list[Job]


async def reports_of(
    services: Services, repo: Repo, jobs: Sequence[Job], wanted: Sequence[Job]
) -> list[ReportCandidate]:
    """The artifacts that may be JUnit reports of the `wanted` ones of a run's `jobs`."""
    run_id, sha = jobs[0].run_id, jobs[0].sha
    ids = {job.id for job in wanted}
    ci = await services.ci(repo).owner_of(run_id)
    listed = await ci.artifacts(run_id, wanted) if await _has_any(services, repo, ci) else []
    stored = {it.id: it for it in await artifacts_at(services.db, repo.id, sha, run_id)}
    await add_artifacts(services.db, repo.id, sha, (it for it in listed if it.id not in stored))
    # One that was read still counts when it has expired, or a re-run has hidden it.
    read = {it.id: it for it in stored.values() if it.results or it.problem}
    known = {it.id: _refused_if_out_of_reach(it) for it in listed} | read
    likely = [it for it in known.values() if is_named_like_a_report(it.name)]
    # Each artifact is compared with each job.
    found = await asyncio.to_thread(
        lambda: [ReportCandidate(it, makers(it, jobs)) for it in likely]
    )
    return [candidate for candidate in found if any(job.id in ids for job in candidate.makers)]


def _refused_if_out_of_reach(artifact: Artifact) -> Artifact:
    """It is not fetched, but it may hold any failure."""
    if artifact.expired:
        return replace(artifact, problem="it has expired", broken=True)
    if artifact.size > REPORT_LIMIT:
        return replace(artifact, problem=_TOO_LARGE, broken=True)
    return artifact


async def _has_any(services: Services, repo: Repo, ci: CiSystem) -> bool:
    """While there are none, asking again is a free 304. Each run's own listing costs a call."""

    async def ask() -> bool | None:
        with suppress(*UNREADABLE):  # The run's own listing will tell.
            return await ci.has_artifacts() or None
        return True

    return bool(
        await services.cached(repo, f"has-artifacts{ci.name}", ask, USES_ARTIFACTS_LIFETIME)
    )


async def read_artifact(
    services: Services,
    repo: Repo,
    sha: str,
    artifact: Artifact,
    watched: Container[str] = (),
    *,
    wanted_again: bool = False,
) -> tuple[Artifact, JUnitReport | None]:
    """With its results, or with what is wrong with it. A failed download or scan raises."""
    report = None
    with TemporaryDirectory(dir=services.spool.folder()) as folder:
        path = Path(folder, "artifact")
        try:
            await _fetch(services, repo, artifact, path, keep=wanted_again)
            report = await services.scanner.read_report(repo.id, path, watched)
            artifact = replace(artifact, results=report.results)
        except BadReport as error:
            broken = not isinstance(error, NotJUnit)
            artifact = replace(artifact, problem=str(error), broken=broken)
    await save_artifact(services.db, repo.id, sha, artifact)
    return artifact, report


async def _fetch(
    services: Services, repo: Repo, artifact: Artifact, to: Path, *, keep: bool
) -> None:
    if content := _kept.pop((repo.id, artifact.id), None):
        await asyncio.to_thread(to.write_bytes, content)
    elif await services.ci(repo).download_artifact(artifact, to, REPORT_LIMIT):
        raise BadReport(_TOO_LARGE)
    elif keep and await asyncio.to_thread(getsize, to) <= LARGEST_KEPT:
        _kept[repo.id, artifact.id] = await asyncio.to_thread(to.read_bytes)
