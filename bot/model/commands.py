"""What people ask of the bot."""

from dataclasses import dataclass

from bot.model.jobs import Job, Origin


@dataclass(frozen=True, slots=True, kw_only=True)
class Overrule:
    """A writer's `@bot flaky` or `@bot real`, which holds for one commit."""

    job: str
    """The job's full name."""
    flaky: bool
    by: str
    reason: str
    url: str
    job_id: int
    signatures: tuple[str, ...]
    """The execution that the writer saw, and its failures."""

    def covers(self, job: Job) -> bool:
        """A re-run may get past the flake and fail in earnest. The queue tests another commit."""
        if job.full_name != self.job or job.origin is Origin.QUEUE:
            return False
        signatures = {failure.signature for failure in job.failures}
        seen = job.id == self.job_id or (bool(signatures) and signatures <= set(self.signatures))
        return seen or not self.flaky
