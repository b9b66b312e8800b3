"""Tells one story twice, once with every fault at once, and compares what is left on GitHub.

python -m tests.benchmarks.chaos [--pulls 200] [--seed 1] [sqlite] [postgresql]
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor

from tests.benchmarks.chaos.play import differences, play, storm
from tests.harness import DATABASES


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("databases", nargs="*", default=DATABASES)
    parser.add_argument("--pulls", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    with ProcessPoolExecutor(1 + len(args.databases)) as pool:
        storms = {name: pool.submit(storm, name, args.pulls, args.seed) for name in args.databases}
        calm, _ = pool.submit(play, None, args.pulls, args.seed, faulty=False).result()
    reruns = sum(len(asked) for name in calm if name.endswith("re-runs") for asked in calm[name])
    issues = sum(len(calm[name]) for name in calm if name.endswith("issues"))
    counts = f"{reruns} re-runs, {issues} issues, {calm['chat messages']} chat messages"
    print(f"without faults: {args.pulls} pull requests, {counts}")
    missed = False
    for database, played in storms.items():
        stormy, faults = played.result()
        found = differences(calm, stormy)
        print(f"{database}: {len(found)} differences, after {dict(+faults)}", *found, sep="\n")
        missed |= bool(found)
    sys.exit(missed)


if __name__ == "__main__":
    main()
