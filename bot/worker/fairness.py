"""Chooses which of the due tasks start now."""

from collections import Counter
from collections.abc import Sequence

from bot.model.queue import Priority, Task
from bot.store.queue import Entry

SLOTS = 16
"""Tasks that one worker runs at a time."""
INSTALLATION_SHARE = 3 / 4
BACKGROUND_SHARE = 1 / 2
INSTALLATION_BACKGROUND_SHARE = 1 / 4


def subject_key(task: Task) -> str:
    """Tasks with the same key never run at the same time."""
    return f"{task.name}/{task.repo_id}/{task.subject}"


def is_background(task: Task) -> bool:
    return task.priority >= Priority.HISTORY


def choose(due: Sequence[Entry], running: Sequence[Task], slots: int) -> list[Entry]:
    """The installation with the fewest tasks running goes first, with its most urgent.

    Neither one installation nor background work may fill every slot, so that another's comment
    does not have to wait for one.
    """
    chosen: list[Entry] = []
    active = list(running)
    while len(active) < slots:
        keys = {subject_key(task) for task in active}
        load = Counter(task.installation_id for task in active)
        background = Counter(task.installation_id for task in active if is_background(task))
        allowed = [
            (load[task.installation_id], task.priority, entry.due_at, index)
            for index, entry in enumerate(due)
            if subject_key(task := entry.task) not in keys
            and (
                task.priority is Priority.COMMAND
                or load[task.installation_id] < slots * INSTALLATION_SHARE
            )
            and (
                not is_background(task)
                or (
                    background.total() < slots * BACKGROUND_SHARE
                    and background[task.installation_id] < slots * INSTALLATION_BACKGROUND_SHARE
                )
            )
        ]
        if not allowed:
            break
        chosen.append(due[min(allowed)[-1]])
        active.append(chosen[-1].task)
    return chosen
