"""A repository's own patterns run in its lock, so that costly ones slow no other repository."""

from contextvars import ContextVar

from bot.flaky.issues import codeowners
from bot.rulebook.flaky_rule import FlakyRule
from bot.sandbox.scanner import LogScanner
from tests.benchmarks.sixty_days.pipeline import open_pipeline
from tests.flaky.story import FAILS


async def test_incident_rules_and_owners_are_matched_under_the_lock(github, monkeypatch):
    lock, locks, match = ContextVar("lane", default=None), set(), LogScanner.match

    async def noting_match(scanner, repo_id, *work):
        token = lock.set(repo_id)
        try:
            return await match(scanner, repo_id, *work)
        finally:
            lock.reset(token)

    monkeypatch.setattr(LogScanner, "match", noting_match)
    monkeypatch.setattr(FlakyRule, "excuses", lambda *_: locks.add(("rules", lock.get())))
    monkeypatch.setattr(codeowners, "owners_of_any", lambda *_: locks.add(("owners", lock.get())))
    async with open_pipeline(github) as bot:
        repo = github.create_repo(
            files={".github/whyred.yml": "tracker: {enabled: true}", "CODEOWNERS": "* @qa"}
        )
        for _ in range(2):
            repo.push().run({"test": FAILS})
        await bot.settle()
    assert locks == {("rules", repo.id), ("owners", repo.id)}
