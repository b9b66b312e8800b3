"""What the fuzzers share."""

import argparse
import contextlib
import random
import time


def arguments(description, seed=None):
    """The command line's seconds and seed. With no default seed, each run has another."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("seconds", nargs="?", type=float, default=60)
    default = random.randrange(10**6) if seed is None else seed
    parser.add_argument("seed", nargs="?", type=int, default=default)
    given = parser.parse_args()
    return given.seconds, given.seed


def rounds(seconds, seed):
    """Yields one source of chance again and again, until the time is up."""
    chance, deadline = random.Random(seed), time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield chance


@contextlib.contextmanager
def shown_on_fault(seed, case):
    try:
        yield
    except Exception:
        print(f"seed {seed}, length {len(case)}: {case[:2000]!r}")
        raise
