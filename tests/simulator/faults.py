"""Trouble that a test asks for.

A pattern is a regex searched in "METHOD /path?query", or a function of the Call. Downloads are
"GET /blobs/log/<job id>" and "GET /blobs/artifact/<id>". Each fault strikes `times` times (None
is for ever), and with `repo=` only calls about that repository.
"""

import random
import re
from dataclasses import dataclass


@dataclass
class Fault:
    kind: str
    pattern: object
    value: object = None
    times: int | None = 1
    repo: object = None
    struck: int = 0

    def strikes(self, call):
        if self.struck == self.times or self.repo not in (None, call.repo):
            return False
        pattern = self.pattern
        if not (pattern(call) if callable(pattern) else re.search(pattern, str(call))):
            return False
        self.struck += 1
        return True


def listing_kind(body):
    if isinstance(body, dict) and "total_count" in body:
        return "counted"
    return "bare" if isinstance(body, list) else None


@dataclass(frozen=True)
class Loss:
    """What a successful answer lacks."""

    part: str
    count_too: bool

    def spoil(self, answer):
        if answer.status not in (200, 206):
            return
        if not (kind := listing_kind(answer.body)):
            answer.body = b""
        elif kind == "bare":
            answer.body = self._rest(answer.body)
        else:
            key, items = next((k, v) for k, v in answer.body.items() if isinstance(v, list))
            rest, total = self._rest(items), answer.body["total_count"]
            if self.count_too:
                total = 0 if self.part == "all" else total - len(items) + len(rest)
            answer.body = answer.body | {key: rest, "total_count": total}
        if self.part == "all":
            answer.headers.pop("Link", None)

    def _rest(self, items):
        kept = len(items) // 2
        return {"all": [], "end": items[:kept], "start": items[len(items) - kept :]}[self.part]


class Faults:
    def __init__(self):
        self.clear()

    def clear(self):
        self._faults = []
        self._rate = self.struck_by_chaos = 0

    def fail(self, pattern, status=502, message="Server Error", **when):
        return self._add("fail", pattern, (status, message), when)

    def limit(self, pattern, status=403, retry_after=1, **when):
        """A secondary rate limit. For the primary one, see `installation.rate.exhaust`."""
        return self._add("limit", pattern, (status, retry_after), when)

    def cut(self, pattern, **when):
        """The connection breaks halfway through the body."""
        return self._add("cut", pattern, None, when)

    def lose_answer(self, pattern, status=None, **when):
        """The request takes effect; then the connection breaks, or a proxy answers `status`."""
        return self._add("lose", pattern, status, when)

    def empty(self, pattern=r"GET .*/issues(\?|$)", **when):
        """A listing wrongly comes back empty."""
        return self._add("empty", pattern, None, when)

    def omit(self, pattern, part="all", *, count_too=False, **when):
        """A page lacks "all" its items, or the half at its "start" or "end".

        `total_count` stays true unless `count_too`. An answer that is no listing has no body.
        """
        return self._add("omit", pattern, Loss(part, count_too), when)

    def delay(self, pattern, seconds, **when):
        """The answer is made at once and sent late, so it may be out of date."""
        return self._add("delay", pattern, seconds, when)

    def before(self, pattern, action, **when):
        """Call `action()`, in another thread, before the request takes effect."""
        return self._add("before", pattern, action, when)

    def after(self, pattern, action, **when):
        """Call `action()` once the request has taken effect, before it is answered."""
        return self._add("after", pattern, action, when)

    def chaos(self, rate, seed=0, retry_after=1):
        """That share of all calls fails, is limited, is cut, or loses its answer."""
        self._rate, self._random = rate, random.Random(seed)
        self._kinds = [
            ("fail", (500, "Server Error")),
            ("fail", (502, "Bad Gateway")),
            ("fail", (503, "Service Unavailable")),
            ("limit", (403, retry_after)),
            ("limit", (429, retry_after)),
            ("cut", None),
            ("lose", None),
        ]

    def striking(self, call):
        """The value of each kind of fault that strikes this call."""
        struck = {}
        for fault in list(self._faults):
            if fault.kind not in struck and fault.strikes(call):
                struck[fault.kind] = fault.value
        if self._rate and self._random.random() < self._rate:
            kind, value = self._random.choice(self._kinds)
            if kind == "limit" and call.path.startswith("/v2/"):
                value = (429, value[1])  # Buildkite's limit is never a 403.
            # The blob host has no rate limit.
            if kind != "limit" or not call.path.startswith("/blobs/"):
                struck.setdefault(kind, value)
                self.struck_by_chaos += 1
        return struck

    def _add(self, kind, pattern, value, when):
        fault = Fault(kind, pattern, value, **when)
        self._faults.append(fault)
        return fault
