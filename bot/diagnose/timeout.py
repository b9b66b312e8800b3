"""A job that ran out of time, which only GitHub's annotation reveals."""

from dataclasses import replace

from bot.diagnose.signature import sign
from bot.model.failure import Diagnosis, Failure

TIMEOUT_RULE = "job-timeout"


def with_timeout(diagnosis: Diagnosis, step: str | None) -> Diagnosis:
    """Lead with the timeout. The log ends anywhere, so only what a rule recognised stays."""
    step = step or diagnosis.step
    text = "Timed out" + (f" in step '{step}'" if step else "")
    if diagnosis.last_test:
        text += f"; the last test to start was {diagnosis.last_test}"
    timeout = Failure(
        line=0,
        text=text,
        signature=sign(f"{step} {diagnosis.last_test}", "Timeout", ""),
        excerpt=diagnosis.tail,
        error_type="Timeout",
        message=text,
        rule=TIMEOUT_RULE,
        # Two hangs are the same only if the same test hung.
        generic=diagnosis.last_test is None,
    )
    before = (
        replace(failure, ended_step=False)
        for failure in diagnosis.failures
        if failure.rule and not failure.generic
    )
    return replace(diagnosis, failures=(timeout, *before))
