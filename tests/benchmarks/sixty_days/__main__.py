"""A simulation of 60 days of a repository with 1,000 tests, through the real pipeline.

python -m tests.benchmarks.sixty_days [--seed 1] [--days 60]
"""

import argparse
import asyncio
import random
import sys
import time
from statistics import median

from tests.benchmarks.sixty_days.pipeline import open_pipeline
from tests.benchmarks.sixty_days.play import KINDS, Play, tests_in
from tests.benchmarks.sixty_days.world import COMMITS_A_DAY, FLAKES, World
from tests.simulator import GitHub

WINDOW = 14 * COMMITS_A_DAY


def third_showing(showings):
    """When the test had first failed on three trunk commits within 14 days."""
    times = sorted(showings.values())
    triples = zip(times, times[2:], strict=False)
    return next((third for first, third in triples if third - first < WINDOW), None)


def days(commits):
    commits = list(commits)
    return f"{median(commits) / COMMITS_A_DAY:.1f}" if commits else "-"


def score_flakes(play):
    print("rate  tests  showed 3 times  found  late  days from onset  early closes  days to close")
    due = found = 0
    for rate in FLAKES:
        flakes = [flake for flake in play.world.flakes if flake.rate == rate]
        thirds = {flake: third_showing(play.showings[flake.test]) for flake in flakes}
        shown = [flake for flake in flakes if thirds[flake] is not None]
        filed = {f: min(play.named[f.test].values()) for f in shown if play.named[f.test]}
        late = sum(at > thirds[flake] for flake, at in filed.items())
        onset = days(at - flake.commits.start for flake, at in filed.items())
        closes = [(f, at) for f in flakes for one, at in play.closings if f.test in tests_in(one)]
        early = sum(at in flake.commits for flake, at in closes)
        closing = days(at - f.commits.stop for f, at in closes if at not in f.commits)
        print(
            f"{rate:4.0%} {len(flakes):6} {len(shown):15} {len(filed):6} {late:5} {onset:>16}"
            f" {early:13} {closing:>14}"
        )
        due, found = due + len(shown), found + len(filed)
    return found >= 0.95 * due


def score_issues(play):
    world, issues = play.world, play.repo.issues
    lasting = [fault for fault in world.breaks if len(play.showings[fault.test]) > 1]
    filed = sum(bool(play.named[fault.test]) for fault in lasting)
    numbers = {number for fault in world.breaks for number in play.named[fault.test]}
    early = sum(
        any(at in fault.commits and fault.test in tests_in(issue) for fault in world.breaks)
        for issue, at in play.closings
    )
    print(
        f"broken on two commits or more: {len(lasting)} tests, {filed} filed, "
        f"in {len(numbers)} issues, {early} closed early"
    )
    faulty = {fault.test for fault in (*world.flakes, *world.breaks)}
    false = sum(not tests_in(issue) & faulty for issue in issues)
    duplicates = sum(len(numbers) - 1 for numbers in play.named.values() if numbers)
    of_outage = {number for fault in world.dns_outage for number in play.named[fault.test]}
    of_outage |= {issue.number for issue in issues if "mirror.example.org" in issue.body}
    print(
        f"issues: {len(issues)}; {false} false, {duplicates} duplicates, "
        f"{len(of_outage)} from an outage; {sum(len(issue.comments) for issue in issues)} comments"
    )
    return not duplicates and not of_outage


def score_regressions(play):
    met = [change for change in play.pulls if change.excused]
    print(f"{'regressions':48} total  excused at first  after re-runs")
    for kind in (*KINDS, "all"):
        some = [change.excused for change in met if kind in (change.kind, "all")]
        first, last = (sum(excused[index] for excused in some) for index in (0, -1))
        print(f"  {kind:46} {len(some):5} {first:17} {last:14}")
    return first < 0.01 * len(met)


async def simulate(world):
    with GitHub() as github:
        async with open_pipeline(github) as bot:
            play = Play(bot, world)
            await bot.settle()
            for now in range(world.days * COMMITS_A_DAY):
                await play.step(now)
                if sys.stderr.isatty():
                    print(f"day {now // COMMITS_A_DAY + 1}", end="\r", file=sys.stderr)
    return play


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=60)
    args = parser.parse_args()
    started = time.monotonic()
    play = asyncio.run(simulate(World(args.days, random.Random(args.seed))))
    jobs = sum(not job.copied for job in play.repo.by_id["job"].values())
    print(
        f"simulation, seed {args.seed}: {args.days} days, {len(play.repo.runs)} runs, {jobs} jobs"
    )
    met = {
        "95% of flakes found": score_flakes(play),
        "no duplicate, no issue from an outage": score_issues(play),
        "under 1% of regressions excused": score_regressions(play),
    }
    print(f"{time.monotonic() - started:.0f} s, of which {time.process_time():.0f} s of CPU")
    missed = [target for target, held in met.items() if not held]
    sys.exit(f"missed: {'; '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main()
