from datetime import date

import pytest

from bot.model.failure import Failure
from bot.model.rule_files import DR_CI_PATH, SETTINGS_PATHS, RuleFile
from bot.rulebook.book import RulesError, load_rulebook

TODAY = date(2027, 1, 15)
JOB = "CI / test"


def yml(content):
    return RuleFile(SETTINGS_PATHS[0], content.encode() if isinstance(content, str) else content)


def dr_ci(content):
    return RuleFile(DR_CI_PATH, content.encode() if isinstance(content, str) else content)


def book(text):
    return load_rulebook((yml(text),))


def problems(*files):
    with pytest.raises(RulesError) as raised:
        load_rulebook(files)
    return raised.value.problems


def failure(text, **fields):
    return Failure(**{"line": 1, "text": text, "signature": text} | fields)


def alias_bomb():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 30)]
    return "\n".join(["a0: &a0 [x]", *levels])
