import json
import random

import re2
import yaml
from hypothesis import given
from hypothesis import strategies as st

from bot.rulebook.book import load_rulebook
from bot.rulebook.document import read_yaml
from tests.fuzz.rules import JSON, YAML, exercise, mutant
from tests.rulebook.helpers import JOB, TODAY, dr_ci, failure, yml

TREES = st.recursive(
    st.text(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.text().filter("<<".__ne__), inner, max_size=3)
    ),
    max_leaves=8,
)


@given(TREES, st.booleans(), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_what_a_yaml_writer_saves_is_read_back(tree, flow, encoding):
    text = yaml.safe_dump({"key": tree}, default_flow_style=flow, line_break="\r\n")
    assert read_yaml(yml(text.encode(encoding))).value == {"key": tree}


@given(st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=1, max_size=50))
def test_a_line_is_excused_by_its_own_escaped_text_in_both_formats(line):
    pattern = re2.escape(line)
    for file in (
        yml(yaml.safe_dump({"flaky": [{"id": "a", "match": pattern}]})),
        dr_ci(json.dumps([{"name": "CI", "captures": [pattern]}])),
    ):
        assert load_rulebook((file,)).flaky_rule_for(JOB, failure(line), TODAY).path == file.path


@given(st.binary(), st.sampled_from([yml, dr_ci]))
def test_any_bytes_load_or_are_refused(content, make):
    exercise(make(content))


def test_damaged_files_load_or_are_refused():
    assert load_rulebook((yml(YAML), dr_ci(JSON))).settings.failures
    rng = random.Random(1)
    for _ in range(150):
        exercise(mutant(rng))
