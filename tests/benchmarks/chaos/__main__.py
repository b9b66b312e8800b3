"""Tells one story twice, once with every fault at once, and compares what is left on GitHub."""

import argparse
import pickle
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from tests.benchmarks.chaos.play import differences, play, storm
from tests.harness import DATABASES


def played(path, run):
    if not path.exists():
        started = time.monotonic()
        path.write_bytes(pickle.dumps(run()))
        print(f"{path.stem} took {(time.monotonic() - started) / 60:.0f} minutes", flush=True)
    return pickle.loads(path.read_bytes())


def compare(databases, pulls, seed, folder):
    runs = {"calm": partial(play, None, pulls, seed, faulty=False)}
    runs |= {name: partial(storm, name, pulls, seed) for name in databases}
    paths = [folder / f"{name}-{pulls}-{seed}.pickle" for name in runs]
    with ProcessPoolExecutor(len(runs)) as pool:
        (calm, _), *storms = pool.map(played, paths, runs.values())
    reruns = sum(len(asked) for name in calm if name.endswith("re-runs") for asked in calm[name])
    issues = sum(len(calm[name]) for name in calm if name.endswith("issues"))
    counts = f"{reruns} re-runs, {issues} issues, {calm['chat messages']} chat messages"
    print(f"without faults: {pulls} pull requests, {counts}")
    missed = False
    for database, (stormy, faults) in zip(databases, storms, strict=True):
        found = differences(calm, stormy)
        print(f"{database}: {len(found)} differences, after {dict(+faults)}", *found, sep="\n")
        missed |= bool(found)
    return missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", default=DATABASES)
    parser.add_argument("--pulls", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--keep", type=Path, help="a folder for each run's outcome; one that is there is not run"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = args.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        sys.exit(compare(args.databases, args.pulls, args.seed, folder))


if __name__ == "__main__":
    main()
