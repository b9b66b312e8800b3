import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model.review import Fate, PastFailure
from bot.rulebook.backtest import backtest
from bot.rulebook.book import load_rulebook, with_proposed
from tests.rulebook.helpers import JOB, TODAY, dr_ci, failure, yml

OUTAGE = "GET https://example.org/index.json: 503 Service Unavailable"
STAGING = "flaky:\n- {id: staging, match: staging}\n"


def past(text, fate, job=JOB, **fields):
    return PastFailure(job, f"https://example.org/{fate}", fate, text, text, **fields)


HISTORY = [
    past("Error: staging is down", Fate.FIXED),
    past("Error: staging is down", Fate.FLIPPED),
    past("KeyError: 'price'", Fate.FIXED, test="test_price"),
    past("TypeError: not callable", Fate.OPEN, job="Nightly / test"),
    past(OUTAGE, Fate.FLIPPED),
]


def changes(before, after):
    review = backtest(HISTORY, (yml(before),), (yml(after),), TODAY)
    return [(c.rule, c.line, c.text[:9], c.now_excused, c.dangerous) for c in review.changes]


def test_a_broad_rule_leads_with_the_real_failure_that_it_hides():
    review = backtest(HISTORY, (), (yml("flaky: [{id: all, match: Error}]"),), TODAY)
    assert [(c.text, c.dangerous, c.occurrences) for c in review.changes] == [
        ("KeyError: 'price'", True, 1),
        ("Error: staging is down", False, 2),
        ("TypeError: not callable", False, 1),
    ]
    assert (review.replayed, review.newly_excused, review.dangerous) == (5, 4, 1)


def test_counts_stay_exact_when_the_list_is_cut():
    review = backtest(HISTORY, (), (yml("unstable: ."),), TODAY, listed=1)
    assert (len(review.changes), review.newly_excused) == (1, 4)


def test_one_generic_line_that_flipped_does_not_clear_another():
    history = [past("exit code 1", fate, generic=True) for fate in (Fate.FLIPPED, Fate.FIXED)]
    assert backtest(history, (), (yml("flaky: [{id: a, match: exit}]"),), TODAY).dangerous == 1


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("", STAGING, [("staging", 2, "Error: st", True, False)]),
        (STAGING, STAGING.replace("id: staging", "id: renamed"), []),
        ("", STAGING.replace("}", ", expires: 2020-01-01}"), []),
        (STAGING, "", [("staging", 1, "Error: st", False, False)]),
        (STAGING, STAGING.replace("}", ", jobs: x}"), [("staging", 2, "Error: st", False, False)]),
        ("", "unstable:\n- x\n- ^Nightly", [("unstable", 3, "TypeError", True, False)]),
        ("ignore: ^Nightly", "", [("ignore", 1, "TypeError", False, False)]),
        ("", "\nnever_excuse: ^ci", [("never_excuse", 2, "GET https", False, False)]),
        ("never_excuse: CI", "never_excuse: CI\nunstable: CI", []),
    ],
)
def test_each_kind_of_edit(before, after, expected):
    assert changes(before, after) == expected


def test_disabling_a_built_in_rule_and_enabling_it_again():
    names = [r.id for r in load_rulebook().flaky_rules if r.matches(OUTAGE)]
    disabled = f"\ndisable_rules: {names}"
    assert changes("", disabled) == [(names[0], 2, "GET https", False, False)]
    assert changes(disabled, "") == [(names[0], 1, "GET https", True, False)]


def test_a_proposal_replaces_only_the_files_of_its_format():
    settings, rules, new = yml("# old"), dr_ci("[]"), yml("# new")
    assert with_proposed((settings, rules), (new,), [new.path]) == (new, rules)
    assert with_proposed((settings, rules), (), [rules.path]) == (settings,)


PATTERNS = st.sampled_from(["Error", "(?i)ÉCHEC", "Échec", "^b$", r"a\s+b", ".*", r"\d", "a|lost"])
TEXTS = st.lists(st.sampled_from(["Error", "échec", "Échec", "a", "b", "7", OUTAGE])).map("\n".join)


@given(st.lists(st.lists(PATTERNS, max_size=2), max_size=3), TEXTS)
def test_it_agrees_with_the_judges_own_matching(captures, text):
    files = (dr_ci(json.dumps([{"name": "CI", "captures": each} for each in captures])),)
    before, after = (
        bool(load_rulebook(each).flaky_rule_for(JOB, failure(text), TODAY)) for each in ((), files)
    )
    assert backtest([past(text, Fate.OPEN)], (), files, TODAY).newly_excused == after - before
