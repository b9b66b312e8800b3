"""Opening, renewing and closing DISABLED issues for a pull request's commands."""

from collections.abc import Awaitable, Callable
from datetime import timedelta

from bot.commands.head import Head
from bot.commands.quarantine import plan
from bot.commands.records import Answer, CommandResult, Filing, Request
from bot.commands.retry.plan import refusal
from bot.flaky.issues.search import lost_issue
from bot.github.errors import NotFound, Refused
from bot.github.issues import create_issue, edit_issue, newest_issues
from bot.model.quarantine import asking_comment
from bot.model.queue import Priority
from bot.model.repo import Issue
from bot.queue.tasks import control_issues_task, quarantine_notices_task, triage_task
from bot.repos.control_issues import control_issues
from bot.rulebook.book import Rulebook
from bot.services import Services
from bot.verdict.control_issues import DISABLED_LABEL, disabled_tests

Save = Callable[[Request, Answer], Awaitable[Request]]


class Quarantiner:
    """Serves one pass, and takes its requests in the order in which they were given."""

    def __init__(self, services: Services, head: Head, rulebook: Rulebook, save: Save) -> None:
        self._services, self._repo, self._save = services, head.report.repo, save
        self._failures = [found.failure for v in head.report.verdicts for found in v.findings]
        self._some_unread = head.report.incomplete or any(
            v.job.missing for v in head.report.verdicts
        )
        self._days = timedelta(days=rulebook.settings.quarantine.days)
        self._waiting = False
        self.changed = False

    async def pursue(self, request: Request) -> Request:
        if self._waiting:
            return request
        services = self._services
        if filing := request.answer and request.answer.filing:
            if issue := await self._filed(request, filing):
                return await self._opened(request, issue)
            waited = (services.now() - filing.at).total_seconds()
            if (wait := services.timing.filing_timeout - waited) > 0:
                self._waiting = True
                again = triage_task(self._repo, request.number, Priority.COMMAND)
                await services.queue.enqueue(again, delay=wait)
                return request
        if self._some_unread and plan.depends_on_other_failures(request, self._failures):
            self._waiting = True  # The pass that asks again for what is missing comes back here.
            return request
        disabled = disabled_tests(await control_issues(services, self._repo))
        step = plan.plan_for(request, self._failures, disabled, services.now().date() + self._days)
        if isinstance(step, plan.NewIssue):
            return await self._file(request, step)
        for old, new in step.edits:
            try:
                await edit_issue(services.api(self._repo), old, new)
            except (NotFound, Refused) as error:
                return await self._save(request, _cannot(f"edit issue {old.number}", error.reason))
            await self._announce(old)
        return await self._save(request, step.answer)

    async def _file(self, request: Request, new: plan.NewIssue) -> Request:
        api = self._services.api(self._repo)
        highest = max([request.number, *(issue.number for issue in await newest_issues(api))])
        filing = Filing(title=new.title, after=highest, at=self._services.now())
        # Stored first, so that after a crash the issue is looked for, not filed again.
        request = await self._save(request, Answer(result=CommandResult.WAITING, filing=filing))
        try:
            issue = await create_issue(api, new.title, new.body, [DISABLED_LABEL])
        except (NotFound, Refused) as error:
            return await self._save(request, _cannot("open an issue", error.reason))
        return await self._opened(request, issue)

    async def _filed(self, request: Request, filing: Filing) -> Issue | None:
        def is_wanted(issue: Issue) -> bool:
            return issue.title == filing.title and asking_comment(issue.body) == request.comment_id

        return await lost_issue(self._services, self._repo, filing.after, is_wanted)

    async def _opened(self, request: Request, issue: Issue) -> Request:
        await self._announce(issue)
        disabled = disabled_tests([issue])
        if not disabled:
            return await self._save(request, _cannot(f"label issue {issue.number}", "it has none"))
        return await self._save(request, plan.answer_for_new(disabled[0], self._failures))

    async def _announce(self, issue: Issue) -> None:
        """Neither a listing that lags nor a lost webhook may keep the change from the verdicts."""
        self.changed = True
        await control_issues(self._services, self._repo, issue.number)
        await self._services.queue.enqueue(control_issues_task(self._repo, issue=issue.number))
        await self._services.queue.enqueue(quarantine_notices_task(self._repo))


def _cannot(what: str, reason: str) -> Answer:
    return refusal(f"whyred cannot {what} ({reason}). Are issues on, and may the App write them?")
