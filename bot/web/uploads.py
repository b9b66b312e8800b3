"""Taking a job's log and test reports from another CI system."""

from collections.abc import AsyncIterable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from aiohttp import BodyPartReader, web
from pydantic import BaseModel, StringConstraints, ValidationError

from bot.diagnose.redact import redact
from bot.events.uploads import Sent, TooManyUploads, take_upload
from bot.flaky.store.runs import watched_leaves
from bot.flaky.store.upload_tokens import find_token
from bot.github.errors import GitHubError
from bot.junit.archive import REPORT_LIMIT
from bot.junit.parser import BadReport
from bot.junit.report import JUnitReport
from bot.model.artifacts import Results
from bot.model.repo import Repo
from bot.model.uploads import MAX_UPLOADS, PREFIX
from bot.repos.store.repos import active_repo
from bot.sandbox.processes import WorkFailed
from bot.services import Services
from bot.web.api.flaky import UploadResponse
from bot.web.api.shared import ErrorJson
from bot.web.render import as_json
from bot.web.shared import API_REPO, SERVICES

routes = web.RouteTableDef()

PARTS = ("log", "report")

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=300)]


class _Upload(BaseModel):
    commit: Annotated[str, StringConstraints(to_lower=True, pattern="^[0-9a-fA-F]{40}$")]
    branch: _Name
    job: _Name
    url: Annotated[str, StringConstraints(max_length=1000, pattern=r"^https?://\S+$")]
    check: _Name | None = None


_SHAPES = {
    "commit": "Give the whole hash, of 40 characters",
    "url": "Give an address that starts with http:// or https://",
}


class _BadUpload(Exception):
    pass


@dataclass(frozen=True, slots=True)
class Uploader:
    repo: Repo
    for_pulls: bool


@routes.post(f"{API_REPO}/uploads")
async def upload(request: web.Request) -> web.Response:
    services = request.app[SERVICES]
    if not (uploader := await uploader_of(request)):
        return _refusal(401, "The upload token is missing, revoked, or another repository's.")
    try:
        about = _Upload.model_validate(dict(request.query))
        with TemporaryDirectory(dir=services.spool.folder()) as folder:
            return await _take(services, uploader, about, await _save(request, Path(folder)))
    except ValidationError as error:
        problem = error.errors()[0]
        field, mismatch = str(problem["loc"][0]), problem["type"] == "string_pattern_mismatch"
        return _refusal(400, f"{field}: {_SHAPES[field] if mismatch else problem['msg']}")
    except web.HTTPRequestEntityTooLarge:
        limit = REPORT_LIMIT >> 20
        return _refusal(413, f"The report or the log is over {limit} MiB; send reports in parts.")
    except (BadReport, _BadUpload) as error:
        return _refusal(400, str(error))
    except TooManyUploads:
        return _refusal(429, f"This commit has had the {MAX_UPLOADS} uploads that are allowed.")
    except WorkFailed:
        return _refusal(503, "The log or the report could not be scanned.")
    except GitHubError:
        return _refusal(503, "GitHub cannot be reached just now; send the report again.")


async def _take(
    services: Services, uploader: Uploader, about: _Upload, files: dict[str, Path]
) -> web.Response:
    if not about.check and (uploader.for_pulls or "log" in files):
        raise _BadUpload("check: Name the check or status that this job turns red")
    report = await _read(services, uploader.repo, files["report"]) if "report" in files else None
    sent = Sent(
        sha=about.commit,
        branch=about.branch.removeprefix("refs/heads/"),
        job=redact(about.job),
        url=redact(about.url),
        check=about.check and redact(about.check),
        for_pulls=uploader.for_pulls,
        log=files.get("log"),
        report=report,
    )
    status = await take_upload(services, uploader.repo, sent)
    results = report.results if report else Results()
    counts = {key: getattr(results, key) for key in ("passed", "failed", "flaky", "skipped")}
    return as_json(
        UploadResponse, {"status": status, **counts, "unread_files": results.unread_files}
    )


async def _save(request: web.Request, folder: Path) -> dict[str, Path]:
    """The body is a report, or a form with a log, a report or both."""
    if request.content_type != "multipart/form-data":
        await _write(request.content.iter_any(), folder / "report", request.content_length or 0)
        return {"report": folder / "report"}
    files: dict[str, Path] = {}
    try:
        async for part in await request.multipart():
            if not isinstance(part, BodyPartReader) or part.name not in set(PARTS) - files.keys():
                raise _BadUpload("The form may have one part named log, and one named report.")
            files[str(part.name)] = folder / str(part.name)
            await _write(_chunks(part), files[str(part.name)])
    except (ValueError, KeyError, AssertionError):  # aiohttp raises each of these for it.
        raise _BadUpload("The form is not well-formed.") from None
    if not files:
        raise _BadUpload("The form has neither a log nor a report.")
    return files


async def _chunks(part: BodyPartReader) -> AsyncIterable[bytes]:
    while not part.at_eof():
        yield await part.read_chunk(2**16)


async def _write(chunks: AsyncIterable[bytes], to: Path, promised: int = 0) -> None:
    with to.open("wb") as file:  # Writes only reach the page cache, so they may block.
        async for chunk in chunks:
            file.write(chunk)
            if (size := max(file.tell(), promised)) > REPORT_LIMIT:
                raise web.HTTPRequestEntityTooLarge(REPORT_LIMIT, size)


async def _read(services: Services, repo: Repo, path: Path) -> JUnitReport:
    watched = await watched_leaves(services.db, repo.id)
    return await services.scanner.read_report(repo.id, path, watched)


def bearer(request: web.Request) -> str:
    return request.headers.get("Authorization", "").partition(" ")[2].strip()


async def uploader_of(request: web.Request) -> Uploader | None:
    """If the request has an upload token of the repository that its path names."""
    db, token = request.app[SERVICES].db, bearer(request)
    info = await find_token(db, token) if token.startswith(PREFIX) else None
    repo = await active_repo(db, info.repo_id) if info else None
    name = f"{request.match_info['owner']}/{request.match_info['repo']}"
    if info and repo and repo.full_name.lower() == name.lower():
        return Uploader(repo, info.for_pulls)
    return None


def _refusal(status: int, message: str) -> web.Response:
    return as_json(ErrorJson, {"message": message}, status)
