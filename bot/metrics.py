"""This process's Prometheus metrics. No label names a repository or an account."""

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
VERDICTS = Counter("whyred_verdicts", "Verdicts newly given to jobs", ["verdict"])
GITHUB_CALLS = Counter("whyred_github_calls", "Calls to GitHub's API", ["method", "status"])
RATE_LIMIT_LEFT = Gauge(
    "whyred_rate_limit_remaining", "Calls left in GitHub's current hour", ["installation"]
)
QUEUE_DEPTH = Gauge("whyred_queue_tasks", "Tasks in the shared queue", ["state"])
QUEUE_AGE = Gauge("whyred_queue_age_seconds", "How long the oldest ready task has waited")
