"""A repository's rules files as they were saved, and what can be wrong with them."""

from dataclasses import dataclass
from urllib.parse import quote

from bot.model.repo import Repo

SETTINGS_PATHS = (".github/whyred.yml", ".github/whyred.yaml")
DR_CI_PATH = ".github/flaky-rules.json"
RULE_PATHS = (*SETTINGS_PATHS, DR_CI_PATH)

ORGANISATION_REPO = ".github"
INHERITED = f"{ORGANISATION_REPO} repository: "
"""Starts the path of a file that the owner's `.github` repository supplies."""
INHERITED_PATHS = tuple(INHERITED + path for path in SETTINGS_PATHS)
FORMATS = ((*SETTINGS_PATHS, *INHERITED_PATHS), (DR_CI_PATH,))
"""The paths of each format, in the order in which their rules apply."""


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


def rule_file_url(repo: Repo, path: str, line: int | None = None) -> str:
    if path.startswith(INHERITED):
        root = f"{repo.url.rpartition('/')[0]}/{ORGANISATION_REPO}/blob/HEAD"
    else:
        root = f"{repo.url}/blob/{quote(repo.default_branch)}"
    return f"{root}/{path.removeprefix(INHERITED)}" + (f"#L{line}" if line else "")
