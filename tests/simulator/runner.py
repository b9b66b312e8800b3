"""Writes a job's log the way that the Actions runner does."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

WORKSPACE = "/home/runner/work/widgets/widgets"
CHECKOUT = "Run actions/checkout@v4"


@dataclass(frozen=True)
class Step:
    """A step and what it printed. `command` is a script, or an action such as `owner/name@v1`."""

    command: str
    output: str = ""
    exit_code: int = 1


def _echo(command):
    if re.fullmatch(r"[\w./-]+@[\w.]+", command):
        return ["with:", "  token: ***"]
    return [f"\x1b[36;1m{command}\x1b[0m", "shell: /usr/bin/bash -e {0}"]


def actions_log(*steps, checkout="1111111 Initial commit", ending=(), start=None):
    """A whole log. `checkout` follows "HEAD is now at", and `ending` has the runner's errors."""
    lines = [
        "Current runner version: '2.329.0'",
        "##[group]Operating System",
        "Ubuntu",
        "24.04.3",
        "##[endgroup]",
        "Prepare workflow directory",
        "Complete job name: job",
        f"##[group]{CHECKOUT}",
        "with:",
        "  token: ***",
        "  fetch-depth: 1",
        "##[endgroup]",
        "##[group]Getting Git version info",
        f"Working directory is '{WORKSPACE}'",
        "##[endgroup]",
        "##[group]Checking out the ref",
        "[command]/usr/bin/git checkout --progress --force FETCH_HEAD",
        f"HEAD is now at {checkout}",
        "##[endgroup]",
    ]
    for step in steps:
        lines += [
            f"##[group]Run {step.command}",
            *_echo(step.command),
            "##[endgroup]",
            *(step.output.removesuffix("\n").split("\n") if step.output else ()),
        ]
        if step.exit_code:
            lines.append(f"##[error]Process completed with exit code {step.exit_code}.")
    lines += [f"##[error]{message}" for message in ending]
    lines += ["Post job cleanup.", "[command]/usr/bin/git version", "Cleaning up orphan processes"]
    start = start or datetime(2026, 1, 1, tzinfo=UTC)
    stamped = (
        f"{start + timedelta(milliseconds=7 * index):%Y-%m-%dT%H:%M:%S.%f}0Z {line}\n"
        for index, line in enumerate(lines)
    )
    return ("\ufeff" + "".join(stamped)).encode(errors="surrogateescape")
