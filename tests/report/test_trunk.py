"""Which jobs count as broken on trunk."""

from datetime import UTC, datetime, timedelta

import pytest

from bot.model.health import JobSpan
from bot.report.trunk import still_failing


def span(workflow, name, *, seen, passed=None, failed=None):
    """Times are in days ago."""
    now = datetime(2026, 3, 1, tzinfo=UTC)
    days = {"seen": seen, "passed": passed, "failed": failed}
    times = {key: None if ago is None else now - timedelta(ago) for key, ago in days.items()}
    return JobSpan(workflow=workflow, name=name, **times)


@pytest.mark.parametrize(
    ("job", "broken"),
    [
        pytest.param(span("CI", "x", seen=0, passed=1, failed=0), True, id="failed last"),
        pytest.param(span("CI", "x", seen=0, passed=0, failed=1), False, id="fixed"),
        pytest.param(span("CI", "x", seen=0, passed=0, failed=0), False, id="passed on a re-run"),
        pytest.param(span("CI", "x", seen=0, failed=3), True, id="skipped since it failed"),
        pytest.param(span("CI", "x", seen=3, failed=3), False, id="left its workflow"),
        pytest.param(span("Weekly", "x", seen=6, failed=6), True, id="seldom run"),
        pytest.param(span("Deleted", "x", seen=15, failed=15), False, id="workflow is gone"),
    ],
)
def test_a_job_is_broken_until_it_passes_or_is_no_longer_run(job, broken):
    assert still_failing([span("CI", "lint", seen=0, passed=0), job]) == [job] * broken
