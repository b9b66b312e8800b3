import pytest

from bot.rulebook.builtin import builtin_rules
from bot.rulebook.lint import lint
from tests.rulebook.helpers import TODAY, dr_ci, yml

GOOD = """\
flaky:
  - id: staging
    reason: It restarts.
    match: 'cannot reach staging'
    expires: 2027-03-01
    examples:
      match:
        - 'Error: cannot reach staging'
      ignore:
        - 'cannot reach localhost'
failures:
  - id: shop-lint
    reason: Our linter.
    match: '^SHOP\\d+ '
    examples:
      match: ['SHOP12 bad price']
"""


def found(*files):
    return [(p.line, "warning" if p.warning else "error", p.message) for p in lint(files, TODAY)]


def test_a_good_file_has_no_problem():
    assert found(yml(GOOD)) == []


@pytest.mark.parametrize(
    ("old", "new", "line", "level", "words"),
    [
        ("Error: cannot reach", "Error: no", 8, "error", "does not match its example"),
        ("reach localhost", "reach staging-2", 10, "error", "matches what it should ignore"),
        ("SHOP12", "SHOP", 16, "error", "does not match its example"),
        ("2027-03-01", "2027-01-14", 2, "warning", "expired on 2027-01-14"),
        ("'cannot reach staging'", "Error", 2, "warning", "matches nearly anything"),
        ("'cannot reach staging'", "'staging|exit code'", 2, "warning", "matches nearly anything"),
        ("'^SHOP\\d+ '", "'.'", 12, "warning", "matches nearly any line"),
        ("It restarts.", "", 2, "warning", "has no reason"),
        ("['SHOP12 bad price']", "", 12, "warning", "has no examples"),
        ("failures:", "unstable: ['a|']\nfailures:", 11, "warning", "matches nearly any job"),
    ],
)
def test_problems(old, new, line, level, words):
    (problem,) = found(yml(GOOD.replace(old, new)))
    assert problem[:2] == (line, level)
    assert words in problem[2]


def test_a_misspelt_built_in_rule_gets_its_nearest_name():
    name = builtin_rules().flaky[0].id
    (problem,) = lint((yml(f"disable_rules:\n- {name}\n- {name}x"),), TODAY)
    assert (problem.line, problem.warning, problem.remedy) == (3, True, f"Did you mean {name!r}?")


def test_examples_run_although_the_file_is_broken_elsewhere():
    text = GOOD.replace("SHOP12", "SHOP") + "coment: never\n"
    assert [problem[:2] for problem in found(yml(text))] == [(16, "error"), (17, "error")]


def test_dr_cis_rules_are_asked_for_no_reason_but_warned_of_breadth():
    text = '[{"name": "a", "captures": ["disk full"]},\n{"name": "b", "captures": []}]'
    assert [problem[:2] for problem in found(dr_ci(text))] == [(2, "warning")]
