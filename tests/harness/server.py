"""`whyred serve` with other waits and a clock that a test can move."""

import asyncio
import mmap
import struct
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.app import serve
from bot.model.timing import Timing
from bot.settings import load_settings


def clock(path):
    """The file holds an offset in seconds, which changes while the server runs."""
    with Path(path).open("rb") as file:
        offset = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return lambda: datetime.now(UTC) + timedelta(seconds=struct.unpack("d", offset)[0])


def serve_for_tests(timing, clock_path, **roles):
    asyncio.run(serve(load_settings(), timing=Timing(**timing), now=clock(clock_path), **roles))
