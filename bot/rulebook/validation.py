"""Checking a document against its schema, and saying what is wrong in the user's terms."""

from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.model.rule_files import RuleProblem
from bot.rulebook.document import QUOTE_IT, Document, Location, RulesError
from bot.rulebook.patterns import PatternBudget

PROBLEM_LIMIT = 100

_Model = TypeVar("_Model", bound=BaseModel)

_MAPPING = ("must be a mapping", "Write key: value lines, indented alike.")
_WRONG_KIND = {
    "string_type": ("must be text, not a list, mapping or number", QUOTE_IT),
    "tuple_type": ("must be a list", "Start each item with a dash and a space."),
    "model_type": _MAPPING,
    "dict_type": _MAPPING,
    "bool_type": ("must be a switch", "Write true or false."),
    "bool_parsing": ("must be a switch", "Write true or false."),
}


def validate(model: type[_Model], document: Document) -> _Model:
    try:
        return model.model_validate(document.value, context=PatternBudget())
    except ValidationError as error:
        details = error.errors(include_url=False, include_input=False)[:PROBLEM_LIMIT]
    schema = model.model_json_schema()
    problems = [_problem(detail, document, schema) for detail in details]
    raise RulesError(*sorted(problems, key=lambda problem: problem.line))


def nearest(word: str, known: list[str]) -> str | None:
    return next(iter(get_close_matches(word[:100].lower(), known, n=1)), None)


def _problem(detail: ErrorDetails, document: Document, schema: dict[str, Any]) -> RuleProblem:
    message, remedy = _explain(detail, schema)
    line = document.line(detail["loc"])
    return RuleProblem(path=document.path, line=line, message=message[:400], remedy=remedy[:400])


def _explain(detail: ErrorDetails, schema: dict[str, Any]) -> tuple[str, str]:
    location, kind, context = detail["loc"], detail["type"], detail.get("ctx", {})
    keys = [part[:60] for part in location if isinstance(part, str) and part != "[key]"]
    name = ".".join(keys)
    if location and isinstance(location[-1], int):
        name = f"an item of {name or 'the list'}"
    name = name or "the file"
    if kind == "extra_forbidden":
        known = _keys_at(location[:-1], schema)
        guess = nearest(keys[-1], known)
        remedy = f"Did you mean {guess!r}?" if guess else f"The keys here are: {', '.join(known)}."
        return f"unknown key {keys[-1]!r}", remedy
    if kind == "missing":
        return f"the key {keys[-1]!r} is missing or has no value", "Add it."
    if kind == "refused":
        return f"{name}: {context['message']}", context["remedy"]
    if kind == "too_long":
        return f"{name} has over {context['max_length']} items", "Remove some."
    if kind in _WRONG_KIND:
        complaint, remedy = _WRONG_KIND[kind]
        return f"{name} {complaint}", remedy
    return f"{name} has a wrong value", detail["msg"].removeprefix("Value error, ") + "."


def _keys_at(location: Location, schema: dict[str, Any]) -> list[str]:
    def resolve(node: dict[str, Any]) -> dict[str, Any]:
        if "anyOf" in node:
            return resolve(next((n for n in node["anyOf"] if "$ref" in n), node["anyOf"][0]))
        return schema["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node

    node = schema
    for part in location:
        children = node.get("properties", {})
        node = resolve(node.get("items", {}) if isinstance(part, int) else children.get(part, {}))
    return list(node.get("properties", ()))
