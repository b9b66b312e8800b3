"""What makes two failures the same one, on another day and another machine.

Only what can be told by its shape or by the word beside it is masked. A bare number stays, as it
may be an error code or an asserted value, and masking must never make two errors equal.
"""

import hashlib
import re
from functools import lru_cache

_SEPARATOR = r"(?:\\{1,2}|/)"
_NAME = r"[^\s\\/:'\"]{1,100}"
_WORKSPACE = re.compile(
    rf"(?:file://)?(?<![\w.])(?:[A-Za-z]:)?{_SEPARATOR}(?:"
    rf"(?:{_NAME}{_SEPARATOR}){{0,6}}?(?:_work|work|__w|a){_SEPARATOR}({_NAME}){_SEPARATOR}\1"
    rf"|github/workspace|(?:home|Users)/travis/build/{_NAME}/{_NAME}"
    rf"|home/circleci/project"
    rf")(?:{_SEPARATOR}|(?![^\s:'\",;)\]`]))"
)
_TEMPORARY = re.compile(
    rf"(?<![\w.])(?:(?:/private)?(?:/var)?/tmp|(?:/private)?/var/folders|/dev/shm"
    rf"|(?:[A-Za-z]:)?(?:{_SEPARATOR}{_NAME}){{1,6}}?{_SEPARATOR}(?:_temp|Temp))"
    rf"(?P<inside>(?:{_SEPARATOR}[^\s\\/:'\",;)\]`]{{1,200}})+)"
)
_TEMPORARY_HINTS = ("tmp", "emp", "/folders", "/shm")
_CHOSEN_NAME = re.compile(
    r"(?!\.?te?mp)[A-Za-z][a-z]*(?:[_-][a-z]+)*(?P<extension>(?:\.\w{1,5})+)?"
)
_EQUALITY = re.compile(r"(?i)[=!]=|\b(?:expected|received|actual|got|want|equal|left|right)\b")
_TOLERANCE = re.compile(r"(?i)toler|close|approx|almost|±|less|greater|within|differen| [<>]=? ")
_MEASURED = re.compile(r"(?<![\w.])-?\d+\.\d{4,}(?:e[-+]?\d+)?(?![\w.]\w)|\b\d\.\d+e[-+]\d+\b")
_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)"
_UNIT = r"(?:[nuµμm]?s|m|h|secs?|mins?|(?:milli|micro|nano)?seconds?|minutes?|hours?)"
_REQUEST_ID = re.compile(r"((?:equest|EQUEST)[ _-]?[iI][dD]\W{1,4})[\w:=+/-]{8,}")
_RANDOM_FILE = re.compile(r"tmp(?<!\wtmp)[a-z0-9_]{8}\b")
_DIGIT = re.compile(r"\d")

# A pattern runs only on text that holds a digit and its hint, which are far cheaper to look for.
_MASKS = tuple(
    (hint, re.compile(pattern), replacement)
    for hint, pattern, replacement in (
        ("-", r"(?i)(?<![0-9a-f])[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", "<id>"),
        (
            ":",
            rf"(?<!\d)(?:\d{{4}}[-/]\d\d[-/]\d\d[T _]|(?:\w{{3}},? )?(?:\d\d? {_MONTH} \d{{4}}"
            rf"|{_MONTH} +\d\d?) |(?<![\w:.]))\d\d?:\d\d:\d\d(?:[.,]\d+)?"
            r"(?:Z|[+-]\d\d:?\d\d|(?: [A-Z]{3,4})? 20\d\d\b)?",
            "<time>",
        ),
        ("(", r"\(\d{3,6}(?:,0x[0-9a-f]+)?\)(?= malloc)", "(<id>)"),
        # Windows' status codes are as long as a 32-bit address.
        ("0x", r"\b0x(?!(?:[cC]0|80)[0-9a-fA-F]{6}\b)[0-9a-fA-F]{7,16}\b", "<address>"),
        (
            ".",
            r"(?<![\w.-])(?<!==)(?<![Vv]ersion[ =])(?:\d{1,3}\.){3}\d{1,3}(?::\d{1,5})?(?!\.?\w)",
            "<host>",
        ),
        (
            ":",
            r"(?i)\[?(?<![\w:])(?=[0-9a-f:]{0,20}\d)(?:(?:[0-9a-f]{1,4}:){7}[0-9a-f]{1,4}"
            r"|(?:[0-9a-f]{4}(?::[0-9a-f]{1,4}){0,6})?::[0-9a-f]{1,4}(?::[0-9a-f]{1,4}){0,6})"
            r"(?!\w)\]?(?::\d{1,5})?",
            "<host>",
        ),
        ("]:", r"(?i)\[[0-9a-f]*:[0-9a-f]*:[0-9a-f:]*\]:\d{1,5}", "<host>"),
        (":", r"(localhost|://[\w.-]+|(?<!\S)):\d{2,5}\b", r"\1:<n>"),
        (":", r"(\.[A-Za-z]\w{0,9}):\[?\d+(?:[:,.-]\d+){0,3}\]?", r"\1:<n>"),
        ("(", r"(\.[A-Za-z]\w{0,9})\(\d+(?:,\d+){0,3}\)", r"\1:<n>"),
        (
            "",
            r"(?i)\b(lines?|col|column|port|p?id|tid|process|thread|goroutine|job|run|worker|seed"
            r"|attempt|(?:request|run|job|trace|build|session)_?id)([\s:=#(\"'-]{1,3})\d+\b",
            r"\1\2<n>",
        ),
        ("", r"(?<![A-Za-z0-9])(?=\d*[a-f])(?=[a-f]*\d)[0-9a-f]{7,}(?![A-Za-z0-9])", "<hash>"),
        ("", r"(?<=[/_#-])(?<![\s(=]-)\d{7,}(?!\d)|\b1[5-9]\d{8}(?:\d{3}){0,3}\b", "<n>"),
        (
            "",
            rf"(?<![\w.])(?:\d+(?:[.,]\d+)?\s?{_UNIT}\s?){{1,3}}(?<!\s)(?![\w/.-]\w|\w)",
            "<time>",
        ),
        ("", r"(?<![\w.])\d+(?:[.,]\d+)?\s?(?:%|(?:[kKMGT]i?B|bytes)(?:/s)?\b)", "<size>"),
        ("", r"\bgw\d+\b|\bfv-az[\d-]+|\brunnervm\w+|(?<=^==)\d+(?===)|^#\d+(?= )", "<n>"),
        (": ", r": +\d+ (?=Segmentation|Aborted|Killed|Bus error|Illegal|Terminated)", ": "),
    )
)


def sign(subject: str, error_type: str | None, message: str) -> str:
    """`subject` is a test's id, or a file."""
    parts = "\0".join((subject, error_type or "", mask(message)))
    return hashlib.sha256(parts.encode(errors="replace")).hexdigest()[:16]


def mask(text: str) -> str:
    return "\n".join(_mask_line(line) for line in text.split("\n"))


def without_workspace(text: str) -> str:
    """With paths relative to the repository."""
    return _WORKSPACE.sub("", text) if "/" in text or "\\" in text else text


def without_temporary(text: str) -> str:
    return _TEMPORARY.sub(_temporary, text) if any(h in text for h in _TEMPORARY_HINTS) else text


@lru_cache(maxsize=256)
def _mask_line(line: str) -> str:
    line = without_temporary(without_workspace(" ".join(line.split())))
    line = _REQUEST_ID.sub(r"\1<id>", _RANDOM_FILE.sub("<tmp>", line))
    if not _DIGIT.search(line):
        return line
    for hint, pattern, replacement in _MASKS:
        if hint in line:
            line = pattern.sub(replacement, line)
    if _MEASURED.search(line) and (_TOLERANCE.search(line) or not _EQUALITY.search(line)):
        line = _MEASURED.sub("<n>", line)
    return line


def _temporary(path: re.Match[str]) -> str:
    """Folders there have random names, but a file's own name may be what went wrong."""
    *folders, name = re.split(r"[\\/]+", path["inside"].rstrip("."))[1:]
    chosen = _CHOSEN_NAME.fullmatch(name)
    return f"<tmp>/{name}" if chosen and (folders or chosen["extension"]) else "<tmp>"
