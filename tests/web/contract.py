"""A story that fills every object of the JSON API, and checks of answers against OpenAPI."""

from dataclasses import dataclass

from jsonschema import Draft202012Validator

from tests.harness import logs, request
from tests.simulator import LATE, PASS, failed

REPO = "/api/repos/{owner}/{repo}"
RULES = ".github/whyred.yml"
SETTINGS = """\
tracker: {enabled: true, passing_logs: 0}
check: {gate: true}
links: [{title: Help, url: 'https://example.org/help'}]
flaky:
  - {id: staging, match: cannot reach staging, expires: 2099-01-01}
"""
TOTAL, TAX = logs.pytest("test_total"), logs.pytest("test_tax")
STAGING = logs.pytest("test_save", error="OSError: cannot reach staging")
JUNIT = """\
<testsuite name="pytest"><testcase classname="tests.test_cart" name="test_tax">
<failure message="AssertionError: no">tests/test_cart.py:42: AssertionError</failure>
</testcase></testsuite>"""


@dataclass
class Story:
    repo: object
    pull: object
    """Has a new failure, a flaky one, one from trunk, an artifact and an answered command."""


def tell(github, settle):
    repo = github.create_repo(files={RULES: SETTINGS})
    settle()
    green = {"test": PASS, "tax": PASS, "db": PASS}
    for jobs in (green, green | {"test": TOTAL}, green | {"test": TOTAL}):
        repo.push().run(jobs)
        settle()
    repo.open_issue("The mirror is down", labels=["ci: sev"])
    repo.open_issue("DISABLED test_old (__main__.Cart)", "Platforms: linux", labels=["skipped"])
    pull = repo.open_pull()
    with github.lock:
        run = pull.run({"test": TOTAL, "tax": TAX, "db": STAGING})
        run.upload("junit", {"junit.xml": JUNIT})
    pull.head.add_check("other", "success")
    settle()
    pull.comment("@bot help")
    repo.open_pull(files={RULES: "flaky:\n  - {id: any, match: Error}\n"})
    repo.open_pull(files={RULES: "flaky: 3\n"})
    with github.lock:
        unread = repo.open_pull().run({"test": TOTAL, "tax": failed(TAX, log=LATE)})
        unread.upload("test-junit", {"whole.xml": JUNIT, "cut.xml": JUNIT[:-30]})
    queued = repo.open_pull()
    queued.run(green)
    queued.enqueue()
    settle()
    return Story(repo, pull)


def answers(url, repo):
    """Each GET route as OpenAPI names it, the address that was asked, and the answer."""

    def get(route, number=None, query=""):
        path = route.format(owner=repo.owner, repo=repo.name, number=number) + query
        response = request("GET", url + path)
        assert response.status == 200, f"{path}: {response.status} {response.text}"
        return route, path, response.json()

    whole = ("", "/pulls", "/rules", "/disabled-tests", "/tests")
    found = [get("/healthz"), get("/api/repos"), *(get(REPO + route) for route in whole)]
    found += [get(f"{REPO}/test", query=f"?id={test['id']}") for test in found[-1][2]["tests"]]
    found.append(get(f"{REPO}/rules", query="?rule=staging"))
    for route in (f"{REPO}/pulls/{{number}}", f"{REPO}/pulls/{{number}}/report"):
        found += [get(route, pull.number) for pull in repo.pulls]
    return found


def validate(description, route, answer, status="200"):
    """Returns the names of the schemas that the answer has objects of."""
    (operation,) = description["paths"][route].values()
    schema = operation["responses"][status]["content"]["application/json"]["schema"]
    Draft202012Validator(schema | {"components": description["components"]}).validate(answer)
    return set(_objects(description["components"]["schemas"], schema, answer))


def _objects(schemas, schema, value):
    if value is None:
        return
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        yield name
        schema = schemas[name]
    for choice in schema.get("anyOf", ()):
        yield from _objects(schemas, choice, value)
    for item in value if "items" in schema else ():
        yield from _objects(schemas, schema["items"], item)
    if "properties" in schema:
        assert value.keys() == schema["properties"].keys(), "a field is not described"
        for key, part in schema["properties"].items():
            yield from _objects(schemas, part, value[key])


def fields(value, path=""):
    """The path of every field in an answer."""
    if isinstance(value, list):
        return {found for item in value for found in fields(item, f"{path}[]")}
    if isinstance(value, dict):
        return {path}.union(*(fields(item, f"{path}.{key}") for key, item in value.items()))
    return {path}
