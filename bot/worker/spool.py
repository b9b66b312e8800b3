"""Each process's folder for the logs it is reading.

The process holds a lock on it. A folder that can be locked therefore belongs to a dead process,
which also lets a restarted worker take over without waiting for a heartbeat to lapse.
"""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4


@contextmanager
def own_spool(parent: Path) -> Iterator[Path]:
    """The folder's name is the process's id among the workers."""
    parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    name = uuid4().hex
    # Hidden until it is locked, so that no other process takes it for abandoned.
    hidden = parent / f".{name}"
    hidden.mkdir()
    with _opened(hidden) as folder:
        fcntl.flock(folder, fcntl.LOCK_EX)
        spool = hidden.rename(parent / name)
        try:
            yield spool
        finally:
            shutil.rmtree(spool, ignore_errors=True)


def clear_abandoned(parent: Path) -> set[str]:
    """Delete what dead processes left, and return their ids."""
    dead = set()
    for spool in parent.glob("[0-9a-f]" * 32):
        try:
            with _opened(spool) as folder:
                fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(spool, ignore_errors=True)
        except (BlockingIOError, FileNotFoundError):
            continue
        dead.add(spool.name)
    return dead


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
