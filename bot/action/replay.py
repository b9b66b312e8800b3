"""What the server would have stored of a commit's commands and re-runs, worked out afresh.

It goes by people's comments and by GitHub's record of each run's attempts, which no workflow can
forge. Triage then carries out what is still open.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.commands import answers
from bot.commands.head import Head
from bot.commands.records import Answer, CommandResult, Request, Rerun, Sending, Target
from bot.commands.retry.plan import refusal
from bot.commands.table import QUARANTINES, RETRIES, Role, Verb, role_needed
from bot.model.jobs import AttemptStart, Job, Outcome, Run
from bot.model.report import JobVerdict
from bot.verdict.runs import is_red

_RAN_ANEW = "Nothing changed: the workflow began a new run after that comment. Look again."
# An issue that a workflow opened is not trusted, so each job would open another.
_NEEDS_SERVER = (
    "Nothing changed: this command needs whyred's server. Open or close the test's `DISABLED` "
    "issue yourself."
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Past:
    runs: Sequence[Run]
    jobs: Sequence[Job]
    """Of every attempt."""
    starts: Mapping[tuple[int, int], AttemptStart]
    """By run id and attempt, from the second on."""


def answered(
    request: Request, head: Head, past: Past, never_excuses: Callable[[str], bool]
) -> Request:
    """With the answer that it got when it was written. `request.role` is known."""
    at = request.asked_at
    may_retry = request.verb in RETRIES and (request.role or 0) >= role_needed(request.verb)
    if may_retry and request.sha and (targets := _targets(request, head, past)):
        answer = Answer(result=CommandResult.WAITING, targets=targets)
    else:
        seen = filter(None, (_as_seen(judged, past, at) for judged in head.report.verdicts))
        then = replace(head, report=replace(head.report, verdicts=tuple(seen)), runs=())
        answer = answers.first_answer(request, then, (), never_excuses)
        if request.verb is Verb.REAL and answers.is_premature(answer, request, head.report):
            return request  # Triage asks again for the jobs, and must not pass over this.
        if request.verb in QUARANTINES and answer.result is CommandResult.WAITING:
            answer = refusal(_NEEDS_SERVER)
        elif _excuses_a_later_run(answer, head, past, at):
            answer = refusal(_RAN_ANEW)
        was_green = answers.is_green(head.report) and all(r.updated_at <= at for r in head.runs)
        answer = replace(answer, while_green=was_green)
    return replace(request, answer=answer, sha=head.report.pull.head_sha)


def _targets(request: Request, head: Head, past: Past) -> tuple[Target, ...]:
    """The attempts that were red, or still going, when the retry was asked for."""
    named = None
    if request.verb is Verb.RETRY_NAMED:
        named = {(job.run_id, job.name) for job in head.names.jobs_or_workflow(request.argument)}
    targets = []
    for run in head.runs:
        jobs = [job for job in past.jobs if job.run_id == run.id]
        jobs = [job for job in jobs if named is None or (run.id, job.name) in named]
        if run.created_at > request.asked_at or not (jobs or named is None):
            continue
        attempt = _attempt_at(run, past, request.asked_at)
        if named and (red := list(filter(is_red, _in_attempt(jobs, attempt)))):
            # A re-run of some other job only copied these, and has not served the command.
            attempt = min(run.attempt, *(job.last_attempt for job in red))
        if attempt < run.attempt:
            wanted = any(map(is_red, _in_attempt(jobs, attempt)))
        else:
            wanted = run.outcome is Outcome.PENDING or bool(head.failed_in(run))
        if wanted:
            targets.append(Target(run_id=run.id, attempt=attempt, workflow=run.workflow))
    return tuple(targets)


def _attempt_at(run: Run, past: Past, at: datetime) -> int:
    """One that began in the same second is taken for the command's own, so it is not repeated."""
    return 1 + sum(past.starts[run.id, n].at < at for n in range(2, run.attempt + 1))


def _in_attempt(jobs: Sequence[Job], attempt: int) -> list[Job]:
    return [job for job in jobs if job.attempt <= attempt <= job.last_attempt]


def _as_seen(judged: JobVerdict, past: Past, at: datetime) -> JobVerdict | None:
    """With the execution that had ended by then, so that no later failure is excused unseen."""
    if (judged.job.completed_at or judged.job.started_at) <= at:
        return judged
    ended = [
        job
        for job in past.jobs
        if job.full_name == judged.job.full_name and job.completed_at and job.completed_at <= at
    ]
    seen = max(ended, key=lambda job: job.id, default=None)
    return replace(judged, job=seen, findings=()) if seen and is_red(seen) else None


def _excuses_a_later_run(answer: Answer, head: Head, past: Past, at: datetime) -> bool:
    """A branch can be forced back to this commit, and the writer may have meant another."""
    excused = {override.job_id for override in answer.overrides if override.flaky}
    workflows = {job.workflow_id for job in past.jobs if job.id in excused}
    return any(run.workflow_id in workflows and run.created_at > at for run in head.runs)


def reruns_in(past: Past, requests: Sequence[Request], number: int) -> list[Rerun]:
    """Every attempt but the first. Each spends the budget unless a writer's command explains it."""
    askers: dict[tuple[int, int], Request] = {}
    for request in sorted(requests, key=lambda r: (r.role is not Role.WRITER, r.asked_at)):
        for target in request.answer.targets if request.answer else ():
            askers.setdefault((target.run_id, target.attempt), request)
    reruns = []
    for run in past.runs:
        red = [job for job in past.jobs if job.run_id == run.id and is_red(job)]
        for attempt in range(1, run.attempt):
            start = past.starts[run.id, attempt + 1]
            asker = askers.get((run.id, attempt)) if start.by_workflow else None
            automatic_or_by_hand = None if start.by_workflow else f"by hand:{attempt}"
            reruns.append(
                Rerun(
                    run_id=run.id,
                    attempt=attempt,
                    number=number,
                    sha=run.sha,
                    workflow=run.workflow,
                    job_id=None,
                    jobs=sum(job.last_attempt == attempt for job in red) or 1,
                    request=asker.key if asker else automatic_or_by_hand,
                    budgeted=not asker or asker.role is not Role.WRITER,
                    asked_at=start.at,
                    state=Sending.SENT,
                )
            )
    return reruns
