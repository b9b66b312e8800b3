"""This process's Prometheus metrics. No label names a repository or an account."""

from collections.abc import Iterable
from datetime import UTC, datetime

from prometheus_client import Counter, Gauge, Histogram

SECONDS = (0.25, 0.5, 1, 2, 5, 10, 30, 60, 300, 900)

WEBHOOKS = Counter("whyred_webhooks", "Webhooks received", ["outcome"])
TASKS = Counter("whyred_tasks", "Tasks run", ["task", "outcome"])
TASK_SECONDS = Histogram("whyred_task_seconds", "Time a task took", ["task"], buckets=SECONDS)
EVENT_TO_COMMENT = Histogram(
    "whyred_event_to_comment_seconds",
    "Time from a webhook to the comment that it created or edited",
    buckets=SECONDS,
)
VERDICTS = Counter("whyred_verdicts", "Verdicts in comments written once CI had ended", ["verdict"])
GITHUB_CALLS = Counter("whyred_github_calls", "Calls to GitHub's API", ["method", "status"])
RATE_LIMIT_LEFT = Gauge(
    "whyred_rate_limit_remaining", "Calls left in GitHub's current hour", ["installation"]
)
QUEUE_DEPTH = Gauge("whyred_queue_tasks", "Tasks in the shared queue", ["state"])
QUEUE_AGE = Gauge("whyred_queue_age_seconds", "How long the oldest ready task has waited")


def count_comment(received_at: datetime | None, verdicts: Iterable[str]) -> None:
    """`received_at` is None when no webhook led to it."""
    if received_at:
        EVENT_TO_COMMENT.observe((datetime.now(UTC) - received_at).total_seconds())
    for verdict in verdicts:
        VERDICTS.labels(verdict).inc()
