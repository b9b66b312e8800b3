"""How each flaky rule has done, and the frequent failures that none explains."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import date

from aiohttp import web

from bot.commands.suggest import suggest_rule
from bot.diagnose.timeout import TIMEOUT_RULE
from bot.model.facts import HISTORY_DAYS
from bot.model.repo import Repo
from bot.model.rule_files import INHERITED, ORGANISATION_REPO, RuleProblem
from bot.repos.rules import stored_rulebook, unquoted
from bot.repos.store.rule_files import rule_problems
from bot.rulebook.book import Rulebook
from bot.rulebook.flaky_rule import FlakyRule
from bot.scorecard.model import Score
from bot.scorecard.rules import excused_by, restart_changed_rules
from bot.scorecard.store import scorecard
from bot.trunk.model import Cause
from bot.trunk.rollup import current_rollup
from bot.web.access import is_withheld, readable_repo
from bot.web.api.repos import RulesResponse
from bot.web.render import Data, page
from bot.web.shared import API_REPO, REPO, SERVICES

routes = web.RouteTableDef()

MAX_SUGGESTIONS = 10


@page(routes, f"{REPO}/rules", f"{API_REPO}/rules", "rules.html", RulesResponse)
async def rules(request: web.Request) -> Data:
    services, repo = request.app[SERVICES], await readable_repo(request)
    today, rulebook = services.now().date(), await stored_rulebook(services, repo)
    await restart_changed_rules(services.db, repo.id, rulebook.flaky_rules)
    scores, rollup = await scorecard(services.db, repo.id), await current_rollup(services, repo)
    in_force = {rule.id: rule for rule in reversed(await _shown(request, repo, rulebook))}
    listed = [
        _rule(id_, in_force.get(id_), scores.rules.get(id_, Score()), today)
        for id_ in sorted({*in_force, *scores.rules})
    ]
    causes = rollup.causes if rollup else ()
    unexplained = await services.scanner.match(
        repo.id, lambda: _unexplained(causes, rulebook, today)
    )
    chosen = request.query.get("rule")
    return {
        "repo": repo,
        "problems": await _problems(request, repo),
        "rule": chosen,
        "excused": await excused_by(services.db, repo.id, chosen) if chosen else [],
        "rules": sorted(listed, key=lambda rule: (not rule["flagged"], -rule["hits"])),
        "evidence": sorted(
            ({"basis": basis, **_score(score)} for basis, score in scores.bases.items()),
            key=lambda row: -row["hits"],
        ),
        "days": HISTORY_DAYS,
        "unexplained": unexplained,
    }


async def _shown(request: web.Request, repo: Repo, rulebook: Rulebook) -> Sequence[FlakyRule]:
    """A public repository can inherit its rules from a private one."""
    own = [rule for rule in rulebook.flaky_rules if not rule.path.startswith(INHERITED)]
    inherits = len(own) < len(rulebook.flaky_rules)
    if inherits and await is_withheld(request, repo, ORGANISATION_REPO):
        return own
    return rulebook.flaky_rules


async def _problems(request: web.Request, repo: Repo) -> Sequence[RuleProblem]:
    problems = await rule_problems(request.app[SERVICES].db, repo.id)
    inherited = [problem for problem in problems if problem.path.startswith(INHERITED)]
    if inherited and await is_withheld(request, repo, ORGANISATION_REPO):
        return list(dict.fromkeys(unquoted(it) if it in inherited else it for it in problems))
    return problems


def _rule(id_: str, rule: FlakyRule | None, score: Score, today: date) -> Data:
    """Without a `rule` it was an incident's, has been deleted, or is withheld."""
    return {
        "id": id_,
        "source": None if rule is None else "built-in" if rule.builtin else rule.path,
        "reason": rule.reason if rule else "",
        "patterns": rule.patterns if rule else (),
        "expires": rule.expires if rule else None,
        "expired": bool(rule and rule.expired(today)),
        **_score(score),
    }


def _score(score: Score) -> Data:
    return asdict(score) | {"ungraded": score.ungraded, "flagged": score.flagged}


def _unexplained(causes: Iterable[Cause], rulebook: Rulebook, today: date) -> list[Data]:
    """Those that a re-run has cured come first. One pull request's own failure is not frequent."""
    frequent = [
        cause
        for cause in causes
        if cause.pulls + cause.trunk_jobs > 1
        and not cause.failure.generic
        and cause.failure.rule != TIMEOUT_RULE
        and not rulebook.never_excuses(cause.job.title)
        and not rulebook.flaky_rule_for(cause.job.title, cause.failure, today)
    ]
    frequent.sort(key=lambda cause: (not cause.recovered_jobs, -cause.jobs))
    return [{"cause": cause, "rule": _rule_for(cause)} for cause in frequent[:MAX_SUGGESTIONS]]


def _rule_for(cause: Cause) -> str:
    return suggest_rule(cause.job.title if cause.distinct_jobs == 1 else None, cause.failure)
