"""A limit on the CPU that one piece of work spends on flaky rules that others wrote.

RE2 bounds the time of a single try, so it is enough to look at the budget between tries.
"""

import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")

BASE_SECONDS = 1.0
SECONDS_PER_TRY = 0.0001
"""An ordinary rule needs a tenth of this, so that no number of them spends the budget."""

_in_force: ContextVar["MatchBudget"] = ContextVar("match budget")


class MatchBudget:
    def __init__(self) -> None:
        self._left = BASE_SECONDS
        self.is_spent = False

    def run(self, work: Callable[[], T]) -> T:
        token = _in_force.set(self)
        try:
            return work()
        finally:
            _in_force.reset(token)

    def charge(self, seconds: float) -> None:
        self._left += SECONDS_PER_TRY - seconds
        if self._left < 0:
            self.is_spent = True


def within_budget(fits: Callable[[], bool]) -> bool:
    """False once the budget is spent: a rule that is not tried excuses nothing."""
    if not (budget := _in_force.get(None)):
        return fits()
    if budget.is_spent:
        return False
    began = time.thread_time()
    found = fits()
    budget.charge(time.thread_time() - began)
    return found
