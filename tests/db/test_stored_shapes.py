"""Stored JSON, queued tasks and digests keep their spelling, whatever the code calls them."""

import json
import os
from collections import namedtuple
from dataclasses import make_dataclass
from enum import StrEnum
from pathlib import Path

import pytest
from pydantic import TypeAdapter

from bot.breakages.notice import Notice
from bot.commands.records import Answer, Request, Rerun
from bot.commands.retry.breaker import Breaker
from bot.flaky.model import CommitResult, Platform, RecentFailures, TestStats, TrackedIssue
from bot.github.errors import MissingPermission, Unavailable
from bot.handlers import HANDLERS
from bot.model.artifacts import Artifact
from bot.model.check import Annotation
from bot.model.digest import digest
from bot.model.jobs import ExternalCheck, Job, LogAnalysis, Run
from bot.model.repo import Pull
from bot.model.report import Incident, Report
from bot.model.review import RulesReview
from bot.queue import tasks
from bot.scorecard.model import GradedVerdict
from bot.triage.store.findings import StoredFindings
from bot.trunk.model import Rollup, Summary
from tests.verdict.builders import REPO, run

SNAPSHOT = Path(__file__).with_name("stored_shapes.json")
STORED = {
    "report": Report,
    "findings of a report": StoredFindings,
    "log of a job": LogAnalysis,
    "command": Request,
    "answer to a command": Answer,
    "re-run": Rerun,
    "retry breaker": Breaker,
    "artifact": Artifact,
    "totals": Rollup,
    "summary of totals": Summary,
    "graded verdict": GradedVerdict,
    "state of a test": TestStats,
    "platforms of a test": tuple[Platform, ...],
    "results of a test": list[CommitResult],
    "failures of a test": RecentFailures,
    "issue of a test": TrackedIssue,
    "memo of incidents": tuple[Incident, ...],
    "memo of a rules review": RulesReview,
    "notice of a breakage": Notice,
    "run": Run,
    "job from an event": Job,
    "external check": ExternalCheck,
    "pull request": Pull,
}


def shape(kind):
    """For each field's path, what it accepts, and "required" if it has no default."""
    root, found = TypeAdapter(kind).json_schema(), {}

    def walk(schema, path, required=False):
        accepts = found.setdefault(path, set())
        accepts.update(["required"] * required)
        if "$ref" in schema:
            schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
        if "enum" in schema:
            accepts.update(f"={value}" for value in schema["enum"])
        elif "type" in schema:
            accepts.add(schema.get("format", schema["type"]))
        for choice in schema.get("anyOf", ()):
            walk(choice, path)
        for name, part in schema.get("properties", {}).items():
            walk(part, f"{path}.{name}", name in schema.get("required", ()))
        for place, part in enumerate(schema.get("prefixItems", ())):
            walk(part, f"{path}[{place}]", place < schema["minItems"])
        for key in ("items", "additionalProperties"):
            if isinstance(schema.get(key), dict):
                walk(schema[key], f"{path}[]")

    walk(root, "")
    return {path: " ".join(sorted(accepts)) for path, accepts in found.items()}


def breaks(pinned, current):
    """Why JSON of the pinned shape would be refused, or lose a field, in the current one."""
    problems = []
    for path in sorted(pinned.keys() | current.keys()):
        was, now = (set(it.get(path, "").split()) for it in (pinned, current))
        if lost := was - now - {"required"}:
            problems.append(f"{path} no longer takes {' '.join(sorted(lost))}")
        parent = path[: max(path.rfind("."), path.rfind("["))]
        if "required" in now - was and parent in pinned:
            problems.append(f"{path} needs a default")
    return problems


@pytest.mark.parametrize("name", STORED)
def test_stored_json_can_still_be_read(name):
    """At a release, `UPDATE_SNAPSHOTS=1` pins the fields that were added."""
    pinned, current = json.loads(SNAPSHOT.read_text()), shape(STORED[name])
    assert breaks(pinned.get(name, {}), current) == []
    if os.environ.get("UPDATE_SNAPSHOTS"):
        pinned[name] = current
        SNAPSHOT.write_text(json.dumps(pinned, indent=1) + "\n")
    assert name in pinned


@pytest.mark.parametrize(
    ("fields", "problems"),
    [
        ([("a", int), ("b", str, "")], []),
        ([("a", int | None, None)], []),
        ([("a", int), ("b", str)], [".b needs a default"]),
        ([("b", int, 0)], [".a no longer takes integer"]),
        ([("a", str)], [".a no longer takes integer"]),
    ],
)
def test_only_additions_with_defaults_are_allowed(fields, problems):
    old, new = make_dataclass("Old", [("a", int)]), make_dataclass("New", fields)
    assert breaks(shape(old), shape(new)) == problems


def test_a_tests_results_are_stored_by_position():
    stored = '["2026-01-01T00:00:00Z", "abc", "2026-01-02T00:00:00Z", 1, 2, 3, 4, true, "e"]'
    read = TypeAdapter(CommitResult).validate_json(stored)
    assert (read.at.day, read.sha, read.last_at.day) == (1, "abc", 2)
    assert (read.passes, read.failures, read.passed_on, read.failed_on) == (1, 2, 3, 4)
    assert (read.proven, read.cause) == (True, "e")


def test_every_released_task_has_a_handler():
    released = """triage commit checks queued trunk rules switches backfill track_run track_issues
        installation installations repo rollup redeliver sweep sweep_repo retention"""
    assert set(released.split()) <= HANDLERS.keys()


def test_tasks_keep_their_subjects_and_arguments():
    """test_releases.py has the handlers run what the releases queued."""
    made = [
        tasks.triage_task(REPO, 7, reread=True),
        tasks.commit_task(REPO, "abc"),
        tasks.trunk_task(REPO, "abc"),
        tasks.checks_task(REPO, "abc"),
        tasks.queued_task(REPO, "abc", "queue"),
        tasks.rules_task(REPO),
        tasks.control_issues_task(REPO),
        tasks.backfill_task(REPO),
        tasks.sync_repo_task(REPO),
        tasks.installation_task(3),
        tasks.track_run_task(REPO, run()),
        tasks.track_issues_task(REPO, changed=4),
    ]
    assert {task.name: (task.subject, dict(task.args)) for task in made} == {
        "triage": ("7", {"reread": 1}),
        "commit": ("abc", {}),
        "trunk": ("abc", {}),
        "checks": ("abc", {}),
        "queued": ("abc", {"branch": "queue"}),
        "rules": ("", {}),
        "switches": ("", {}),
        "backfill": ("", {}),
        "repo": ("", {}),
        "installation": ("3", {}),
        "track_run": ("1", {"attempt": 1, "created_at": "2026-06-01T11:00:00+00:00"}),
        "track_issues": ("", {"changed": 4}),
    }


def test_errors_that_cure_themselves_keep_the_names_that_tasks_were_set_aside_with():
    assert (Unavailable.__name__, MissingPermission.__name__) == (
        "Unavailable",
        "MissingPermission",
    )


def test_digests_that_are_keys_or_stand_for_annotations_are_as_released():
    note = Annotation(path="a.py", line=3, level="failure", title="It's", message="é\n")
    assert digest(note) == "13c16c5368ab7724b0c0a543"
    assert digest((7, "CI / test", "abc")) == "b47effd5fa61f9b6f9b71744"
    assert digest([(1, "flaky", None)], "text") == "030d3ae604e99ab2ead44f1a"


def test_a_digest_follows_values_and_not_names():
    def value(name, number):
        holder = make_dataclass(name, [f"{name}_pair", f"{name}_state"])
        return holder(namedtuple(name, [name])(number), StrEnum(name, {name: "on"})("on"))

    assert digest([value("old", 1)]) == digest([value("new", 1)]) != digest([value("new", 2)])
