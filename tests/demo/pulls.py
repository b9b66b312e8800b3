"""The demo's pull requests, and the comments that they get."""

import gzip
from pathlib import Path

from tests.harness import logs
from tests.simulator import PASS

LEGS = [f"unit tests ({version})" for version in ("3.11", "3.12", "3.13")]
REGRESSION = logs.pytest(
    "test_discount_is_applied_once",
    error="AttributeError: 'NoneType' object has no attribute 'code'",
)
BROKEN_DOCS = logs.traceback("ModuleNotFoundError: No module named 'sphinx_theme'", "docs/conf.py")


def read_logs(paths):
    """Jobs named after the files, which are plain or gzipped."""
    jobs = {}
    for path in map(Path, paths):
        content = path.read_bytes()
        name = path.name.removesuffix(".gz").removesuffix(".log")
        jobs[str(path) if name in jobs else name] = (
            gzip.decompress(content) if path.suffix == ".gz" else content
        )
    return jobs


def show(bot, pull, title):
    bot.settle()
    print(f"\n{'━' * 100}\n{title}\n{'━' * 100}\n\n{pull.sticky.body}", flush=True)


def tell(bot, repo, given_jobs):
    """A red pull request, its retry, and the same from a fork. Returns the first."""
    outages = {"integration": logs.apt_outage(), "package": logs.apt_outage("203.0.113.99")}
    jobs = given_jobs or dict.fromkeys(LEGS, REGRESSION) | outages | {"docs": BROKEN_DOCS}
    broken = {} if given_jobs else {"docs": BROKEN_DOCS}
    repo.push(message="Change the theme").run(dict.fromkeys(["lint", *jobs], PASS) | broken)
    bot.settle()

    pull = repo.open_pull("Apply discounts at the checkout", author="alice")
    run = pull.run({"lint": PASS} | jobs)
    what = "the given logs" if given_jobs else "a real failure, an outage and a broken trunk"
    show(bot, pull, f"Pull request #{pull.number}, with {what}")

    # Outages are over by the second attempt. Everything else fails as before.
    over = {job["jobName"]: PASS for job in bot.report(pull)["FLAKY"]}
    pull.comment("@bot retry")
    bot.settle()
    assert run.reruns, "the bot re-ran nothing"
    run.finish({job.name: (jobs | over)[job.name] for job in run.jobs if not job.done})
    show(bot, pull, "The same comment, after its author wrote `@bot retry` and the jobs ran again")

    from_fork = repo.open_pull("Round prices", author="bob", fork=True, branch="main")
    from_fork.run({"lint": PASS} | (given_jobs or {LEGS[0]: logs.pytest("test_rounding")} | broken))
    show(bot, from_fork, f"Pull request #{from_fork.number}, from a fork")
    return pull
