"""All that is wrong with rules files: what stops them loading, and what merely looks unwise."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bot.model.rule_files import RuleFile, RuleProblem
from bot.rulebook.book import load_rulebook
from bot.rulebook.builtin import builtin_rules
from bot.rulebook.document import Document, Location, RulesError, read_yaml
from bot.rulebook.dr_ci import read_dr_ci
from bot.rulebook.failure_match import rule_matches
from bot.rulebook.failure_rule import FailureRule
from bot.rulebook.flaky_rule import TEXT_LIMIT, FlakyEntry, FlakyRule
from bot.rulebook.patterns import PatternBudget, matches
from bot.rulebook.settings import RULE_LIMIT, RepoSettings
from bot.rulebook.source import is_dr_ci
from bot.rulebook.validation import nearest

_Rule = TypeVar("_Rule", bound=BaseModel)

# Unrelated bugs. A rule about one fault has no business matching several.
_EVERYDAY_BUGS = (
    "FAILED tests/test_cart.py::test_total - AssertionError: assert 3 == 4",
    "FAILED tests/test_user.py::test_name - KeyError: 'name'",
    "ERROR tests/test_api.py - ModuleNotFoundError: No module named 'shop'",
    "TypeError: Cannot read properties of undefined (reading 'length')",
    "Error: expect(received).toBe(expected)",
    "FAIL src/cart.test.js",
    "--- FAIL: TestTotal (0.00s)",
    "error[E0308]: mismatched types",
    "src/cart.c:12:5: error: expected ';' before 'return'",
    "[ERROR] CartTest.total:31 expected: <4> but was: <3>",
    "java.lang.NullPointerException: Cannot invoke total()",
    "System.InvalidOperationException: Sequence contains no elements",
    "Failure/Error: expect(total).to eq(4)",
    "thread 'total' panicked at src/cart.rs:9:5: assertion failed",
    "Failed asserting that 3 matches expected 4.",
    "error: failed to compile `shop`",
)
_TOO_MANY_BUGS = 2
_BARE_EXIT = "Process completed with exit code 1."
_EVERYDAY_JOBS = ("CI / test (3.12)", "Lint / eslint", "Build / linux")


def lint(files: tuple[RuleFile, ...], today: date) -> tuple[RuleProblem, ...]:
    """Errors first. A file that does not load still has its sound rules looked at."""
    problems: list[RuleProblem] = []
    try:
        rulebook = load_rulebook(files)
    except RulesError as error:
        problems += error.problems
    else:
        for source in rulebook.sources:
            if source.settings:
                problems += _settings_problems(source.settings, source.document)
    for file in files:
        with suppress(RulesError):
            problems += _rule_problems(file, today)
    return tuple(sorted(problems, key=lambda p: (p.warning, p.path, p.line)))


def _rule_problems(file: RuleFile, today: date) -> Iterator[RuleProblem]:
    if is_dr_ci(file.path):
        for rule in read_dr_ci(file):
            yield from _flaky_warnings(rule, today)
        return
    document, budget = read_yaml(file), PatternBudget()
    for at, entry in _sound_rules(document, "flaky", FlakyEntry, budget):
        yield from _flaky_warnings(entry.placed(file.path, document.line(at)), today)
        yield from _proof_problems(entry, document, at)
    for at, failure_rule in _sound_rules(document, "failures", FailureRule, budget):
        yield from _proof_problems(failure_rule, document, at)
        if all(rule_matches(failure_rule, line) for line in _EVERYDAY_JOBS):
            message = f"rule {failure_rule.id!r} matches nearly any line"
            yield _warning(file.path, document.line(at), message, "Quote more of the message.")


def _sound_rules(
    document: Document, section: str, model: type[_Rule], budget: PatternBudget
) -> Iterator[tuple[Location, _Rule]]:
    entries: Any = document.value.get(section) if isinstance(document.value, dict) else None
    for index, entry in enumerate(entries[:RULE_LIMIT] if isinstance(entries, list) else ()):
        try:
            rule = model.model_validate(entry, context=budget)
        except ValidationError:
            continue
        if budget.left < 0:
            return  # From here on, patterns are unchecked.
        yield (section, index), rule


def _proof_problems(
    rule: FlakyEntry | FailureRule, document: Document, at: Location
) -> Iterator[RuleProblem]:
    path, name, line = document.path, f"rule {rule.id!r}", document.line(at)
    if not rule.reason:
        yield _warning(path, line, f"{name} has no reason", "Add one for those who meet it.")
    if not rule.examples.match:
        remedy = "Add a line from a real log under examples.match."
        yield _warning(path, line, f"{name} has no examples to match", remedy)
    for key, wanted, complaint, remedy in (
        ("match", True, "does not match its example", "Loosen the pattern, or fix the example."),
        ("ignore", False, "matches what it should ignore:", "Tighten the pattern, or add unless."),
    ):
        for index, example in enumerate(getattr(rule.examples, key)):
            if _matches_example(rule, example) != wanted:
                yield RuleProblem(
                    path=path,
                    line=document.line((*at, "examples", key, index)),
                    message=f"{name} {complaint} {example.strip()[:100]!r}",
                    remedy=remedy,
                )


def _matches_example(rule: FlakyEntry | FailureRule, example: str) -> bool:
    if isinstance(rule, FailureRule):
        return rule_matches(rule, example)
    return rule.placed("", 0).matches(example.rstrip("\n")[:TEXT_LIMIT])


def _flaky_warnings(rule: FlakyRule, today: date) -> Iterator[RuleProblem]:
    name = f"rule {rule.id!r}"
    if rule.expired(today):
        message = f"{name} expired on {rule.expires}"
        yield _warning(rule.path, rule.line, message, "Remove it, or move the date.")
    bugs = [bug for bug in _EVERYDAY_BUGS if rule.matches(bug)]
    if len(bugs) >= _TOO_MANY_BUGS:
        message = f"{name} matches nearly anything, such as {bugs[0]!r}"
    elif rule.matches(_BARE_EXIT):
        message = f"{name} matches nearly anything, as every tool can end in {_BARE_EXIT!r}"
    else:
        return
    remedy = "Quote more of the message, or list the job under unstable."
    yield _warning(rule.path, rule.line, message, remedy)


def _settings_problems(settings: RepoSettings, document: Document) -> Iterator[RuleProblem]:
    # Only a warning, or a release that drops a rule would break the file.
    builtin = builtin_rules()
    known = [rule.id for rule in builtin.failures] + [rule.id for rule in builtin.flaky]
    for index, name in enumerate(settings.disable_rules):
        if name not in known:
            guess = nearest(name, known)
            remedy = f"Did you mean {guess!r}?" if guess else "Remove it."
            line = document.line(("disable_rules", index))
            yield _warning(document.path, line, f"no built-in rule is named {name!r}", remedy)
    for key in ("unstable", "ignore"):
        for index, pattern in enumerate(getattr(settings, key)):
            if all(matches(pattern, job) for job in _EVERYDAY_JOBS):
                message = f"{key}: {pattern[:100]!r} matches nearly any job"
                line = document.line((key, index))
                yield _warning(document.path, line, message, "Name the workflow or the job.")


def _warning(path: str, line: int, message: str, remedy: str) -> RuleProblem:
    return RuleProblem(path=path, line=line, message=message, remedy=remedy, warning=True)
