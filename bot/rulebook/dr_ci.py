"""Dr. CI's `flaky-rules.json`: `[{"name": regex, "captures": [regex]}]`."""

import hashlib
import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field, RootModel

from bot.model.rule_files import RuleFile
from bot.rulebook.document import Document, Location, refuse, text_of
from bot.rulebook.fields import Many
from bot.rulebook.flaky_rule import FlakyRule
from bot.rulebook.patterns import Pattern
from bot.rulebook.settings import RULE_LIMIT
from bot.rulebook.validation import validate

_BETWEEN_ITEMS = re.compile(r"[\s,]*")

_MaybeEmpty = Annotated[Pattern, BeforeValidator(lambda value: ".*" if value == "" else value)]


class _Entry(BaseModel):
    """Other keys are let be, as Dr. CI does: they are JSON's only way to write a comment."""

    name: _MaybeEmpty
    captures: Many[_MaybeEmpty] = Field(max_length=20)


class _File(RootModel[tuple[_Entry, ...]]):
    root: tuple[_Entry, ...] = Field(max_length=RULE_LIMIT)


def read_dr_ci(file: RuleFile) -> tuple[FlakyRule, ...]:
    document = _read_json(file)
    return tuple(
        FlakyRule(
            id=_stable_id(entry),
            reason="",
            patterns=entry.captures,
            jobs=entry.name,
            path=file.path,
            line=document.line((index,)),
        )
        for index, entry in enumerate(validate(_File, document).root)
    )


def _stable_id(entry: _Entry) -> str:
    """Made of the rule's content, so that its record survives edits to its neighbours."""
    content = json.dumps([entry.name, sorted(entry.captures)])
    return f"dr-ci-{hashlib.sha256(content.encode()).hexdigest()[:8]}"


def _read_json(file: RuleFile) -> Document:
    text = text_of(file).rstrip() or "[]"
    try:
        value = json.loads(text, parse_int=float)
        if not isinstance(value, list):
            refuse(file.path, 1, "the file must be a list of rules", "Put them between [ and ].")
        return Document(file.path, value, _item_lines(file.path, text, min(len(value), RULE_LIMIT)))
    except json.JSONDecodeError as error:
        refuse(file.path, error.lineno, f"invalid JSON: {error.msg}", _remedy(error))
    except RecursionError:
        refuse(file.path, 1, "values are nested too deep", "Flatten them.")


def _remedy(error: json.JSONDecodeError) -> str:
    rest = error.doc[error.pos :]
    if rest.startswith(("//", "/*", "#")):
        return 'JSON has no comments. Remove it, or give the rule a "comment" key.'
    if "escape" in error.msg:
        return "In JSON, a backslash is written twice."
    return "JSON needs double quotes, and a comma between items but not after the last."


def _item_lines(path: str, text: str, count: int) -> dict[Location, int]:
    """Walk the list's items. On the way, refuse a repeated key, of which JSON keeps the last."""
    lines: dict[Location, int] = {}
    start, end, line = 0, text.index("[") + 1, 1

    def refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
        for key in _Entry.model_fields:
            if sum(name == key for name, _ in pairs) > 1:
                refuse(path, line, f"{key!r} is set twice in this rule", "Keep one.")

    decoder = json.JSONDecoder(object_pairs_hook=refuse_repeats, parse_int=float)
    for index in range(count):
        gap = _BETWEEN_ITEMS.match(text, end)
        assert gap
        line += text.count("\n", start, gap.end())
        lines[index,] = line
        start = gap.end()
        _, end = decoder.raw_decode(text, start)
    return lines
