"""Secrets among a command's arguments, as a shell shows them or as a program lists them."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import islice, takewhile
from typing import Any

from bot.diagnose.redact.forms import Form, Span

_LOGS_IN = "docker|podman|buildah|skopeo|nerdctl|registry|auth|oras|az|oc|cf|fly"
_LOGIN = rf"(?:{_LOGS_IN})[\"', ][^|;&]{{0,60}}?\blogin"
# A short option means something else to each tool. In `_JOINED`, the secret follows with no space.
_OPTIONS = {
    f"{_LOGIN}|sshpass|twine|cqlsh|cypher-shell|influx": "-p",
    "mongo(?:sh|dump|restore|import|export)?": "-p",
    "sqlcmd|osql|bcp|isql|tsql|ipmitool|mosquitto_[ps]ub|zip|unzip": "-P",
    "redis-cli|valkey-cli": "-a --pass AUTH",
    "ldap(?:search|add|modify|delete|whoami|passwd)": "-w",
    "nuget": "-k -ApiKey",
    "codecov|snyk|anaconda": "-t",
    "openssl": "-k -K",
    "(?:create|unlock)-keychain": "-p",
    "security": "-P -k",
    "signtool": "/p",
    "secret": "-b --body",
    "ssh-keygen": "-N -P",
}
_JOINED = {f"mysql[a-z]*|mariadb(?:-[a-z]+)?|7za?|unrar|sshpass|{_LOGIN}": "-p", "sqlcmd|bcp": "-P"}
_WITH_NAME = {
    "curl": "-u -U --user --proxy-user",
    "https?|xh": "-a --auth",
    "skopeo|podman|buildah": "--creds --src-creds --dest-creds",
}
"""The value is `name:password`."""
_BY_PLACE = {
    "(?:vault|cargo) login|ngrok (?:config add-)?authtoken|set-initial-password": 0,
    "htpasswd|mosquitto_passwd|net user|http-basic[.][A-Za-z0-9_.-]+": 1,
    "rabbitmqctl[^|;&]{1,60}?(?:add_user|change_password|authenticate_user)": 1,
    "mc (?:alias set|config host add)": 3,
}
"""No option names these secrets. At least so many arguments, without options, come first."""
_PLACES_SEARCHED = 4
_ARGUMENT_LIMIT, _LENGTH_LIMIT = 60, 4000

_ARGUMENT = re.compile(
    rb"""(?:\\?["'](?=[,\s]))?+ (?:,[ ]*+\n|[ ]\\\n|[ \t,])++
    (?: b?(?P<quote>\\?["']) (?P<quoted>[^\n]{0,300}?) (?P=quote) (?=[\s,\])};.]|$)
      | (?![|;&]) (?P<bare>\S*[^\s,]) )""",
    re.VERBOSE,
)
_BETWEEN_WORDS = r"[\\\"', ]{1,7}"
_QUOTES = b"\\\"'"
_NO_SECRET = re.compile(rb"-|\$[({]|\$[A-Z_][A-Z\d_]*$|<\w+>")
_ENDS_COMMAND = re.compile(rb"\d?[<>]|#")
_MAY_BE_PASSWORD = re.compile(
    rb"(?!\w+://)(?=.{6}).*(?:[A-Za-z]\W?\d|\d[A-Za-z]|[a-z][A-Z]|[!@%^+=])"
)
_PORT_OR_PATH = re.compile(rb"[\d.:]+(?:/\w+)?$|[.~]?/")


def _secrets(text: bytes, command: Any) -> Iterator[Span]:
    spaced, joined, with_name = _options_of(tool := command[b"tool"])
    option = b""
    for start, word in islice(_arguments(text, command.end()), _ARGUMENT_LIMIT):
        # curl's short options can be run together, as in `-sSu`.
        last = b"-u" if option.endswith(b"u") and option[:1] == b"-" != option[1:2] else option
        if option in spaced and not _NO_SECRET.match(word):
            yield start, start + len(word)
        elif word.startswith(joined) and word not in (b"-password", b"-port"):
            yield _unquoted(start + 2, word[2:])
        elif (last in with_name or word.startswith(with_name)) and b":" in word:
            name, _, password = word.partition(b":")
            if not password.startswith(b"//"):
                yield _unquoted(start + len(name) + 1, password)
        elif word.lstrip(_QUOTES) == tool:  # The next match reads on from here.
            return
        option = word


def _secrets_of_any_tool(text: bytes, user: Any) -> Iterator[Span]:
    """Right after a user's name, `-p` is a password, a port or a path."""
    words = [*islice(_arguments(text, user.end()), 3)]
    if len(words) == 3 and words[1][1] in (b"-p", b"-P") and not words[0][1].startswith(b"-"):
        start, word = words[2]
        if not _NO_SECRET.match(word) and not _PORT_OR_PATH.match(word):
            yield start, start + len(word)


def _secret_by_place(first: int, text: bytes, command: Any) -> Iterator[Span]:
    """An option's value can shift it, and the command may be prose. So its look must fit too."""
    words = islice(_arguments(text, command.end()), _ARGUMENT_LIMIT)
    own = takewhile(lambda it: not _ENDS_COMMAND.match(it[1]), words)
    plain = [(start, word) for start, word in own if not word.startswith(b"-")]
    for start, word in plain[first : first + _PLACES_SEARCHED]:
        if _MAY_BE_PASSWORD.match(word) and not _NO_SECRET.match(word):
            yield start, start + len(word.rstrip(b";"))


@lru_cache(maxsize=128)
def _options_of(tool: bytes) -> list[tuple[bytes, ...]]:
    def listed(table: dict[str, str]) -> tuple[bytes, ...]:
        rows = (options for tools, options in table.items() if re.fullmatch(tools.encode(), tool))
        return tuple(" ".join(rows).encode().split())

    return [*map(listed, (_OPTIONS, _JOINED, _WITH_NAME))]


def _arguments(text: bytes, position: int) -> Iterator[tuple[int, bytes]]:
    stop = position + _LENGTH_LIMIT
    while found := _ARGUMENT.match(text, position, stop):
        part, position = "quoted" if found["quote"] else "bare", found.end()
        # The quote or bracket that ends a whole command is no part of its last word.
        yield found.start(part), found[part] if found["quote"] else found[part].rstrip(b"\"']")


def _unquoted(start: int, word: bytes) -> Span:
    return start + len(word) - len(word.lstrip(_QUOTES)), start + len(word.rstrip(_QUOTES))


_TOOLS = "|".join([*_OPTIONS, *_JOINED, *_WITH_NAME])
FORMS = (
    Form(
        rf"\b(?P<tool>{_TOOLS})(?:\.exe)?\b",
        _secrets,
        hint=rf"(?:{_TOOLS.replace(_LOGIN, 'login')})(?:\.exe)?\\?[\"']?[, ]",
    ),
    Form(r"[\s\"'](?:-[uU]|--user|--username)\b", _secrets_of_any_tool, hint=r"-[pP]\\?[\"', ]"),
    *(
        Form(rf"\b(?:{words.replace(' ', _BETWEEN_WORDS)})\b", partial(_secret_by_place, index))
        for words, index in _BY_PLACE.items()
    ),
)
