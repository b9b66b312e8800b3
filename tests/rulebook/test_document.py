"""`whyred.yml` as people save it, and as they get it wrong."""

import codecs
from datetime import date
from unicodedata import normalize

import pytest

from bot.rulebook.book import load_rulebook
from tests.rulebook.helpers import JOB, TODAY, alias_bomb, book, failure, problems, yml

CLEAN = """\
comment: always
flaky:
  - id: café
    reason: Le serveur redémarre.
    match: 'échec de la connexion'
    expires: 2027-03-01
retry: {auto: true, per_commit: 2}
"""

SAVED = {
    "bom": codecs.BOM_UTF8 + CLEAN.encode(),
    "decomposed accents": normalize("NFD", CLEAN),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "comments": "# où\n" + CLEAN.replace("\n", "  # note\n\n"),
    "markers": f"---\n{CLEAN}...\n---\n",
    "no last newline": CLEAN.rstrip(),
    "trailing tab": CLEAN.replace("\n", "\t\n"),
    "letter case": CLEAN.replace("always", "Always").replace("true", "TRUE"),
    "on": CLEAN.replace("true", "on"),
    "yes": CLEAN.replace("true", "Yes"),
    "quoted scalars": CLEAN.replace("true", '"true"').replace("2}", "'2'}"),
    "block scalar": CLEAN.replace("'échec de la connexion'", "|\n      échec de la connexion"),
    "empty keys": CLEAN + "unstable:\n  # - x\ntracker:\nlinks: ~\nignore:\n  -\n",
    "merge key": CLEAN.replace("{auto: true,", "{<<: {auto: true, per_commit: 9},"),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_the_result_is_the_same_however_it_was_saved(content):
    rulebook = book(content)
    assert rulebook.settings == book(CLEAN).settings
    for form in ("NFC", "NFD"):
        failed = failure(normalize(form, "échec de la connexion"))
        assert rulebook.flaky_rule_for(JOB, failed, TODAY).id == "café"


@pytest.mark.parametrize("content", ["", "\n\n", "# none\n", "---\n", "{}", codecs.BOM_UTF8])
def test_an_empty_file_gives_the_defaults(content):
    assert book(content).settings == load_rulebook().settings


@pytest.mark.parametrize(
    "spelling",
    [
        "'2027-03-01'",
        '"2027-03-01"',
        "2027-3-1",
        "2027/03/01",
        "2027.03.01",
        "20270301",
        "2027-03-01T00:00:00Z",
        "2027-03-01 12:30",
        "1 March 2027",
        "01-Mar-2027",
        "March 1st, 2027",
    ],
)
def test_dates(spelling):
    assert book(CLEAN.replace("2027-03-01", spelling)).flaky_rules[0].expires == date(2027, 3, 1)


def test_words_and_numbers_stay_as_typed():
    rulebook = book("rebase_onto: 1.10\nflaky: [{id: 007, match: 503, jobs: no}]")
    rule = rulebook.flaky_rules[0]
    assert rulebook.settings.rebase_onto == "1.10"
    assert (rule.id, rule.patterns, rule.jobs) == ("007", ("503",), "no")


def rule(line):
    return f"flaky:\n  - id: a\n    {line}\n"


def many(count, pattern):
    return "flaky:\n" + "".join(f"- {{id: r{n}, match: '{pattern}{n}'}}\n" for n in range(count))


MISTAKES = [
    ("comment: always\nflakey: []", 2, "unknown key 'flakey'", "Did you mean 'flaky'?"),
    ("Comment: always", 1, "unknown key 'Comment'", "Did you mean 'comment'?"),
    ("retry:\n  zzz: 1", 2, "unknown key 'zzz'", "auto, per_commit"),
    (rule("match: x\n    expiers: 2027-03-01"), 4, "unknown key", "'expires'"),
    (rule("match: x\n    examples: {ignored: x}"), 4, "unknown key", "'ignore'"),
    ("failures:\n- {id: a, match: abc, knid: test}", 2, "unknown key", "'kind'"),
    ("failures:\n- {id: a, match: '(?P<1>a)', test: '{}'}", 2, "wrong value", "only {name}"),
    (rule("reason: r"), 2, "'match' is missing", "Add it"),
    (rule("match: a\n  - id: a\n    match: b"), 4, "already used on line 2", "Rename"),
    ("comment: always\n\ncomment: never", 3, "already set on line 1", "Keep one"),
    ("flaky: []\nflaky: none", 2, "already set on line 1", "Keep one"),
    (rule("match: a\nflaky:\n- {id: a, match: b}"), 5, "already used on line 2", "Rename"),
    ("comment: off", 1, "comment has a wrong value", "'never'"),
    ("retry: {auto: maybe}", 1, "retry.auto must be a switch", "true or false"),
    ("retry: {per_commit: -1}", 1, "retry.per_commit", "greater than or equal to 0"),
    ("retry: true", 1, "retry must be a mapping", "key: value"),
    ("flaky: {id: a}", 1, "flaky must be a list", "dash"),
    ("- a", 1, "the file must be a mapping", "key: value"),
    ("flaky:\n\t- id: a", 2, "tabs", "spaces"),
    ("flaky:\n  - id: a\n\tmatch: b", 3, "tabs", "spaces"),
    (rule("match: 'open\n    reason: r"), 3, "invalid YAML", "quotes"),
    (rule("match: Error: no route"), 3, "invalid YAML", "single quotes"),
    (rule(r'match: "\d+ lost"'), 3, "escape", "single quotes"),
    (rule(r'match: "\blost"'), 3, "backspace", "single quotes"),
    (rule("match: [Errno 104]"), 3, "must be text", "single quotes"),
    (rule("match: !important thing"), 3, "YAML tag", "single quotes"),
    (rule("match: *lost"), 3, "anchor", "single quotes"),
    (rule("match: ''"), 3, "empty", ".*"),
    (rule("match: 'a(?!b)'"), 3, "RE2 refuses", "look-ahead"),
    (rule("match: '(?<!b)a'"), 3, "RE2 refuses", "look-behind"),
    (rule(r"match: '(a)\1'"), 3, "RE2 refuses", "back-references"),
    (rule("match: 'f(x'"), 3, "missing )", "backslash"),
    ("suppress:\n  'a(': [x]", 2, "missing )", "backslash"),
    (rule("match: x\n    expires: 01/03/2027"), 4, "could mean more than one", "year-month-day"),
    (rule("match: x\n    expires: 2027-02-30"), 4, "is not a date", "year-month-day"),
    ("links: [{title: a, url: 'javascript:x'}]", 1, "web address", "https://"),
    ("links: [{title: a, url: 'https://example.org/{id}'}]", 1, "{id} is unknown", "{pr}"),
    (CLEAN.encode("cp1252"), 3, "not valid UTF-8", "Save it as UTF-8"),
    ("# é\n# é\ncomment: \x1b[0m", 3, "control character", "Remove"),
    ("comment: never\n---\nignore: [a]", 2, "second YAML document", "---"),
    ("comment:\xa0never\nignore: [a]", 1, "no-break space", "plain"),
    ("```yaml\ncomment: never\n```", 1, "Markdown fence", "Remove"),
    # Limits.
    (alias_bomb(), 6, "aliases", "nesting"),
    ("a: &a [*a]", 1, "anchor", "single quotes"),
    ("- " * 100_000, 1, "nested over 12 deep", "Flatten"),
    ("#" * 300_000, 1, "over 256 KB", "Remove"),
    (many(501, "x"), 1, "over 500 items", "Remove"),
    (many(40, "a{900}"), 35, "together cost too much", "shorten"),
    (rule("match: '.{1,500}x'"), 3, "costs too much", "Shorten"),
    (rule(r"match: '\pL{1000}'"), 3, "costs too much", "Unicode classes"),
    (rule("match: " + r"\pL{0}" * 21), 3, "costs too much", "Unicode classes"),
    (rule("match: " + "x" * 2001), 3, "over 2,000 characters", "Shorten"),
    ("failures:\n- {id: a, match: '.{1,500}x'}", 2, "costs too much", "Shorten"),
]


@pytest.mark.parametrize(
    ("content", "line", "cause", "remedy"), MISTAKES, ids=[row[2] for row in MISTAKES]
)
def test_a_mistake_is_named_with_its_line_and_remedy(content, line, cause, remedy):
    (problem,) = problems(yml(content))
    assert (problem.path, problem.line) == (".github/whyred.yml", line)
    assert cause in problem.message
    assert remedy in problem.remedy


def test_all_mistakes_are_named_at_once():
    text = "coment: always\nflaky:\n- {id: a, match: '('}\n- {id: a, match: b}\n"
    assert [problem.line for problem in problems(yml(text))] == [1, 3, 4]
