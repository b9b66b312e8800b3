"""Tells the user that long work is still going on."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_QUIET_SECONDS = 1.0
_SECONDS_BETWEEN_LINES = 10.0
_ERASE_LINE = "\r\x1b[K"


@contextmanager
def progress(label: str) -> Iterator[None]:
    """Silent for quick work. A terminal gets one line that ticks, a file a line now and then."""
    done, began, on_terminal = threading.Event(), time.monotonic(), sys.stderr.isatty()

    def report() -> None:
        pause = _QUIET_SECONDS
        while not done.wait(pause):
            status = f"{label}: {time.monotonic() - began:.0f} s"
            sys.stderr.write(f"{_ERASE_LINE}{status}" if on_terminal else f"{status}\n")
            sys.stderr.flush()
            pause = _QUIET_SECONDS if on_terminal else _SECONDS_BETWEEN_LINES
        if on_terminal and time.monotonic() - began >= _QUIET_SECONDS:
            sys.stderr.write(_ERASE_LINE)
            sys.stderr.flush()

    reporter = threading.Thread(target=report, daemon=True)
    reporter.start()
    try:
        yield
    finally:
        done.set()
        reporter.join()
