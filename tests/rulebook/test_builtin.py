from collections import Counter

import pytest

from bot.rulebook.book import load_rulebook
from bot.rulebook.builtin import builtin_files, builtin_rules
from bot.rulebook.lint import lint
from tests.rulebook.helpers import TODAY


@pytest.mark.parametrize("file", builtin_files(), ids=lambda file: file.path)
def test_passes_the_check_that_users_rules_get(file):
    """That check compiles each pattern, runs each example, and asks for a reason."""
    assert [f"{p.path}:{p.line}: {p.message}" for p in lint((file,), TODAY)] == []


def test_every_rule_has_both_kinds_of_example():
    rules = (*builtin_rules().failures, *builtin_rules().flaky)
    assert [r.id for r in rules if not (r.examples.match and r.examples.ignore)] == []


def test_ids_are_unique_so_that_disabling_one_rule_disables_no_other():
    ids = Counter(rule.id for rule in (*builtin_rules().failures, *builtin_rules().flaky))
    assert [name for name, uses in ids.items() if uses > 1] == []


def test_are_in_force_without_any_file():
    rulebook = load_rulebook()
    assert rulebook.failure_rules
    assert {rule.builtin for rule in rulebook.flaky_rules} == {True}
