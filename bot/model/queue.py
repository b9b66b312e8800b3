"""Work to be done later. Tasks are stored, so their names and arguments are a stored format."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Protocol


class Priority(IntEnum):
    """The lowest number runs first."""

    COMMAND = 1
    COMMENT = 2
    HISTORY = 3
    BACKFILL = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class Task:
    """Names what to look at again. Running a task twice does no harm."""

    name: str
    installation_id: int = 0
    repo_id: int = 0
    subject: str = ""
    """Tasks with the same name, repository and subject never run at the same time."""
    args: Mapping[str, str | int] = field(default_factory=dict)
    priority: Priority = Priority.COMMENT


class Queue(Protocol):
    async def enqueue(self, task: Task, *, delay: float = 0) -> None:
        """Store the task durably. It starts at least once, no sooner than `delay` seconds on.

        Equal tasks that have not started may be merged, but never into a later start.
        """
