"""Reading YAML into plain values, with the line of each.

Scalars stay text, for the schema to interpret: `on`, `404` and `1.10` are what was typed.
The tree is built from libyaml's events, so a file is refused at the first one past a limit.
"""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

import yaml

from bot.model.rule_files import RuleFile, RuleProblem

SIZE_LIMIT = 256 * 1024
DEPTH_LIMIT = 12
EXPANDED_LIMIT = 2 * SIZE_LIMIT
"""Characters, once aliases are replaced by what they stand for."""
_CHARACTERS_PER_VALUE = 20

_NULLS = frozenset({"", "~", "null", "Null", "NULL"})
QUOTE_IT = "Put patterns and log lines in quotes (in YAML, single quotes)."

Location = tuple[str | int, ...]
_MAY_REPEAT = ("flaky",)
"""A suggested rule comes with this heading, and people paste it at the end of their file."""


class RulesError(Exception):
    def __init__(self, *problems: RuleProblem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(f"{p.path}:{p.line}: {p.message}. {p.remedy}" for p in self.problems)


def refuse(path: str, line: int, message: str, remedy: str) -> NoReturn:
    raise RulesError(RuleProblem(path=path, line=line, message=message, remedy=remedy))


@dataclass(frozen=True, slots=True)
class Document:
    path: str
    value: Any
    lines: dict[Location, int]

    def line(self, location: Sequence[str | int]) -> int:
        """Of the value there, or else of the nearest one around it."""
        known = (tuple(location[:length]) for length in range(len(location), 0, -1))
        return next((self.lines[place] for place in known if place in self.lines), 1)


def text_of(file: RuleFile) -> str:
    if len(file.content) > SIZE_LIMIT:
        refuse(file.path, 1, f"the file is over {SIZE_LIMIT // 1024} KB", "Remove unused rules.")
    try:
        # JSON and YAML mark UTF-8, -16 and -32 in the same way.
        text = file.content.decode(json.detect_encoding(file.content))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        refuse(file.path, line, "the file is not valid UTF-8", "Save it as UTF-8.")
    if text.lstrip().startswith("```"):
        refuse(file.path, 1, "the file is wrapped in a Markdown fence", "Remove the ``` lines.")
    return unicodedata.normalize("NFC", text)


def read_yaml(file: RuleFile) -> Document:
    text = text_of(file)
    try:
        return _Builder(file.path, yaml.parse(text, yaml.CBaseLoader)).document()
    except yaml.reader.ReaderError as error:
        line = text.encode().count(b"\n", 0, error.position) + 1
        refuse(file.path, line, "the line holds a control character", "Remove it.")
    except yaml.MarkedYAMLError as error:
        refuse(file.path, *_syntax_error(error, text))


def _syntax_error(error: yaml.MarkedYAMLError, text: str) -> tuple[int, str, str]:
    # An unclosed quote or bracket is noticed long after it was opened.
    unclosed = any(word in (error.context or "") for word in ("quoted", "flow", "simple key"))
    mark = error.context_mark if unclosed else error.problem_mark
    lines = text.splitlines()
    index = min(mark.line if mark else 0, len(lines) - 1)
    if "\t" in lines[index][: (mark.column if mark else 0) + 1]:
        return index + 1, "YAML cannot be indented with tabs", "Use spaces."
    for suspect in range(max(index - 1, 0), index + 1):
        if "\N{NO-BREAK SPACE}" in lines[suspect]:
            return suspect + 1, "the line holds a no-break space", "Type a plain one."
    message = " ".join(filter(None, ("invalid YAML:", error.problem, error.context)))
    if "escape" in message or "hexdecimal" in message:
        return index + 1, message, "Use single quotes, between which a backslash is plain."
    return index + 1, message, f"Check the indentation, quotes and brackets. {QUOTE_IT}"


class _Builder:
    def __init__(self, path: str, events: Iterator[Any]) -> None:
        self._path = path
        self._events = events
        self._lines: dict[Location, int] = {}
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._size = 0

    def document(self) -> Document:
        value = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                found = self._value(next(self._events), ())
                if found is not None and value is not None:
                    self._refuse(event, "a second YAML document starts here", "Remove the ---.")
                value = value if found is None else found
        return Document(self._path, {} if value is None else value, self._lines)

    def _value(self, event: Any, at: Location) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            self._refuse(event, "a value that starts with ! is a YAML tag", QUOTE_IT)
        if len(at) > DEPTH_LIMIT:
            self._refuse(event, f"values are nested over {DEPTH_LIMIT} deep", "Flatten them.")
        before = self._size
        value: Any
        self._grow(event, _CHARACTERS_PER_VALUE + len(getattr(event, "value", "")))
        if isinstance(event, yaml.ScalarEvent):
            value = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._sequence(at)
        else:
            value = self._mapping(at)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._size - before)
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            self._refuse(event, "a value that starts with * must name an earlier &anchor", QUOTE_IT)
        value, size = self._anchors[event.anchor]
        self._grow(event, size)
        return value

    def _sequence(self, at: Location, earlier: Sequence[Any] = ()) -> list[Any]:
        items = list(earlier)
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            self._lines[*at, len(items)] = event.start_mark.line + 1
            if (item := self._value(event, (*at, len(items)))) is not None:
                items.append(item)
        return items

    def _mapping(self, at: Location) -> dict[str, Any]:
        entries: dict[str, Any] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            key = self._value(event, (*at, ""))
            if not isinstance(key, str):
                self._refuse(event, "a key must be text", QUOTE_IT)
            if key in entries and (*at, key) == _MAY_REPEAT:
                entries[key] = self._continued(event, entries[key] or [])
                continue
            if key in entries:
                first = self._lines[*at, key]
                self._refuse(event, f"{key[:60]!r} is already set on line {first}", "Keep one.")
            self._lines[*at, key] = event.start_mark.line + 1
            entries[key] = self._value(next(self._events), (*at, key))
            if key == "<<":
                entries[key] = self._merged(event, entries[key])
        # A key with no value, as when its items are commented out, keeps its default.
        merged = entries.pop("<<", {}) | entries
        return {key: value for key, value in merged.items() if value is not None}

    def _continued(self, key: Any, earlier: Any) -> list[Any]:
        starts_a_list = isinstance(next(self._events), yaml.SequenceStartEvent)
        if not (starts_a_list and isinstance(earlier, list)):
            first = self._lines[_MAY_REPEAT]
            self._refuse(key, f"{key.value!r} is already set on line {first}", "Keep one.")
        return self._sequence(_MAY_REPEAT, earlier)

    def _merged(self, event: Any, sources: Any) -> dict[str, Any]:
        sources = sources if isinstance(sources, list) else [sources]
        if not all(isinstance(source, dict) for source in sources):
            self._refuse(event, "<< can only merge mappings", "Give it the *alias of one.")
        return {key: value for source in reversed(sources) for key, value in source.items()}

    def _grow(self, event: Any, size: int) -> None:
        self._size += size
        if self._size > EXPANDED_LIMIT:
            self._refuse(
                event,
                "the file holds too many values, counting what its aliases expand to",
                "Remove some, or stop nesting aliases.",
            )

    def _refuse(self, event: Any, message: str, remedy: str) -> NoReturn:
        refuse(self._path, event.start_mark.line + 1, message, remedy)
