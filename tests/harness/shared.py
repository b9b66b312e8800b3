"""Reference material that is kept outside the project, and what a machine may lack."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


def shared(path):
    """A path under ../shared. The test is skipped without it."""
    found = ROOT.parent / "shared" / path
    if not found.exists():
        pytest.skip(f"../shared/{path} is not there")
    return found


def lacking(what):
    """Skip the test for want of a program, but never in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not installed")
