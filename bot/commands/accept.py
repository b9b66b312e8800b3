"""Storing a command when its webhook arrives. Its pull request's next triage runs it."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from bot.commands import answers, bots, store
from bot.commands.parser import SHORT_NAME, addressees, parse_commands
from bot.commands.records import Request
from bot.commands.table import Verb
from bot.concurrency import KeyedLock
from bot.diagnose.redact import redact
from bot.model.check import RETRY_BUTTON
from bot.model.events import ButtonClicked, Commented
from bot.model.queue import Priority
from bot.model.repo import Repo
from bot.queue.tasks import triage_task
from bot.repos.rules import stored_rulebook
from bot.repos.store.pulls import known_author, known_head, pulls_at
from bot.services import Services

# Comments that arrive together would each find the allowance unspent.
_counting = KeyedLock()


async def accept_comment(services: Services, event: Commented) -> None:
    names = {SHORT_NAME}
    addressed = addressees(event.body)
    if addressed and bots.is_bot(event.author):
        author = await known_author(services.db, event.repo.id, event.number)
        if author and not bots.is_author(event.author, author):
            return  # If the pull request is not known yet, its triage drops the command.
    if addressed - names and not services.github.in_workflow:  # `@github-actions` is not ours.
        names.add((await services.github.slug()).lower())
    if addressed.isdisjoint(names):
        return
    head = await known_head(services.db, event.repo.id, event.number)
    retest = (await stored_rulebook(services, event.repo)).settings.commands.retest
    commands = await asyncio.to_thread(parse_commands, event.body, names, retest=retest)
    requests = [
        Request(
            source=f"comment:{event.comment_id}",
            position=position,
            number=event.number,
            author=event.author,
            verb=command.verb,
            argument=redact(command.argument),
            comment_id=event.comment_id,
            url=event.url,
            asked_at=event.written_at or services.now(),
            sha=head,
        )
        for position, command in enumerate(commands)
    ]
    if requests:
        await _accept(services, event.repo, requests)


async def accept_click(services: Services, event: ButtonClicked) -> None:
    repo = event.repo
    numbers = [event.number] if event.number else await pulls_at(services.db, repo.id, event.sha)
    for number in numbers[:1]:  # Pull requests that share a commit share its runs.
        request = Request(
            source=f"click:{event.delivery}",
            number=number,
            author=event.author,
            verb=Verb.RETRY if event.identifier == RETRY_BUTTON else Verb.REFRESH,
            asked_at=services.now(),
            sha=event.sha,
        )
        await _accept(services, repo, [request])


async def _accept(services: Services, repo: Repo, requests: Sequence[Request]) -> None:
    now, first = services.now(), requests[0]
    own = bots.is_author(first.author, await known_author(services.db, repo.id, first.number) or "")
    async with _counting(repo.id, first.author):
        since = now - timedelta(hours=1)
        recent = await store.requests_by(services.db, repo.id, first.author, since)
        if not (taken := requests[: answers.allowance(recent, first.number, own=own)]):
            return
        await store.add_requests(services.db, repo.id, taken, now)
    await services.queue.enqueue(triage_task(repo, first.number, Priority.COMMAND))
