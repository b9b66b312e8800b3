"""Takes secrets out of text before it is stored or shown.

GitHub masks only the secrets that a workflow declares, so a log can hold tokens that a step
minted or derived. Some secrets are known by their shape, and the rest by the name beside them.
Everything else must survive: a test id or a message that loses a word loses its meaning.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import re2

MASK = "***"

_PEM = r"[A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----"
_JWT = r"eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)*"
_CURL_USER = r"\bcurl\b[^\n]{0,200}? (?:-u ?|--user[ =])"
# In a quoted string or a URL, the character before a word may be spelt out.
_WORD_START = r"(?:\b|\\[nrt]|%[0-9A-F]{2})"

# In each of these tables a pattern has one group, which is the secret.
_SHAPES = (
    r"(v1\.[0-9a-f]{40})\b",  # GitHub's older installation tokens
    r"(gl(?:pat|dt|rt|ptt|cbt|oas)-[\w.-]{20,})",
    r"((?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16})\b",
    r"(AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,})",
    r"([\w.~-]{3}\dQ~[\w.~-]{31,})",  # Microsoft Entra client secrets
    r"(npm_[A-Za-z0-9]{36,}|pypi-Ag[\w-]{30,}|rubygems_[0-9a-f]{48}|oy2[a-z0-9]{43}\b)",
    r"(dckr_(?:pat|oat)_[\w-]{20,}|AKCp[A-Za-z0-9]{60,}|cmVmdGtu[A-Za-z0-9]{40,})",
    r"((?:hf_[A-Za-z0-9]{34,}|do[por]_v1_[0-9a-f]{64}|dapi[0-9a-f]{32}|sq[apu]_[0-9a-f]{40}))",
    r"(hv[sbr]\.[\w-]{24,}|\w{14}\.atlasv1\.[\w=-]{40,}|pul-[0-9a-f]{40}|sntry[su]_[\w+/=]{40,})",
    r"(xox[abeprs]-[\w-]{10,}|xapp-\d-[\w-]{10,}|SG\.[\w-]{22}\.[\w-]{43})",
    r"([sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9+/=]{24,})",
    r"(sk-(?:ant|proj|svcacct|admin)-[\w-]{20,}|sk-[A-Za-z0-9]{32,})",
    r"((?:gsk_|xai-|lin_api_|shp(?:at|ca|ss)_)[A-Za-z0-9]{32,}|ATATT3[\w=-]{40,})",
    r"(AGE-SECRET-KEY-1[A-Z0-9]{50,})",
    r"(eC1hY2Nlc3MtdG9rZW46[A-Za-z0-9+/=]{20,})",  # "x-access-token:" in base64
)
_CERTAIN = (
    rf"-----BEGIN {_PEM}((?s:.*?))(?:-----END {_PEM}|$)",
    # An excerpt can start inside a key.
    rf"(?m:^[ \t]*)((?:[A-Za-z0-9+/=]+\r?\n[ \t]*)+)-----END {_PEM}",
    rf"(ghs_\d+_{_JWT}|gh[pousr]_[A-Za-z0-9]{{20,}}|github_pat_\w{{22,}}|{_JWT})",
    *(_WORD_START + shape for shape in _SHAPES),
    r"/bot(\d{6,}:AA[\w-]{30,})",  # Telegram
    r"/t/([a-z]{2}-[\w-]{30,})/",  # conda channels
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)|discord(?:app)?\.com/api/webhooks)"
    r"/([\w/-]{20,})",
    # A name or a password may hold an @, so the password runs to the last one before the host.
    r":(?://|\\/\\/)[^\s/:\"'<>]*:([^\s/\"<>]+)@",
    # It may hold a slash too, if what comes before that is no port.
    r"://[^\s/:@\"'<>]+:(\d*[A-Za-z+][\w+=-]*/[\w+/=-]*)@",
    r"https?://([\w-]{20,}(?::[^\s/\"<>]*)?)@",
    r"(?i:%3A%2F%2F[\w.-]*%3A)([^\s&\"'<>]+?)%40",
    r"\b[\w-]+:([^\s:@]+)@(?:tcp|unix)\(",  # Go's database addresses
    r"(?i:(?:[?&]|&amp;|\\u0026)(?:sig|signature|jwt|sas|auth|hmac|key-pair-id|awsaccesskeyid"
    r"|x-(?:amz|goog)-(?:signature|credential|security-token)|(?:\w+[_-])?token|api[_-]?key))"
    r"=([^\s&\"'<>\\)\]]+)",
    r"(?i:authorization)\\?[\"']?[ \t]*(?:=>|[:=,])[ \t]*\[?\\?[\"']?"
    r"(?i:bearer|basic|token|negotiate|ntlm|apikey)(?:[ \t]+|%20)([\w.~+/=:-]+)",
    r"(?i:<(?:password|passphrase|token|secret|apikey)>)([^<\n$]+)</",
    rf"{_CURL_USER}[\"'][^\s:]*:([^\n\"']+)",
    rf"{_CURL_USER}[^\s:]*:([^\s\"']+)",
    r"\b(?:(?:docker|podman|registry|az) login\b[^\n]{0,120}? -p|sshpass -p) ?[\"']?([^\s\"']+)",
    r"\b(?:twine upload\b[^\n]*? -p|nuget push\b[^\n]*? -k|codecov\b[^\n]*? -t"
    r"|mongo(?:sh|dump|restore)? [^\n]*?-u [^\n]*? -p"
    r"|redis-cli\b[^\n]*? -a|openssl \w[^\n]*? -[kK]) [\"']?([^\s\"']+)",
    r"(?: -pass(?:in|out)? pass:|::add-mask::)([^\s\"']+)",
    r"\bmysql(?:dump|admin)? (?:[^\n]{0,120}? )?-p[\"']?([^\s\"']+)",
    r"\bmachine \S+\s+login \S+\s+password[ \t]+(\S+)",
    r"(?i:\b(?:set-)?cookie): [\w.-]+=([^\n]+)",
    r"(?i:\b(?:set-)?cookie)[\"'] ?[:,] ?b?[\"'][\w.-]+=([^\n\"']+)",
)

# These also fit ordinary words and paths, so the secret has to look random.
_IF_RANDOM = (
    r"(?i:\bbearer|\bbasic)[ \t]+([\w.~+/=-]{16,})",
    r"(?i:authorization)[\"']?[ \t]*[:=][ \t]*[\"']?([\w.~+/=:-]{16,})",
    r"[?&](?:key|code)=([\w.~%+/=-]{16,})",
    r"(?:[A-Z\d]_(?:KEY|PW)|(?:SECRET|TOKEN|PASSWORD)_[A-Z\d_]+|key-data"
    r"|(?:SECRET|TOKEN|PASSWORD|KEY)[\"']?,?\s+[\"']?value)[\"']? ?[:=] ?[\"']?([\w.~+/=-]{16,})",
    r"(?i:api[ _]?key|access_key|token|password|secret)(?: provided:| is)? ([A-Za-z\d+/=-]{24,})",
    r"(?i:api[_-]?key|token|password|secret)(?:[\"'](?:, ?b?| value=)[\"']|%3D)([\w.~+/=-]{16,})",
    r"PASSW(?:OR)?D_[A-Z\d_]+=[\"']?([^\s\"'/$]{6,})",
    r"(?i:auth)=?\([\"'][^\s\"']*[\"'], ?[\"']([\w.~+/=-]{16,})",
)
_KEY_LINE = (r"(?m:(?:^|[ \t])([A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?)\r?$)",)

_PASSWORD = r"pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|;pwd|storepass|keypass"
_OTHER_SECRET = (
    r"secret|token|credentials?|_auth|\"auth|_pat"
    r"|(?:api|auth|access|secret|private|account|signing|encryption|license|master|deploy)"
    r"[_-]?key(?:[_-]base)?"
)
_NAMED = (
    rf"(?P<flag>(?:^|\s)--?[\w-]*?)?(?i:(?P<password>{_PASSWORD})|{_OTHER_SECRET})"
    r"(?P<link>\\?[\"']?\]?[ \t]*(?:=>|:=|[:=])[ \t]*|[ \t]+)"
)
_VALUE = re.compile(
    r"""b?(?P<quote>\\?["'])(?P<quoted>[^\n]{0,4096}?)(?<![^\\]\\)(?P=quote)"""
    r"""|(?:b?\\?["'])?(?P<bare>(?:[^\s"']|(?<=\w)["'](?=\w\w)){1,4096})"""
)
_NOT_A_VALUE = re.compile(
    r"[=:<({\[]|\*{3}|\$[({A-Z_]|%\w+%|\W*$|[A-Za-z_][\w.]*[(\[]|(?:self|this|os|process|secrets)\."
    r"|\w+(?:Error|Exception)\W*$"
    r"|(?i:none|null|nil|undefined|true|false|yes|no|str|string|required|missing|invalid|empty"
    r"|expired|incorrect|password|token|secret|read|write|is|not|must|and|or|to|for|option|flag"
    r"|argument|requires)\W*$"
)
_IN_TEST_ID = re.compile(r"(?:::|\b[Tt]est)\w*[\[/](?!\S*\?)\S*$")
_SYNTAX_ERROR = re.compile(r"(?i:unexpected|expected|unknown|unrecognized|illegal|near) $")
_RANDOM = re.compile(r"\d[A-Za-z]|[A-Za-z]\d")
_LOOK_BACK = 120


def redact(text: str) -> str:
    """Return the text with each secret replaced by `***`."""
    # RE2 reads UTF-8, which has no place for a lone surrogate.
    text = text.encode(errors="replace").decode()
    text = _mask_groups(_CERTAIN, text, lambda secret: True)
    text = _mask_groups(_IF_RANDOM, text, _is_random)
    text = _mask_groups(_KEY_LINE, text, _is_base64)
    return _mask_named(text)


@cache
def _compiled(*patterns: str) -> Any:
    return re2.compile("|".join(patterns))


def _mask_groups(patterns: tuple[str, ...], text: str, is_secret: Callable[[str], bool]) -> str:
    spans = _group_spans(_compiled(*patterns), text)
    return _masked(text, [(start, end) for start, end in spans if is_secret(text[start:end])])


def _group_spans(pattern: Any, text: str, offset: int = 0) -> Iterator[tuple[int, int]]:
    for match in pattern.finditer(text):
        start, end = match.span(match.lastindex)
        # What leads up to a secret, such as a command's other arguments, may hold another.
        lead = match.start() + 1
        if lead < start:
            yield from _group_spans(pattern, text[lead:start], offset + lead)
        yield offset + start, offset + end


def _mask_named(text: str) -> str:
    """Mask the values of assignments and flags whose name says that they are secret."""
    spans: list[tuple[int, int]] = []
    for name in _compiled(_NAMED).finditer(text):
        inside_last = spans and name.end() <= spans[-1][1]
        if not inside_last and (span := _secret_after(name, text)):
            spans.append(span)
    return _masked(text, spans)


def _secret_after(name: Any, text: str) -> tuple[int, int] | None:
    link = name.group("link")
    if link.isspace() and not name.group("flag"):
        return None
    found = _VALUE.match(text, name.end())
    if not found:
        return None
    start = found.start("quoted" if found["quote"] else "bare")
    value = found["quoted"] if found["quote"] else found["bare"].rstrip(",;)]}")
    span = start, start + len(value)
    if _NOT_A_VALUE.match(value) and not (found["quote"] and _is_random(value)):
        return None
    before = text[max(0, name.start() - _LOOK_BACK) : name.start()]
    if _SYNTAX_ERROR.search(before) or (not name.group("flag") and _IN_TEST_ID.search(before)):
        return span if len(value) >= 20 and _is_random(value) else None
    if found["quote"] or link == "=":
        return span
    # What is left can be prose, as in "failed to fetch token: connection refused".
    if name.group("password"):
        ends_line = text[found.end() : found.end() + 1] in "\r\n"
        return span if name.group("flag") or ends_line or not value.isalpha() else None
    return span if len(value) >= 24 or (len(value) >= 6 and _RANDOM.search(value)) else None


def _is_random(value: str) -> bool:
    return len(_RANDOM.findall(value)) >= 2 or value.endswith("=")


def _is_base64(value: str) -> bool:
    """A SHA-256 is as long as a line of a key, but it has letters of one case."""
    return value not in (value.lower(), value.upper()) and _is_random(value)


def _masked(text: str, spans: list[tuple[int, int]]) -> str:
    kept, position = [], 0
    for start, end in spans:
        kept.append(text[position:start])
        position = end
    return MASK.join([*kept, text[position:]])
