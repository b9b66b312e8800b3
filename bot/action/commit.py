"""Reporting on the pull requests of one commit: fill an empty store, then run triage on it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from bot.action import commands, posted
from bot.action.event import CommentEvent
from bot.action.history import read_history
from bot.action.passes import Passes
from bot.action.results import ActionResult
from bot.ci.workflow import PostedCheck, Remark, posted_checks, queue_runs, remarks_on
from bot.commands.records import Request
from bot.concurrency import both, each
from bot.events.commits import sync_queue_entry
from bot.github.errors import UNREADABLE, Withheld
from bot.github.missing import Missing
from bot.model.jobs import Job, Run
from bot.model.repo import Pull, Repo
from bot.queue.tasks import queued_task
from bot.repos.rules import Rules, current_rules
from bot.repos.store.dry_run import withheld_writes
from bot.repos.store.repos import forget_repo, note_repo
from bot.results.jobs import synced_jobs
from bot.results.store.runs import save_runs
from bot.services import Services
from bot.triage.store.published import published
from bot.triage.store.pulls import latest_report, save_pull
from bot.verdict.job import went_wrong
from bot.verdict.runs import current_attempts, queued_pull, runs_of_pull


async def report_on_commit(
    services: Services,
    repo: Repo,
    sha: str,
    result: ActionResult,
    *,
    pull: Pull | None = None,
    run: Run | None = None,
    comment: CommentEvent | None = None,
) -> None:
    """`pull` and `run` are known to belong to it, whatever a listing says.

    Each commit starts from nothing, so that a verdict does not depend on which event asked for it.
    """
    await forget_repo(services.db, repo.id)
    await note_repo(services.db, repo)
    try:
        await _CommitReporter(services, repo, sha, result).report(pull, run, comment)
    finally:
        result.withheld += (it for _, it in reversed(await withheld_writes(services.db, repo.id)))


class _CommitReporter:
    def __init__(self, services: Services, repo: Repo, sha: str, result: ActionResult) -> None:
        self._passes = Passes()
        self._services = replace(services, queue=self._passes)
        self._repo, self._sha, self._result = repo, sha, result
        self._db, self._api = services.db, services.api(repo)
        self._runs: list[Run] = []
        """With the merge queue's, if one of those is the event."""
        self._remarks: dict[int, list[Remark]] = {}
        self._requests: dict[int, list[Request]] = {}

    async def report(
        self, pull: Pull | None, run: Run | None, comment: CommentEvent | None
    ) -> None:
        services, repo = self._services, self._repo
        found = [*filter(None, [run]), *await services.ci(repo).runs_of(self._sha)]
        if run and run.system:  # Its id went with the store.
            found[:1] = await services.ci(repo).runs_of(run.sha)
        latest = {it.id: it for it in sorted(found, key=lambda it: it.version)}
        self._runs = [it for it in latest.values() if it.workflow_id != services.own_workflow]
        await save_runs(self._db, repo.id, self._runs)
        pulls = await self._pulls(pull)
        if not pulls:
            return
        # The rules say what is a command.
        rules, _ = await both(current_rules(services, repo), each(map(self._read_remarks, pulls)))
        await each(self._read_commands(it, comment) for it in pulls)
        if comment and not commands.asks_for_something(
            self._requests[comment.number], comment.comment_id
        ):
            return
        # A closed one matters only for a comment that it has.
        if not (
            pulls := [p for p in pulls if p.open or posted.own_comments(self._remarks[p.number])]
        ):
            return
        checks = await posted_checks(self._api, self._sha, rules.book.settings.check.name)
        for it in list(pulls):
            if posted.server_reports(it.number, self._remarks[it.number], checks):
                self._result.left_to_server.append(it.number)
                pulls.remove(it)
        if pulls:
            await self._restore(pulls, rules, checks)
            await self._triage([it.number for it in pulls])

    async def _pulls(self, known: Pull | None) -> list[Pull]:
        """All that have this head, since they share its runs and its check. A fork's name none."""
        api, trunk = self._api, (self._repo.owner, self._repo.default_branch)
        heads = {
            (run.head_owner, run.branch)
            for run in self._runs
            if run.of_pull or (run.event != "merge_group" and (run.head_owner, run.branch) != trunk)
        }
        listings = await each(
            api.pulls_from(owner, branch) if owner else api.open_pulls_with(self._sha)
            for owner, branch in (heads if self._runs or known else [("", "")])
        )
        found = [*(pull for listed in listings for pull in listed), *filter(None, [known])]
        pulls = list({pull.number: pull for pull in found if pull.head_sha == self._sha}.values())
        for pull in pulls:
            await save_pull(self._db, self._repo.id, pull, pull.updated_at)
        return pulls

    def _runs_of(self, pull: Pull) -> list[Run]:
        return runs_of_pull((run for run in self._runs if run.sha == self._sha), pull)

    async def _read_remarks(self, pull: Pull) -> None:
        self._remarks[pull.number] = await remarks_on(self._api, pull.number)

    async def _read_commands(self, pull: Pull, event: CommentEvent | None) -> None:
        remarks = self._remarks[pull.number]
        runs = [run for run in self._runs if run.sha == self._sha]
        self._requests[pull.number] = await commands.read_commands(
            self._services, self._repo, pull, remarks, runs, event.comment_id if event else None
        )

    async def _restore(
        self, pulls: Sequence[Pull], rules: Rules, checks: Sequence[PostedCheck]
    ) -> None:
        services, repo, book = self._services, self._repo, rules.book
        runs = list({run.id: run for pull in pulls for run in self._runs_of(pull)}.values())
        # Triage asks again for what is missing here, and says so in the comment.
        queued, jobs = await both(
            queue_runs(self._api), synced_jobs(services, repo, book, runs, Missing())
        )
        for pull in pulls:
            await posted.restore_check(services, repo, pull.number, self._sha, checks)
            turn = await self._restore_queue(pull, [*queued, *self._runs], book.settings.check.name)
            runs += turn
            jobs += await synced_jobs(services, repo, book, turn, Missing())
        current = (attempt.job for attempt in current_attempts(runs, jobs))
        failed = [job for job in current if went_wrong(job) and not book.is_ignored(job.full_name)]
        await self._read_history(rules, failed)
        for pull in pulls:
            requests = self._requests[pull.number]
            await commands.restore_commands(
                services, repo, pull, rules, requests, self._runs_of(pull), jobs
            )

    async def _restore_queue(self, pull: Pull, runs: Sequence[Run], check_name: str) -> list[Run]:
        """Returns the runs of the head's latest turn in the merge queue."""
        services, repo = self._services, self._repo
        of_head = self._runs_of(pull)
        turns = {
            run.id: run
            for run in runs
            if run.event == "merge_group"
            and (not of_head or any(it.is_older_than(run) for it in of_head))
            and (queued_pull(run.branch) or [None])[0] == pull.number
        }
        if not turns:
            return []
        last = max(turns.values(), key=lambda run: (run.created_at, run.id))
        await sync_queue_entry(services, repo, queued_task(repo, last.sha, last.branch))
        checks = await posted_checks(self._api, last.sha, check_name)
        await posted.restore_check(services, repo, pull.number, last.sha, checks)
        return [run for run in turns.values() if run.sha == last.sha]

    async def _read_history(self, rules: Rules, failed: Sequence[Job]) -> None:
        try:
            await read_history(self._services, self._repo, rules.book, failed)
        except UNREADABLE as error:
            self._result.unread.append(f"trunk's recent runs ({error.reason})")

    async def _triage(self, numbers: Sequence[int]) -> None:
        services, repo, result = self._services, self._repo, self._result
        await self._passes.run(services, repo, numbers)
        for number in numbers:
            with suppress(Withheld):
                if await posted.keep_one_comment(services, repo, number, self._remarks[number]):
                    await self._passes.run(services, repo, [number])
            if report := await latest_report(self._db, repo.id, number):
                result.reports.append(report)
                result.unread += (missing.description for missing in report.missing)
            if not (await published(self._db, repo.id, number)).published_phase:
                result.errors.append(
                    f"The report on #{number} was not written in full. The job's log has "
                    "GitHub's answer; see that the workflow grants the permissions in the README."
                )
