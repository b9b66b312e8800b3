"""The simulator answers as GitHub's OpenAPI description says."""

import json
import re

import jsonschema
import pytest

from tests.harness.http import request
from tests.harness.shared import shared
from tests.simulator import PASS, RUNNER_LOST, RUNNING, SKIPPED, GitHub, timed_out

CHECK = {
    "name": "whyred",
    "conclusion": "neutral",
    "output": {"title": "t", "summary": "s"},
}


def as_json_schema(node):
    """OpenAPI 3.0 says `nullable` where JSON Schema has a type."""
    if isinstance(node, list):
        return [as_json_schema(item) for item in node]
    if not isinstance(node, dict):
        return node
    schema = {key: as_json_schema(value) for key, value in node.items()}
    return {"anyOf": [{"type": "null"}, schema]} if node.get("nullable") is True else schema


def tell_story(github):
    """Returns the value of each path parameter, and the bodies of the writes."""
    github.webhooks.url = "unused"
    with github.webhooks.dropped():
        repo = github.create_repo(files={".github/whyred.yml": "comment: always\n"})
        repo.open_pull(author="bob", fork=True).run({"test": RUNNING})
        repo.open_issue("Mirror outage", labels=["ci: sev"])
        pull = repo.open_pull(labels=["bug"])
        pull.head.add_check("buildkite", "failure")
        jobs = {"a": PASS, "b": "boom", "c": timed_out(), "d": RUNNER_LOST, "e": SKIPPED}
        run = pull.run(jobs)
        artifact, comment = run.upload("junit", {"a.xml": "<a/>"}), pull.comment("Hello")
    github.webhooks.url = None
    github.codes["manifest", "code"] = {"default_permissions": github.app.permissions}
    repo.on_rerun = lambda run: run.finish("boom")
    token = repo.installation.token()
    new_check = CHECK | {"head_sha": pull.head.sha}
    check = request("POST", f"{repo.api_url}/check-runs", new_check, token=token).json()
    values = {
        "owner": repo.owner,
        "repo": repo.name,
        "code": "code",
        "delivery_id": 1,
        "installation_id": repo.installation.id,
        "artifact_id": artifact.id,
        "archive_format": "zip",
        "job_id": run.job("b").id,
        "step_number": 2,
        "run_id": run.id,
        "attempt_number": 1,
        "workflow_id": run.workflow_id,
        "check_run_id": check["id"],
        "username": "maintainer",
        "commit_sha": pull.head.sha,
        "ref": pull.head.sha,
        "basehead": f"main...{pull.head.sha}",
        "path": ".github/whyred.yml",
        "comment_id": comment.id,
        "issue_number": pull.number,
        "pull_number": pull.number,
    }
    annotation = {"path": "a.py", "start_line": 1, "end_line": 1, "annotation_level": "failure"}
    output = CHECK["output"] | {"annotations": [annotation | {"message": "m"}]}
    body = new_check | {"output": output, "title": "Title", "body": "Text", "content": "+1"}
    return values, body, token


def test_every_operation_answers_with_its_schema():
    spec = json.loads(shared("github/openapi-subset.json").read_text())
    # The description has an account be a user and an enterprise at once.
    account = spec["components"]["schemas"]["installation"]["properties"]["account"]
    account["anyOf"] = account.pop("allOf")
    components = as_json_schema(spec["components"])
    operations = [(m, path, o) for path, item in spec["paths"].items() for m, o in item.items()]
    # What destroys comes last, and so does the redelivery, which has nowhere to go.
    operations.sort(key=lambda o: ("rerun" in o[1], o[0] == "delete", o[0] == "get"))
    problems = []
    with GitHub() as github:
        values, body, token = tell_story(github)
        github.webhooks.redeliver = lambda delivery: None
        for method, path, operation in operations:
            as_app = re.search(r"^/app\b|/installation$", path)
            answer = request(
                method.upper(),
                github.api_url + path.format(**values),
                body if method in ("post", "patch") else None,
                token=github.app.jwt() if as_app else token,
            )
            declared = operation["responses"].get(str(answer.status))
            if answer.status >= 400 or declared is None:
                problems.append(f"{method} {path}: {answer.status} {answer.text}")
                continue
            if "$ref" in declared:
                declared = spec["components"]["responses"][declared["$ref"].rpartition("/")[2]]
            if content := declared.get("content", {}).get("application/json"):
                assert answer.json() != [], f"{path} proves nothing while it is empty"
                schema = {**as_json_schema(content["schema"]), "components": components}
                for error in jsonschema.Draft4Validator(schema).iter_errors(answer.json()):
                    cause = jsonschema.exceptions.best_match([error])
                    problems.append(f"{method} {path}: {cause.json_path} {cause.message[:200]}")
        assert not github.crashes
    if problems:
        pytest.fail("\n".join(problems))
