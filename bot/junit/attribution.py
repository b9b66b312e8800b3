"""Which artifacts are worth reading, and which job made each. GitHub does not say."""

import re
from collections.abc import Sequence
from datetime import timedelta
from functools import lru_cache

from bot.model.artifacts import Artifact
from bot.model.jobs import Job, Outcome

_CLOCK_SLACK = timedelta(seconds=2)
_REPORT_NAME = re.compile(r"(?i)[xn]unit|trx|surefire|failsafe|(?<!la)test|result|report|\.xml$")
_OTHER_NAME = re.compile(r"(?i)coverage|screenshot|video|trace|html|playwright-report|wheel|binar")


def is_named_like_a_report(name: str) -> bool:
    likely = _REPORT_NAME.search(name) and not _OTHER_NAME.search(name)
    return bool(likely) or "junit" in name.lower()


def makers(artifact: Artifact, jobs: Sequence[Job]) -> list[Job]:
    """Of the jobs that were running when it was uploaded, those whose names fit it best."""
    if artifact.job_id:
        return [job for job in jobs if job.id == artifact.job_id]
    ran = [job for job in jobs if job.outcome is not Outcome.SKIPPED]
    running = [job for job in ran if _was_running(job, artifact, timedelta())] or [
        job for job in ran if _was_running(job, artifact, _CLOCK_SLACK)
    ]
    words = _words(artifact.name)

    def likeness(job: Job) -> tuple[int, int]:
        own = _words(job.name)
        shared = len(own & words)
        return shared, -len(own - words) if shared else 0

    best = max(map(likeness, running), default=None)
    return [job for job in running if likeness(job) == best]


def maker(artifact: Artifact, found: Sequence[Job]) -> Job | None:
    """Among equal `makers`, a report with failures belongs to the only job that failed."""
    if len(found) > 1 and artifact.results and artifact.results.failed:
        found = [job for job in found if job.failed]
    return found[0] if len(found) == 1 else None


def is_surely_of(job: Job, found: Sequence[Job]) -> bool:
    """By the `makers` alone. A green job's report can have failures too, if it retried them."""
    testers = [one for one in found if "test" in one.name.lower()]
    return [one.id for one in testers or found] == [job.id]


def _was_running(job: Job, artifact: Artifact, slack: timedelta) -> bool:
    ended = job.completed_at or artifact.created_at
    return job.started_at - slack <= artifact.created_at <= ended + slack


@lru_cache(maxsize=4096)
def _words(name: str) -> frozenset[str]:
    words = re.findall(r"[a-z]+|\d+(?:\.\d+)*", name.lower())
    return frozenset(word.removesuffix("s") for word in words)
