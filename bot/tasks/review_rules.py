"""The check and backtest of a pull request that edits a rules file.

The proposed files come from anyone, so they are only ever loaded in a child process.
"""

import hashlib
import logging
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pydantic import TypeAdapter

from bot.github.repo_api import FileTooLarge
from bot.model.repo import Pull, Repo
from bot.model.review import RulesReview
from bot.model.rule_files import DR_CI_PATH, RULE_PATHS, SETTINGS_PATHS, RuleFile, RuleProblem
from bot.rulebook.backtest import backtest
from bot.rulebook.book import Rulebook, with_proposed
from bot.rulebook.document import SIZE_LIMIT
from bot.rulebook.lint import lint
from bot.store.backtest import has_failures, past_failures
from bot.store.memos import recall, remember
from bot.tasks.processes import OverBudget, WorkFailed
from bot.tasks.services import Services

log = logging.getLogger(__name__)

CHECK_SECONDS = 5.0
SECONDS_PER_FAILURE = 0.0003
LISTED = 100

_REVIEW = TypeAdapter(RulesReview)


async def review_rules(
    services: Services, repo: Repo, pull: Pull, changed_paths: Sequence[str], rulebook: Rulebook
) -> RulesReview | None:
    paths = tuple(path for path in RULE_PATHS if path in changed_paths)
    if not paths:
        return None
    key = f"rules-review:{pull.number}"
    any_failures = await has_failures(services.db, repo.id)
    inputs = (pull.head_sha, paths, rulebook.files, any_failures)
    stamp = hashlib.sha256(repr(inputs).encode()).hexdigest()
    memo = await recall(services.db, repo.id, key)
    if memo and memo["stamp"] == stamp:
        return _REVIEW.validate_python(memo["review"])
    try:
        review = await _review(services, repo, pull, paths, rulebook)
    except OverBudget as error:
        review = _refused(paths, f"the rules cost too much to try: {error}", "Simplify them.")
    except WorkFailed as error:
        log.warning("cannot review the rules of %s#%d: %s", repo.full_name, pull.number, error)
        return _refused(paths, "the rules could not be checked", "Run whyred rules check on them.")
    memo = {"stamp": stamp, "review": _REVIEW.dump_python(review, mode="json")}
    await remember(services.db, repo.id, key, memo, services.now())
    return review


async def _review(
    services: Services, repo: Repo, pull: Pull, paths: tuple[str, ...], rulebook: Rulebook
) -> RulesReview:
    run = partial(services.scanner.run_in_lane, ("review", repo.id))
    today = services.now().date()
    proposed = await _files_at_head(services, repo, pull, paths)
    problems: tuple[RuleProblem, ...] = await run(partial(lint, proposed, today), CHECK_SECONDS)
    if any(not problem.warning for problem in problems):
        return RulesReview(paths=paths, problems=problems[:LISTED])
    history = await past_failures(services.db, repo.id)
    files = with_proposed(rulebook.files, proposed, paths)
    review: RulesReview = await run(
        partial(backtest, history, rulebook.files, files, today, listed=LISTED),
        CHECK_SECONDS + SECONDS_PER_FAILURE * len(history),
    )
    return replace(review, paths=paths, problems=problems[:LISTED])


async def _files_at_head(
    services: Services, repo: Repo, pull: Pull, paths: tuple[str, ...]
) -> tuple[RuleFile, ...]:
    """The base repository serves a fork's commit too, even once the fork is deleted."""
    # Either spelling of the settings file may stand beside, or in for, the one that was edited.
    wanted = [p for kind in (SETTINGS_PATHS, (DR_CI_PATH,)) if set(kind) & set(paths) for p in kind]
    files = []
    for path in wanted:
        try:
            content = await services.api(repo).file(path, ref=pull.head_sha)
        except FileTooLarge:
            content = bytes(SIZE_LIMIT + 1)
        if content is not None:
            files.append(RuleFile(path, content))
    return tuple(files)


def _refused(paths: tuple[str, ...], message: str, remedy: str) -> RulesReview:
    problem = RuleProblem(path=paths[0], line=1, message=message, remedy=remedy)
    return RulesReview(paths=paths, problems=(problem,))
