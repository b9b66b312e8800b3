"""`whyred serve` with other waits and a clock that a test can move."""

import asyncio
import json
import mmap
import os
import signal
import struct
import sys
import threading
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


def stop_with_parent():
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


def main(timing, clock_path, **roles):
    threading.Thread(target=stop_with_parent, daemon=True).start()
    asyncio.run(serve(load_settings(), timing=Timing(**timing), now=clock(clock_path), **roles))


if __name__ == "__main__":
    main(**json.loads(sys.argv[1]))
