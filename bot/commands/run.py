"""Running a pull request's stored commands, as part of its triage."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta

from bot.commands import answers, bots, store
from bot.commands.head import Head
from bot.commands.quarantine.issues import Quarantiner
from bot.commands.records import Answer, CommandResult, Request, Target
from bot.commands.retry import plan, policy
from bot.commands.retry.automatic import retry_automatically
from bot.commands.retry.rerunner import Rerunner
from bot.commands.table import QUARANTINES, RETRIES, Role, Verb
from bot.github.errors import GitHubError
from bot.github.issues import react
from bot.github.repo_api import RepoApi
from bot.model.commands import Override
from bot.model.jobs import Run
from bot.model.repo import Pull, Repo
from bot.model.report import Note, Report, Retries
from bot.queue.tasks import control_issues_task, rules_task
from bot.repos.store.pulls import pulls_at
from bot.results.store.jobs import jobs_of_runs
from bot.rulebook.book import Rulebook
from bot.services import Services

log = logging.getLogger(__name__)

_HOUR = timedelta(hours=1)


@dataclass(frozen=True, slots=True)
class CommandOutcome:
    notes: tuple[Note, ...] = ()
    changed: bool = False
    """Something was re-run or overridden, so the report is out of date."""
    retries: Retries = field(default_factory=Retries)


async def overrides_for(services: Services, repo: Repo, pull: Pull) -> tuple[Override, ...]:
    """Those given on this head, the oldest first."""
    requests = await store.requests_for(services.db, repo.id, pull.number, pull.head_sha)
    return tuple(each for r in requests if r.answer for each in r.answer.overrides)


async def run_commands(
    services: Services,
    report: Report,
    runs: Sequence[Run],
    rulebook: Rulebook,
    new: Sequence[Request],
) -> CommandOutcome:
    """Carry out what is due. With nothing due, it makes no call to GitHub.

    `new` were there before the report was begun. A later one may be about a job that it lacks.
    """
    repo, pull, settings = report.repo, report.pull, rulebook.settings.retry
    requests = await store.requests_for(services.db, repo.id, pull.number, pull.head_sha)
    keys = {request.key for request in new}
    requests = [request for request in requests if request.answer or request.key in keys]
    if not requests and not settings.auto:
        return CommandOutcome(retries=Retries(used_up=not settings.per_commit))
    head = await head_of(services, report, runs, settings.per_commit)
    rerunner = Rerunner(services, head)
    await rerunner.resume()
    runner = _CommandRunner(services, head, rerunner, rulebook)
    requests = [await runner.handle(request) for request in requests]
    notes = answers.notes_for(requests, report)
    # After an override the verdicts are stale, and the pass that follows decides.
    if settings.auto and not runner.overridden:
        news = await retry_automatically(services, head, rerunner)
        notes += [] if answers.is_green(report) else news
    retries = policy.outlook(head, requests, rerunner.reruns, automatic=settings.auto)
    return CommandOutcome(tuple(notes), rerunner.started or runner.overridden, retries)


async def head_of(services: Services, report: Report, runs: Sequence[Run], budget: int) -> Head:
    attempts = {run.id: run.attempt for run in runs if run.sha == report.pull.head_sha}
    jobs = await jobs_of_runs(services.db, report.repo.id, attempts)
    return Head(
        report=report.of_head(),
        runs=[run for run in runs if run.id in attempts],
        jobs=[job for job in jobs if job.last_attempt >= attempts[job.run_id]],
        budget=budget,
        shared=len(await pulls_at(services.db, report.repo.id, report.pull.head_sha)) > 1,
        now=services.now(),
        failed_in_queue=bool(report.of_queue().verdicts),
    )


async def role_of(api: RepoApi, pull: Pull, login: str) -> Role:
    if await api.can_write(login):
        return Role.WRITER
    return Role.AUTHOR if login.lower() == pull.author.lower() else Role.STRANGER


class _CommandRunner:
    """Takes each request of one pull request as far as it can go in one pass."""

    def __init__(
        self, services: Services, head: Head, rerunner: Rerunner, rulebook: Rulebook
    ) -> None:
        self._services = services
        self._head = head
        self._repo, self._pull = head.report.repo, head.report.pull
        self._rerunner = rerunner
        self._rulebook = rulebook
        self._roles: dict[str, Role] = {}
        self._reactions: set[tuple[int, str]] = set()
        self._quarantiner = Quarantiner(services, head, rulebook, self._save)
        self.overridden = False

    async def handle(self, request: Request) -> Request:
        if request.open and not self._pull.open:
            return await self._save(request, Answer(result=CommandResult.DROPPED))
        if request.answer is None:
            request = await self._answer(request)
        elif request.open and request.sha != self._pull.head_sha and request.verb in RETRIES:
            request = await self._save(request, answers.overtaken_answer(request))
        if request.open and request.verb in QUARANTINES:
            request = await self._quarantiner.pursue(request)
            self.overridden |= self._quarantiner.changed
        elif request.answer and request.open:
            targets = [await self._pursue(request, target) for target in request.answer.targets]
            request = await self._save(request, plan.answer_for(request, targets, self._head))
        return await self._react(request)

    async def _answer(self, request: Request) -> Request:
        services = self._services
        request = replace(request, role=await self._role(request.author))
        refused_bot = bots.is_bot(request.author) and request.role is Role.STRANGER
        if refused_bot and not bots.is_author(request.author, self._pull.author):
            return await self._save(request, Answer(result=CommandResult.DROPPED))
        if request.role is Role.STRANGER:
            since = services.now() - _HOUR
            recent = await store.requests_by(services.db, self._repo.id, request.author, since)
            if answers.is_pestering(recent):
                return await self._save(request, Answer(result=CommandResult.DROPPED))
            if refused_bot:
                return await self._save(request, plan.refusal(bots.NOT_LISTED))
        elif request.verb is Verb.REFRESH:
            await services.queue.enqueue(rules_task(self._repo))
            await services.queue.enqueue(control_issues_task(self._repo))
        answer = answers.first_answer(
            request, self._head, self._rerunner.reruns, self._rulebook.never_excuses
        )
        if answers.is_premature(answer, request, self._head.report):
            return request
        self.overridden |= bool(answer.overrides)
        return await self._save(request, answer)

    async def _role(self, login: str) -> Role:
        if bots.is_bot(login):  # Never a writer, whatever its App may do.
            listed = bots.is_listed(login, self._rulebook.settings.commands.bots)
            own = bots.is_author(login, self._pull.author)
            return Role.AUTHOR if listed and own else Role.STRANGER
        if login not in self._roles:
            self._roles[login] = await role_of(self._services.api(self._repo), self._pull, login)
        return self._roles[login]

    async def _pursue(self, request: Request, target: Target) -> Target:
        if self.overridden and request.verb is Verb.RETRY_FLAKY:
            return target
        return await self._rerunner.pursue(request, target)

    async def _save(self, request: Request, answer: Answer) -> Request:
        # A retry that waited, and found that all had passed, has nothing to add to a green comment.
        green = answers.is_green(self._head.report) and not answer.targets
        saved = replace(request, answer=replace(answer, while_green=green), sha=self._pull.head_sha)
        if saved != request:
            await store.save_request(self._services.db, self._repo.id, saved)
        return saved

    async def _react(self, request: Request) -> Request:
        reaction = answers.REACTIONS.get(request.answer.result) if request.answer else None
        if request.comment_id is None or reaction is None or reaction == request.reaction:
            return request
        if (request.comment_id, reaction) not in self._reactions:
            self._reactions.add((request.comment_id, reaction))
            try:
                await react(self._services.api(self._repo), request.comment_id, reaction)
            except GitHubError as error:
                # The comment may be deleted or locked, and the written answer matters more.
                log.info("no reaction to comment %d: %s", request.comment_id, error)
        request = replace(request, reaction=reaction)
        await store.save_request(self._services.db, self._repo.id, request)
        return request
