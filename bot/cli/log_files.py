"""Opens the logs and rules files that are named on the command line, however they were saved."""

import codecs
import gzip
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from bot.model.rule_files import RuleFile
from bot.rulebook.document import SIZE_LIMIT

UNREADABLE = (OSError, EOFError, zlib.error)

_GZIP_MAGIC = b"\x1f\x8b"
_ZIP_MAGIC = b"PK\x03\x04"
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def cannot_read(path: str, error: Exception) -> str:
    return f"whyred: cannot read {path}: {getattr(error, 'strerror', None) or error}"


def rule_file(path: Path) -> RuleFile:
    """One byte past the limit is enough to have it refused."""
    with path.open("rb") as file:
        return RuleFile(str(path), file.read(SIZE_LIMIT + 1))


@contextmanager
def opened_log(path: str) -> Iterator[BinaryIO]:
    """Scanning goes back and forth, so pipes and gzipped logs are spooled to disk."""
    with ExitStack() as stack:

        def spooled(source: BinaryIO | gzip.GzipFile | codecs.StreamRecoder) -> BinaryIO:
            spool = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(source, spool)
            spool.seek(0)
            return spool

        log = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        log = log if log.seekable() and path != "-" else spooled(log)
        if _starts_with(log, _GZIP_MAGIC):
            log = spooled(gzip.GzipFile(fileobj=log, mode="rb"))
        if _starts_with(log, _ZIP_MAGIC):
            raise OSError("it is an archive of logs; unzip it first")
        if _starts_with(log, *_UTF_16_MARKS):  # What `>` writes in Windows PowerShell.
            log = spooled(codecs.EncodedFile(log, "utf-8", "utf-16", "replace"))
        yield log


def _starts_with(log: BinaryIO, *starts: bytes) -> bool:
    start = log.read(max(map(len, starts)))
    log.seek(0)
    return start.startswith(starts)
