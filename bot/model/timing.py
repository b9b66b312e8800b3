"""Every wait that the bot makes, in seconds. Tests shorten them."""

from dataclasses import dataclass
from datetime import timedelta


@dataclass(frozen=True, slots=True, kw_only=True)
class Timing:
    debounce: float = 0.3
    write_spacing: float = 1.0
    write_burst: float = 0.0
    """How far writes may run ahead of that spacing, which GitHub asks only of many writes."""
    progress_interval: float = 60.0
    """Before the first edit that shows only progress; later ones wait longer."""
    late_log_first_wait: float = 2.0
    """Before missing evidence is asked for again; the waits grow."""
    late_log_timeout: float = 600.0
    first_run_timeout: float = 120.0
    """How long after a push CI may take to appear, and an ended run's jobs to end too."""
    stuck_run_timeout: float = 3600.0
    """How long a run may stay in progress after its last job."""
    unannounced_backfill_wait: float = 600.0
    """Delays the backfill of a repository that was first seen through a pull request or a run."""
    follow_timeout: float = 21600.0
    """How long `whyred pr --wait` follows CI: as long as GitHub lets a job run."""
    follow_evidence_timeout: float = 60.0
    """How long it goes on asking for what it could not read, once CI has ended."""
    rules_lifetime: float = 3600.0
    permission_lifetime: float = 3600.0
    """For whether an issue or a past result is trusted. A command is always checked afresh."""
    call_timeout: float = 30.0
    call_retry_wait: float = 0.25
    """Before a failed call to GitHub is repeated; it triples each time."""
    rate_limit_wait: float = 60.0
    """After a secondary rate limit that names no time; it doubles each time."""
    creation_window: float = 3600.0
    """The hour of GitHub's secondary limits."""
    creations_an_hour: float = 500
    """The new comments and the like that GitHub allows in it."""
    access_lifetime: float = 120.0
    """How long the pages rely on GitHub's word that a repository is public, or who may read it."""
    unconfirmed_timeout: float = 900.0
    """How long a public repository stays open while GitHub cannot be asked about it."""
    installations_interval: float = 300.0
    rollup_delay: float = 5.0
    """Gathers the results that one refresh of a repository's totals takes in."""
    rollup_rest: float = 30.0
    """The pause after such a refresh, for each second that it took."""
    queue_poll: float = 0.25
    """How soon a worker notices a task that another process queued."""
    task_retry_wait: float = 1.0
    """Before a failed task runs again; it triples each time."""
    heartbeat: float = 2.0
    worker_silence: float = 20.0
    """A worker whose heartbeat stops for this long is taken for dead."""
    drain: float = 20.0
    """How long running tasks may take to end after SIGTERM."""
    reconcile_interval: float = 300.0
    retention_interval: float = 3600.0
    rerun_first_wait: float = 5.0
    """Before a re-run that GitHub did not confirm is looked into; it doubles each time."""
    rerun_timeout: float = 3600.0
    outage_window: float = 3600.0
    """The time in which an outage must hit several branches to hold automatic retries."""
    outage_first_wait: float = 600.0
    """Before the first probe of an outage; it grows with each one."""
    outage_longest_wait: float = 14400.0
    outage_probe_timeout: float = 7200.0
    """How long a probe may run before another starts."""
    outage_release_spacing: float = 20.0
    issue_edit_spacing: float = 30.0
    """The steady pace of a repository's edits to flaky-test issues, after a burst."""
    filing_timeout: float = 120.0
    """How long GitHub may go on with the filing of an issue that it did not answer."""
    issue_cap_wait: float = 3600.0
    """Before issues that the daily cap held back are tried again."""
    breakage_wait: float = 120.0
    """Before a breakage that waits for something other than a result is looked at again."""
    notice_refresh: float = 900.0
    """How often what was said of a breakage is checked, if no result comes."""
    tracker_issue_wait: float = 300.0
    """How long a breakage waits for the tracker's issue, before it files its own."""
    late_tracker_issue_wait: float = 3600.0
    """The same, while the tracker is held up: by a run that goes on, a fault or a limit."""
    disabled_tests_lifetime: float = 60.0
    action_patience: float = 45.0
    """How long the Action waits for late evidence on one commit."""

    @property
    def quiet_period(self) -> float:
        """CI that has sent no event for this long is asked after when next reconciling."""
        return self.reconcile_interval / 2

    def follow_wait(self, waited: float) -> float:
        """Between the polls of `whyred pr --wait`. It grows to half a minute."""
        return min(self.late_log_first_wait + waited / 10, 30)

    def retry_wait(self, waited: timedelta) -> float | None:
        """For missing evidence: doubles up to ten minutes, then grows slowly. None after a week."""
        if waited > timedelta(days=7):
            return None
        seconds = waited.total_seconds()
        return max(self.late_log_first_wait, min(seconds, 600), seconds / 20)
