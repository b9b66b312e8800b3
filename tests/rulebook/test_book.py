from datetime import UTC, date, datetime

import pytest

from bot.model.repo import Pull, Repo
from bot.model.rule_files import RuleFile
from bot.rulebook.book import load_rulebook
from tests.rulebook.helpers import JOB, TODAY, book, failure, problems, yml

OUTAGE = "GET https://example.org/index.json: 503 Service Unavailable"
STAGING = """
flaky:
  - id: staging
    match: '^cannot reach staging'
    unless: 'bad password'
    jobs: integration
    expires: 2027-03-01
"""


def test_a_built_in_rule_excuses_an_outage():
    assert load_rulebook().flaky_rule_for(JOB, failure(OUTAGE), TODAY).builtin


@pytest.mark.parametrize("trait", [{"test": "test_a"}, {"generic": True}, {"ended_step": False}])
def test_only_a_repositorys_rule_excuses(trait):
    subject = failure(OUTAGE, **trait)
    assert load_rulebook().flaky_rule_for(JOB, subject, TODAY) is None
    own = book("flaky: [{id: own, match: Unavailable}]")
    assert own.flaky_rule_for(JOB, subject, TODAY).id == "own"


@pytest.mark.parametrize(
    ("job", "subject", "today", "excused"),
    [
        ("CI / integration", failure("cannot reach staging"), TODAY, True),
        ("CI / unit", failure("cannot reach staging"), TODAY, False),
        ("CI / integration", failure("Cannot reach staging"), TODAY, False),
        ("CI / integration", failure("x", detail="y\ncannot reach staging"), TODAY, True),
        ("CI / integration", failure("x", excerpt="cannot reach staging"), TODAY, False),
        ("CI / integration", failure("cannot reach staging", detail="bad password"), TODAY, False),
        ("CI / integration", failure("cannot reach staging \ud800"), TODAY, True),
        ("CI / integration", failure("cannot reach staging"), date(2027, 3, 1), True),
        ("CI / integration", failure("cannot reach staging"), date(2027, 3, 2), False),
    ],
)
def test_a_rule_holds_within_its_conditions(job, subject, today, excused):
    assert bool(book(STAGING).flaky_rule_for(job, subject, today)) is excused


def test_a_built_in_rule_can_be_disabled():
    flaky = load_rulebook().flaky_rule_for(JOB, failure(OUTAGE), TODAY)
    reader = load_rulebook().failure_rules[0]
    rulebook = book(f"disable_rules: [{flaky.id}, {reader.id}]")
    assert flaky not in rulebook.flaky_rules
    assert reader not in rulebook.failure_rules


def test_job_patterns():
    rulebook = book(
        "unstable: ['^Nightly / ']\nnever_excuse: security\nignore: ['^codecov/']\n"
        "suppress: {api: [allow-break, major], compat: waive}"
    )
    assert rulebook.is_unstable("Nightly / test")
    assert not rulebook.is_unstable("CI / Nightly / test")
    assert rulebook.never_excuses("Security / audit")
    assert not rulebook.never_excuses(JOB)
    assert rulebook.is_ignored("codecov/patch")
    assert not rulebook.is_ignored(JOB)
    assert rulebook.suppress_labels("CI / api-compat") == ("allow-break", "major", "waive")
    assert rulebook.suppress_labels(JOB) == ()


def test_release_branches():
    branches = ["release/1", "releases/v2", "release-3.0", "fix/release-notes", "released", "v1.x"]
    assert list(filter(load_rulebook().is_release_branch, branches)) == branches[:3]
    assert list(filter(book(r"release_branches: '\.x$'").is_release_branch, branches)) == ["v1.x"]


def test_a_link_is_filled_in():
    repo = Repo(
        id=1, installation_id=1, full_name="acme/shop", private=False, default_branch="main", url=""
    )
    pull = Pull(
        number=7,
        url="",
        title="",
        author="",
        head_sha="abc",
        head_branch="",
        head_repo_id=1,
        base_branch="main",
        updated_at=datetime.now(UTC),
    )
    text = "links: [{title: Docs, url: 'https://example.org/{owner}/{repo}/{PR}?c={sha}'}]"
    link = book(text).settings.links[0].link(repo, pull)
    assert (link.title, link.url) == ("Docs", "https://example.org/acme/shop/7?c=abc")


@pytest.mark.parametrize(
    ("before", "after", "same"),
    [
        ("", "comment: always\nunstable: [x]", True),
        ("failures: [{id: a, match: abc}]", "\nfailures: [{id: a, match: abc, reason: r}]", True),
        ("flaky: [{id: a, match: abc}]", "flaky: [{id: b, match: abc, expires: 2030-01-01}]", True),
        ("failures: [{id: a, match: abc}]", "failures: [{id: a, match: abd}]", False),
        ("flaky: [{id: a, match: abc}]", "flaky: [{id: a, match: abd}]", False),
        ("flaky: [{id: a, match: abc}]", "flaky: [{id: a, match: abc, unless: d}]", False),
    ],
)
def test_the_version_changes_only_when_a_scan_could(before, after, same):
    assert (book(before).version == book(after).version) is same


def test_two_settings_files_are_refused():
    (problem,) = problems(yml(""), RuleFile(".github/whyred.yaml", b""))
    assert problem.message == ".github/whyred.yml holds the settings too"
