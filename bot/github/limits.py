"""Keeps one installation, or one token, within GitHub's primary and secondary rate limits."""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from datetime import datetime
from typing import NamedTuple

from gidgethub import sansio

from bot.github.errors import RateLimited
from bot.model.timing import Timing

CONCURRENT_CALLS = 16
READ_BURST, READS_A_MINUTE = 600, 290
"""Together just under the 900 reads of one endpoint that GitHub allows in any minute."""
BUSY_BURST, BUSY_A_MINUTE = 25, 63
"""In seconds of waiting for answers. Together just under the 90 that GitHub allows in a minute."""
SHORT_WAIT = 2.0
"""A limit that lifts within this many seconds is waited out: starting over costs more."""
LONGEST_BACKOFF = 16
"""In multiples of `Timing.rate_limit_wait`."""


class RateLimit(NamedTuple):
    remaining: int
    limit: int
    reset: datetime


class Limiter:
    """The limits hold for all processes together, so each of the `workers()` takes its share."""

    def __init__(self, timing: Timing, workers: Callable[[], int]) -> None:
        self.rate_limit: RateLimit | None = None
        self._slots = asyncio.Semaphore(CONCURRENT_CALLS)
        self._timing = timing
        self._workers = workers
        self._blocked_until = 0.0
        self._backoff = 1
        self._write_turn = asyncio.Lock()
        self._next_write = 0.0
        self._creations: deque[float] = deque()
        self._reads_paid_until: dict[str, float] = {}
        self._busy_paid_until = 0.0

    @property
    def blocked_for(self) -> float:
        return max(0.0, self._blocked_until - time.monotonic())

    async def admit(self) -> None:
        while wait := self.blocked_for:
            if wait > SHORT_WAIT:
                raise RateLimited(wait)
            await asyncio.sleep(wait)

    @asynccontextmanager
    async def in_flight(self) -> AsyncIterator[None]:
        """Limits how many calls are open at once, and the server time that they take."""
        gap = self._timing.creation_window / 60 / BUSY_A_MINUTE
        async with self._slots:
            if (wait := self._busy_paid_until - time.monotonic() - BUSY_BURST * gap) > 0:
                await asyncio.sleep(wait)
            began = time.monotonic()
            try:
                yield
            finally:
                now = time.monotonic()
                cost = (now - began) * gap * self._workers()
                self._busy_paid_until = max(now, self._busy_paid_until) + cost

    async def pace_read(self, endpoint: str) -> None:
        """A leaky bucket."""
        now, gap = time.monotonic(), self._timing.creation_window / 60 / READS_A_MINUTE
        paid_until = max(now, self._reads_paid_until.get(endpoint, now)) + gap * self._workers()
        self._reads_paid_until[endpoint] = paid_until
        if (wait := paid_until - now - READ_BURST * gap) > 0:
            await asyncio.sleep(wait)

    async def admit_write(self, *, creates: bool) -> None:
        async with self._write_turn:
            await asyncio.sleep(self._next_write - self._timing.write_burst - time.monotonic())
            await self.admit()
            now = time.monotonic()
            if creates:
                self._count_creation(now)
            spacing = self._timing.write_spacing * self._workers()
            self._next_write = max(now, self._next_write) + spacing

    @property
    def creations_spent(self) -> float:
        """The share of the hour's."""
        since = time.monotonic() - self._timing.creation_window
        while self._creations and self._creations[0] <= since:
            self._creations.popleft()
        return len(self._creations) * self._workers() / self._timing.creations_an_hour

    def _count_creation(self, now: float) -> None:
        if self.creations_spent >= 1:
            raise RateLimited(self._creations[0] + self._timing.creation_window - now)
        self._creations.append(now)

    def observe(self, status: int, headers: Mapping[str, str], body: bytes) -> bool:
        """Learn from an answer. True if it was a refusal because of a rate limit."""
        quota = sansio.RateLimit.from_http(headers)
        if quota is not None:
            self.rate_limit = RateLimit(quota.remaining, quota.limit, quota.reset_datetime)
        if status not in (403, 429):
            self._backoff = 1
            return False
        if (retry_after := headers.get("retry-after", "")).isdecimal():
            wait = float(retry_after)
        elif quota is not None and quota.remaining == 0:
            wait = max(1.0, quota.reset_datetime.timestamp() - time.time())
        elif status == 429 or b"rate limit" in body.lower():
            # Calls that were in flight together are refused together, and count as one refusal.
            wait = self.blocked_for
            if not wait:
                wait = self._timing.rate_limit_wait * self._backoff
                self._backoff = min(2 * self._backoff, LONGEST_BACKOFF)
        else:
            return False
        self._blocked_until = max(self._blocked_until, time.monotonic() + wait)
        return True
