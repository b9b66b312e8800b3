"""One failure as the log tells it, before it is redacted and signed."""

from dataclasses import dataclass, field

from bot.diagnose.sightings import Sighting


@dataclass(slots=True, eq=False)
class Finding:
    sightings: list[Sighting]
    """The best first. Only a test has several."""
    generic: bool = False
    ended_step: bool = True
    signed_with: list[str] = field(default_factory=list)
    """For a guess, the other lines that its signature covers."""
    weak: bool = False
    """A guess with little to go on."""
    stopped: bool = False
    """It is the runner's word that it stopped the step."""

    @property
    def lead(self) -> Sighting:
        return self.sightings[0]

    @property
    def first_line(self) -> int:
        return min(sighting.line for sighting in self.sightings)

    @property
    def last_line(self) -> int:
        return max(max((s.last_line, *s.context_lines)) for s in self.sightings)

    def group(self, name: str) -> str:
        return next((s.groups[name] for s in self.sightings if name in s.groups), "")
