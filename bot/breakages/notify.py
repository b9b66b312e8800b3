"""Telling of trunk's breakages, and keeping what was said up to date."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import timedelta
from typing import Any

from bot.breakages import blame, evidence, store, text
from bot.breakages.notice import Notice, Post, following, keeps_coming_back, new_notice
from bot.breakages.posts import PostWriter
from bot.flaky.issues.store import issue_numbered
from bot.flaky.model import IssueState, TrackedIssue, TrackedTest
from bot.flaky.store.tests import tests_named
from bot.model.repo import Pull, Repo
from bot.queue.store import is_queued
from bot.results.store.runs import run_states
from bot.rulebook.settings import RepoSettings
from bot.services import Services
from bot.timeline.model import Breakage
from bot.trunk.timeline import Timeline

MAX_ISSUES_A_DAY = 10


class Notifier:
    """Serves one pass. A repository's passes never overlap."""

    def __init__(
        self,
        services: Services,
        repo: Repo,
        settings: RepoSettings,
        timeline: Timeline,
        notices: Sequence[Notice],
        *,
        outage: bool,
    ) -> None:
        self._services, self._repo, self._settings = services, repo, settings
        self._timeline, self._outage = timeline, outage
        self._notices = {notice.key: notice for notice in notices}
        self._page_url = services.public_url and f"{services.public_url}/{repo.full_name}"
        self.waiting = False
        """Something is to be done soon, whether or not a result comes."""

    @property
    def any_open(self) -> bool:
        return any(notice.open for notice in self._notices.values())

    async def work(self) -> None:
        for breakage in blame.candidates(self._timeline.breakages, self._timeline.jobs.values()):
            is_known = any(notice.is_about(breakage) for notice in self._notices.values())
            if not is_known:
                breakage, flaky = await evidence.sifted(self._services, self._repo, breakage)
                if await self._is_due(breakage, flaky):
                    await self._take_up(breakage)
        for key, notice in list(self._notices.items()):
            breakages = self._breakages_of(notice)
            if notice.open or not text.is_over(breakages):
                await self._update(key, breakages)

    def _breakages_of(self, notice: Notice) -> list[Breakage]:
        return [it for it in self._timeline.breakages if notice.is_about(it)]

    async def _is_due(self, breakage: Breakage, flaky: bool) -> bool:
        services, repo, now = self._services, self._repo, self._services.now()
        comes_and_goes = flaky or keeps_coming_back(breakage, self._notices.values(), now)
        if not blame.outlasts_a_flake(breakage, comes_and_goes=comes_and_goes):
            return False
        runs = await evidence.earlier_runs(services, repo, self._timeline, breakage)
        unplaced = self._timeline.commits[breakage.first_failure.sha].parent is None
        if unplaced or blame.may_narrow(breakage, runs, now):
            self.waiting = True
            return False
        return True

    async def _take_up(self, breakage: Breakage) -> None:
        notice = new_notice(breakage, self._services.now())
        if self._settings.trunk.notify:
            facts = await self._facts_of(breakage)
            if facts.pull and not blame.doubt_about(facts):
                notice = self._naming(facts.pull, notice)
        breakages = [*self._breakages_of(notice), breakage]
        await self._save(following(notice, breakages, self._timeline.commits))

    def _naming(self, pull: Pull, new: Notice) -> Notice:
        """A pull request gets one comment, however many breakages it has brought."""
        for notice in self._notices.values():
            if notice.comment and notice.comment.number == pull.number:
                if notice.cleared:
                    return new
                return notice if notice.open else replace(notice, open=True, sent=())
        return replace(new, author=pull.author, comment=Post(number=pull.number))

    async def _update(self, key: str, breakages: Sequence[Breakage]) -> None:
        await self._save(following(self._notices[key], breakages, self._timeline.commits))
        written = True
        if self._settings.trunk.notify:
            story = await self._story(breakages)
            written = await self._comment(key, story) & await self._issue(key, story)
        self.waiting |= not written
        await self._chat(key, breakages)
        await self._change(key, open=not (written and text.is_over(breakages)))

    async def _story(self, breakages: Sequence[Breakage]) -> text.Story:
        blocked: set[int] = set()
        for it in breakages:
            about = evidence.signatures_of(it), evidence.history_start(it)
            blocked.update(await store.blocked_pulls(self._services.db, self._repo.id, *about))
        return text.Story(
            repo=self._repo,
            facts=[await self._facts_of(breakage) for breakage in breakages],
            blocked=sorted(blocked),
            page_url=self._page_url,
        )

    async def _facts_of(self, breakage: Breakage) -> blame.BreakageFacts:
        return await evidence.facts_of(
            self._services, self._repo, self._timeline, breakage, outage=self._outage
        )

    async def _comment(self, key: str, story: text.Story) -> bool:
        notice = self._notices[key]
        if not notice.comment or not notice.author:
            return True
        cleared = notice.cleared or blame.clearing(story.facts, notice.sha)
        await self._change(key, cleared=cleared)
        may_exist = notice.comment.asked_at or notice.comment.comment_id
        if not may_exist and (cleared or text.is_over(story.breakages)):
            return True

        async def save(post: Post) -> None:
            await self._change(key, comment=post)

        body = text.comment_text(story, notice.author, cleared)
        return await PostWriter(self._services, self._repo, key, save).comment(notice.comment, body)

    async def _issue(self, key: str, story: text.Story) -> bool:
        notice, over = self._notices[key], text.is_over(story.breakages)
        if not notice.issue and (over or not notice.wants_issue):
            return True
        if not (post := notice.issue or await self._place_for(notice, story.breakages)):
            return False

        async def save(post: Post) -> None:
            await self._change(key, issue=post)

        writer, body = PostWriter(self._services, self._repo, key, save), text.issue_text(story)
        if post.is_comment:
            return await writer.comment(post, body)
        return await writer.issue(post, "" if over else text.issue_title(story), body, closed=over)

    async def _place_for(self, notice: Notice, breakages: Sequence[Breakage]) -> Post | None:
        """A comment in the tracker's issue, or else its own issue. None while it must wait."""
        db, now, timing = self._services.db, self._services.now(), self._services.timing
        tests = {error.test for it in breakages for error in it.errors if error.test}
        if tests and self._settings.tracker.enabled:
            # In this order, or a run that is counted between the two would be missed by both.
            is_behind = await self._tracker_is_behind(tests)
            known = (await tests_named(db, self._repo.id, tests)).values()
            if tracked := await self._trackers_issue(known):
                return Post(number=tracked.number, gone=tracked.state is IssueState.DECLINED)
            is_coming = is_behind or any(test.stats.state.unhealthy for test in known)
            wait = timing.late_tracker_issue_wait if is_coming else timing.tracker_issue_wait
            if (now - notice.noticed_at).total_seconds() < wait:
                return None
        posts = (it.issue for it in self._notices.values() if it.issue and not it.issue.is_comment)
        today = [
            post for post in posts if post.asked_at and now - post.asked_at < timedelta(days=1)
        ]
        return Post(is_comment=False) if len(today) < MAX_ISSUES_A_DAY else None

    async def _tracker_is_behind(self, tests: set[str]) -> bool:
        """It counts a run only once that has ended, and a breakage is seen job by job."""
        db, jobs = self._services.db, self._timeline.jobs.values()
        failed = [job for job in jobs if any(it.test in tests for it in job.failures)]
        states = await run_states(db, self._repo.id, {job.run_id for job in failed})
        told = {run_id: state.announced_attempt for run_id, state in states.items()}
        untold = any(told.get(job.run_id, job.attempt) < job.attempt for job in failed)
        return untold or await is_queued(db, "track_run", self._repo.id)

    async def _trackers_issue(self, tests: Iterable[TrackedTest]) -> TrackedIssue | None:
        db, repo_id = self._services.db, self._repo.id
        for test in tests:
            number = test.issue and int(test.issue.title.removeprefix("#"))
            tracked = await issue_numbered(db, repo_id, number) if number else None
            if tracked and tracked.state in (IssueState.OPEN, IssueState.DECLINED):
                return tracked
        return None

    async def _chat(self, key: str, breakages: Sequence[Breakage]) -> None:
        """Nothing can tell whether a message arrived, so it is noted first and never sent again."""
        notice, chat = self._notices[key], self._services.chat
        news, after = ("fixed", ("broken",)) if text.is_over(breakages) else ("broken", ())
        if notice.sent != after or not chat.covers(self._repo.full_name):
            return
        await self._change(key, sent=(*after, news))
        told = (post for post in (notice.issue, notice.comment) if post and post.written)
        number = next((post.number for post in told), None)
        url = f"{self._repo.url}/issues/{number}" if number else self._page_url or self._repo.url
        await chat.send(self._repo.full_name, *text.chat_message(self._repo, breakages, url))

    async def _change(self, key: str, **changes: Any) -> None:
        await self._save(replace(self._notices[key], **changes))

    async def _save(self, notice: Notice) -> None:
        if notice != self._notices.get(notice.key):
            await store.save_notice(self._services.db, self._repo.id, notice, self._services.now())
            self._notices[notice.key] = notice
