"""Reads made-up logs with the built-in rules."""

import io
from datetime import date

from bot.diagnose.scan import diagnose
from bot.model.rule_files import RuleFile
from bot.rulebook.book import load_rulebook
from tests.simulator.runner import Step, actions_log

OUTAGE = "fatal: unable to access 'https://github.com/a/b/': Could not resolve host: github.com"


def read(log, *, baseline=None, rules=None):
    files = (RuleFile("whyred.yml", rules.encode()),) if rules else ()
    log = log.encode() if isinstance(log, str) else log
    passed = io.BytesIO(baseline) if baseline else None
    return diagnose(io.BytesIO(log), load_rulebook(files), baseline=passed)


def job(*lines):
    """An Actions log with one failed step, which prints these lines or what these steps print."""
    output = "\n".join(line.output if isinstance(line, Step) else line for line in lines)
    return actions_log(Step("./ci.sh", output))


def read_job(*lines, **options):
    return read(job(*lines), **options)


def work(count):
    """Lines of a step that is getting on with something."""
    return "\n".join(f"module number {number} of the shop" for number in range(count))


def texts(diagnosis):
    return [failure.text for failure in diagnosis.failures]


def signatures(diagnosis):
    return {(failure.signature, failure.count) for failure in diagnosis.failures}


def is_transient(diagnosis):
    rules = [load_rulebook().flaky_rule_for("", f, date(2026, 1, 1)) for f in diagnosis.failures]
    return bool(rules) and all(rules) and diagnosis.complete
