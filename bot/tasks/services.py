"""What a task may reach. `bot.app` builds it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.github.app import GitHubApp
from bot.github.repo_api import RepoApi
from bot.model.queue import Queue
from bot.model.repo import Repo
from bot.model.timing import Timing
from bot.store.database import Database
from bot.tasks.scanner import LogScanner


def utc_now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True, slots=True, kw_only=True)
class Services:
    db: Database
    github: GitHubApp
    queue: Queue
    scanner: LogScanner
    spool: Path
    """The folder for logs and artifacts while they are read."""
    hears_events: bool = False
    """True in the server, and false in a command that looks once."""
    configured_url: str | None = None
    retention: timedelta = timedelta(days=90)
    timing: Timing = field(default_factory=Timing)
    now: Callable[[], datetime] = utc_now

    @property
    def public_url(self) -> str | None:
        """From the environment or else from set-up, which may finish while the server runs."""
        credentials = self.github.credentials
        return self.configured_url or (credentials.public_url if credentials else None)

    def api(self, repo: Repo) -> RepoApi:
        return RepoApi(self.github.client(repo.installation_id), repo)
