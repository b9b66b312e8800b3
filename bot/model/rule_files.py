"""A repository's rules files as they were saved, and what can be wrong with them."""

from dataclasses import dataclass

SETTINGS_PATHS = (".github/whyred.yml", ".github/whyred.yaml")
DR_CI_PATH = ".github/flaky-rules.json"
RULE_PATHS = (*SETTINGS_PATHS, DR_CI_PATH)


@dataclass(frozen=True, slots=True)
class RuleFile:
    """A path that ends in `.json` is in Dr. CI's format; any other is whyred's YAML."""

    path: str
    content: bytes


@dataclass(frozen=True, slots=True, kw_only=True)
class RuleProblem:
    path: str
    line: int
    message: str
    remedy: str = ""
    warning: bool = False
