"""The OpenAPI description, made from the response types."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from aiohttp import web
from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from bot.web.api import flaky, health, pulls, repos
from bot.web.api.shared import ErrorJson

routes = web.RouteTableDef()

_REPO = "/api/repos/{owner}/{repo}"
_SCHEMAS = "#/components/schemas/{model}"
_INTEGERS = ("number", "page", "id")


@dataclass(frozen=True, slots=True)
class Operation:
    response: type[BaseModel]
    optional: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    """With `optional`, the parameters of the query."""
    errors: tuple[type[BaseModel], ...] = (ErrorJson,)
    method: str = "get"


OPERATIONS: Mapping[str, Operation] = {
    "/api/repos": Operation(repos.ReposResponse, ("q", "page")),
    _REPO: Operation(repos.TrunkResponse, ("workflow", "page")),
    f"{_REPO}/pulls": Operation(pulls.PullsResponse, ("state", "page")),
    f"{_REPO}/pulls/{{number}}": Operation(pulls.DrCiResponse),
    f"{_REPO}/pulls/{{number}}/report": Operation(pulls.ReportResponse, ("page",)),
    f"{_REPO}/tests": Operation(flaky.FlakyTestsResponse, ("q", "page")),
    f"{_REPO}/test": Operation(flaky.FlakyTestResponse, required=("id",)),
    f"{_REPO}/rules": Operation(repos.RulesResponse, ("rule",)),
    f"{_REPO}/disabled-tests": Operation(flaky.DisabledTestsResponse),
    f"{_REPO}/uploads": Operation(
        flaky.UploadResponse, ("check",), required=("commit", "branch", "job", "url"), method="post"
    ),
    "/healthz": Operation(
        health.HealthResponse, errors=(health.HealthResponse, health.NoDatabaseResponse)
    ),
}


@routes.get("/api/openapi.json")
async def openapi(_: web.Request) -> web.Response:
    return web.json_response(description())


class _WithoutFieldTitles(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False


@cache
def description() -> dict[str, Any]:
    models = dict.fromkeys(m for it in OPERATIONS.values() for m in (it.response, *it.errors))
    _, schemas = models_json_schema(
        [(model, "serialization") for model in models],
        ref_template=_SCHEMAS,
        schema_generator=_WithoutFieldTitles,
    )
    return {
        "openapi": "3.1.0",
        "info": {"title": "whyred", "version": "1"},
        "security": [{}, {"token": []}],
        "paths": {path: {it.method: _describe(path, it)} for path, it in OPERATIONS.items()},
        "components": {
            "schemas": schemas["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _describe(path: str, operation: Operation) -> dict[str, Any]:
    in_path = re.findall(r"{(\w+)}", path)
    described: dict[str, Any] = {
        "parameters": [
            {
                "name": name,
                "in": "path" if name in in_path else "query",
                "required": name not in operation.optional,
                "schema": {"type": "integer" if name in _INTEGERS else "string"},
            }
            for name in (*in_path, *operation.required, *operation.optional)
        ],
        "responses": {
            "200": _response(operation.response.__doc__, operation.response),
            "default": _response("Why the request failed.", *operation.errors),
        },
    }
    if operation.method == "post":
        described["security"] = [{"token": []}]
        described["requestBody"] = {"required": True, "content": {"application/octet-stream": {}}}
    return described


def _response(text: str | None, *models: type[BaseModel]) -> dict[str, Any]:
    choices = [{"$ref": _SCHEMAS.format(model=model.__name__)} for model in models]
    schema = choices[0] if len(choices) == 1 else {"anyOf": choices}
    return {"description": text, "content": {"application/json": {"schema": schema}}}
