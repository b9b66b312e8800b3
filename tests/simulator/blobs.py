"""The host that logs and artifacts are redirected to."""

import re
import secrets
import time
from dataclasses import dataclass

from tests.simulator.routing import Answer

CHUNK = 1 << 18
# A client that quotes the URL again turns %2F into a slash, and so breaks the signature.
_AWKWARD = "%2F%2B%3D"


@dataclass(frozen=True)
class Slice:
    """Part of some bytes or of a file, which may be too big to hold."""

    source: object
    start: int
    length: int

    def chunks(self):
        if isinstance(self.source, bytes):
            yield self.source[self.start : self.start + self.length]
            return
        with self.source.open("rb") as file:
            file.seek(self.start)
            for offset in range(0, self.length, CHUNK):
                yield file.read(min(CHUNK, self.length - offset))


@dataclass(frozen=True)
class Grant:
    repo: object
    load: object
    """Returns bytes, a Path, or None for a blob that is not written yet."""
    expires: float


def redirect(request, name, load):
    path = f"/blobs/{name}?sig={secrets.token_hex(8)}{_AWKWARD}"
    request.github.blobs[path] = Grant(request.repo, load, time.time() + 60)
    return Answer(status=302, headers={"Location": request.github.blob_url + path})


def download(grant, headers):
    if "Authorization" in headers or grant is None or grant.expires < time.time():
        return _error(403, "AuthenticationFailed")
    if (source := grant.load()) is None:
        return _error(404, "BlobNotFound")
    size = len(source) if isinstance(source, bytes) else source.stat().st_size
    # A suffix range, such as bytes=-500, is ignored.
    wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", headers.get("Range", ""))
    if not wanted:
        return Answer(Slice(source, 0, size), headers={"Content-Type": "text/plain"})
    first, last = int(wanted[1]), min(int(wanted[2] or size), size - 1)
    if first >= size:
        return _error(416, "InvalidRange")
    content_range = {"Content-Range": f"bytes {first}-{last}/{size}"}
    return Answer(Slice(source, first, last - first + 1), 206, content_range)


def _error(status, code):
    body = f'<?xml version="1.0" encoding="utf-8"?><Error><Code>{code}</Code></Error>'
    return Answer(body.encode(), status, {"Content-Type": "application/xml"})
