"""The check run that stands beside the comment."""

from dataclasses import dataclass
from typing import Literal

RETRY_BUTTON = "retry"


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotation:
    path: str
    line: int
    level: Literal["notice", "warning", "failure"]
    title: str
    message: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Button:
    label: str
    description: str
    identifier: str


@dataclass(frozen=True, slots=True, kw_only=True)
class CheckRun:
    name: str
    completed: bool
    conclusion: str | None
    """None until it is completed."""
    title: str
    summary: str
    text: str = ""
    annotations: tuple[Annotation, ...] = ()
    """No more than one request may carry. GitHub adds them to those it already has."""
    buttons: tuple[Button, ...] = ()
