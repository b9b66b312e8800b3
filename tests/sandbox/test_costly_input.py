"""What costs too much is given up within its budget, and excuses nothing."""

import asyncio
import random
import sys
import threading
import zipfile
from datetime import date
from functools import partial

import pytest

from bot.junit.parser import BadReport
from bot.model.rule_files import RuleFile
from bot.rulebook import budget
from bot.rulebook.book import load_rulebook
from bot.rulebook.budget import MatchBudget
from bot.sandbox import scanner as sandbox
from bot.sandbox.processes import MEMORY_LIMIT, OverBudget
from tests.harness import logs
from tests.report.builders import failure
from tests.simulator import PASS, RUNNING

TODAY = date(2026, 3, 1)
COSTLY = "flaky:\n" + "".join(
    f"  - {{id: r{n}, match: '[a-m].{{100}}[0-9]{{3}}[XYZ]{n}'}}\n" for n in range(30)
)


def noise(seed, length):
    return "".join(random.Random(seed).choices("abcdefghijklmnopqrstuvwxyz0123456789 ", k=length))


def book_of(text):
    return load_rulebook((RuleFile(".github/whyred.yml", text.encode()),))


@pytest.fixture
def scanner():
    scanner = sandbox.LogScanner()
    yield scanner
    scanner.close()


def test_once_the_budget_is_spent_only_built_in_rules_excuse():
    book, spent = book_of("flaky: [{id: own, match: staging}]"), MatchBudget()

    def excuse(text):
        rule = spent.run(lambda: book.flaky_rule_for("", failure(text), TODAY))
        return rule and rule.id

    assert excuse("staging") == "own"
    spent.charge(2 * budget.BASE_SECONDS)
    assert excuse("staging") is None
    assert excuse("fatal: unable to access 'https://github.com/a/': Connection timed out")


async def test_a_shutdown_does_not_wait_for_the_rules(scanner, monkeypatch):
    monkeypatch.setattr(budget, "BASE_SECONDS", 1e6)
    book, began, ended = book_of("flaky: [{id: a, match: a}]"), threading.Event(), threading.Event()

    def match_for_ever():
        began.set()
        while book.flaky_rule_for("", failure("a"), TODAY):
            pass
        ended.set()

    matching = asyncio.create_task(scanner.match(1, match_for_ever))
    await asyncio.to_thread(began.wait)
    matching.cancel()
    assert await asyncio.to_thread(ended.wait, 60)


def test_the_comment_says_that_the_rules_cost_too_much(bot, repo):
    def case(n):
        lines = "&#10;".join(noise(10 * n + line, 290) for line in range(6))
        return f'<testcase classname="c" name="t{n}"><failure message="{lines}"/></testcase>'

    repo.push({".github/whyred.yml": COSTLY}).run({"test": PASS})
    pull = repo.open_pull()
    run = pull.run({"test": RUNNING})
    run.upload("junit", {"junit.xml": f"<testsuite>{''.join(map(case, range(150)))}</testsuite>"})
    run.finish(logs.pytest("test_total"))
    bot.settle()
    assert "cost too much to try on these failures" in pull.sticky.body
    assert bot.verdicts(pull) == {"CI / test": "new"}


async def test_a_report_is_read_in_a_child_and_its_names_are_clipped(
    scanner, tmp_path, monkeypatch
):
    with zipfile.ZipFile(path := tmp_path / "junit.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        case = f'<testcase classname="c" name="{"x" * (7 << 20)}"><failure/></testcase>'
        archive.writestr("junit.xml", f"<testsuite>{case * 2}</testsuite>")
    monkeypatch.setattr("bot.junit.report.xml_files", None)  # This process could not read it.
    (failed,) = (await scanner.read_report(1, path, ())).results.failures
    assert len(failed.test) == 500

    monkeypatch.setattr(sandbox, "REPORT_SECONDS", 0.001)
    with pytest.raises(BadReport, match="costs too much to read"):
        await scanner.read_report(1, path, ())


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
async def test_a_child_cannot_take_the_machines_memory(scanner):
    with pytest.raises(OverBudget, match="MiB"):
        await scanner.run(partial(bytearray, MEMORY_LIMIT), 10)
