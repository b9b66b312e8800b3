"""What people ask of the bot."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, kw_only=True)
class Overrule:
    """A writer's `@bot flaky` or `@bot real`, which holds for one commit."""

    job: str
    """The job's full name."""
    flaky: bool
    by: str
    reason: str
    url: str
