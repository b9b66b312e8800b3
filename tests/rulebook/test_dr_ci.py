import codecs
import json
from pathlib import Path

import pytest

from bot.rulebook.book import load_rulebook
from tests.rulebook.helpers import TODAY, dr_ci, failure, problems

PYTORCH_RULES = Path(__file__).parents[3] / "shared/peers/dr-ci/flaky-rules.json"
CLEAN = """[
  {"name": "linux", "captures": ["tête", "lost \\\\d+"]},

  {
    "name": "^Docs /", "captures": []
  }
]
"""


def own_rules(content):
    return [rule for rule in load_rulebook((dr_ci(content),)).flaky_rules if not rule.builtin]


@pytest.mark.parametrize(
    ("job", "text", "line"),
    [
        ("CI / linux-gpu", "lost 3: tête", 2),
        ("CI / linux-gpu", "lost 3", None),
        ("CI / Linux", "lost 3: tête", None),
        ("Docs / build", "anything", 4),
    ],
)
def test_the_name_and_every_capture_must_match(job, text, line):
    rule = load_rulebook((dr_ci(CLEAN),)).flaky_rule_for(job, failure(text), TODAY)
    assert (rule and rule.line) == line


def test_an_id_survives_edits_to_other_rules():
    first, second = json.loads(CLEAN)
    ids = [rule.id for rule in own_rules(CLEAN)]
    assert [rule.id for rule in own_rules(json.dumps([second, first]))] == ids[::-1]
    assert len(set(ids)) == 2


@pytest.mark.parametrize(
    "content",
    [
        codecs.BOM_UTF8 + CLEAN.encode(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("  ", "\t"),
        CLEAN.replace("ê", "\\u00ea"),
        CLEAN.replace('{"name"', '{"comment": "why", "name"'),
    ],
    ids=["bom", "crlf", "utf-16", "tabs", "escapes", "comment key"],
)
def test_the_result_is_the_same_however_it_was_saved(content):
    assert own_rules(content) == own_rules(CLEAN)


@pytest.mark.parametrize("content", ["", " \r\n", "[]", codecs.BOM_UTF8])
def test_an_empty_file_has_no_rules(content):
    assert own_rules(content) == []


MISTAKES = [
    ("[\n// why\n]", 2, "JSON has no comments"),
    ('[{"name": "a", "captures": []},]', 1, "not after the last"),
    ('[\n{"name": "\\d"}]', 2, "backslash is written twice"),
    ('[\n{"name": "a", "capture": ["x"]}]', 2, "'captures' is missing"),
    ('[\n\n{"name": "a", "captures": ["("]}]', 3, "RE2 refuses"),
    ('[{"name": "a", "captures": [".{1,500}x"]}]', 1, "costs too much"),
    ('[{"name": 1, "captures": []}]', 1, "name must be text"),
    ('[{"name": "a", "captures": ["x"], "captures": []}]', 1, "set twice"),
    ('{"name": "a"}', 1, "must be a list"),
    ("[" * 200_000, 1, "nested too deep"),
    (" " * 300_000, 1, "over 256 KB"),
    (json.dumps([{"name": "a", "captures": []}] * 501), 1, "over 500 items"),
    (CLEAN.encode("cp1252"), 2, "Save it as UTF-8"),
]


@pytest.mark.parametrize(("content", "line", "words"), MISTAKES, ids=[row[2] for row in MISTAKES])
def test_a_mistake_is_named_with_its_line(content, line, words):
    (problem,) = problems(dr_ci(content))
    assert problem.line == line
    assert words in f"{problem.message} {problem.remedy}"


@pytest.mark.skipif(not PYTORCH_RULES.exists(), reason="needs a copy of PyTorch's rules")
def test_pytorchs_file_loads_unchanged():
    content = PYTORCH_RULES.read_bytes()
    loaded = [{"name": r.jobs, "captures": list(r.patterns)} for r in own_rules(content)]
    assert loaded == json.loads(content)
