"""Which tests share an issue, and what an issue needs next."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from bot.model.digest import digest
from bot.model.repo import Issue
from bot.model.tracker import Health, Ticket, TicketState, TrackedTest

MANY = 5
PROGRESS_STEPS = 10


def placements(
    unfiled: Sequence[TrackedTest], filed: Sequence[tuple[Ticket, Sequence[TrackedTest]]]
) -> Iterator[tuple[list[TrackedTest], Ticket | None]]:
    """The tests without an issue in groups, each with the issue of its cause if there is one."""
    tickets = {
        test.id: ticket
        for ticket, members in filed
        for test in members
        if ticket.state in (TicketState.OPEN, TicketState.DECLINED)
    }
    kin = [test for _, members in filed for test in members if test.id in tickets]
    for group in _by_cause([*unfiled, *(test for test in kin if test.standing.state.ailing)]):
        if new := [test for test in group if test.id not in tickets]:
            yield new, next((tickets[test.id] for test in group if test.id in tickets), None)


def _by_cause(ailing: Sequence[TrackedTest]) -> list[list[TrackedTest]]:
    """The tests in groups that get one issue each, keeping their order.

    Two tests share a cause if they began to fail on one commit with one error. For many, either
    is enough: one commit broke them all, or all have one error.
    """
    errors = Counter(test.standing.cause for test in ailing)
    breaks = Counter(test.standing.first_bad for test in ailing if _is_broken(test))
    groups: dict[Hashable, list[TrackedTest]] = defaultdict(list)
    for test in ailing:
        cause, commit = test.standing.cause, test.standing.first_bad
        if _is_broken(test) and breaks[commit] >= MANY:
            groups["commit", commit].append(test)
        elif errors[cause] >= MANY and not _is_broken(test):
            groups["error", cause].append(test)
        else:
            groups[cause, commit].append(test)
    return list(groups.values())


def state_of(ticket: Ticket, issue: Issue | None) -> TicketState:
    if issue is None:
        return TicketState.DELETED
    if issue.number != ticket.number:
        return TicketState.DECLINED  # GitHub redirected to the repository that it was moved to.
    if issue.open:
        return TicketState.OPEN
    declined = issue.state_reason in ("not_planned", "duplicate")
    return TicketState.DECLINED if declined else TicketState.CLOSED


def ticket_for(ticket: Ticket, issue: Issue) -> Ticket:
    numbered = replace(ticket, number=issue.number, url=issue.url)
    return replace(numbered, state=state_of(numbered, issue))


def told(ticket: Ticket, members: Sequence[TrackedTest]) -> Ticket:
    """The ticket, once its issue says what is known of these tests."""
    return replace(
        ticket,
        stamp=stamp(members),
        seen_until=last_failure(members),
        may_close=not is_over(members),
    )


def leader(ticket: Ticket, members: Sequence[TrackedTest]) -> TrackedTest:
    """The test that the issue describes: the one it is named for, unless only others still fail."""
    return max(members, key=lambda test: (test.standing.state.ailing, test.name == ticket.subject))


def last_failure(members: Sequence[TrackedTest]) -> datetime | None:
    return max(filter(None, (test.standing.failed_at for test in members)), default=None)


def has_recurred(ticket: Ticket, members: Sequence[TrackedTest]) -> bool:
    latest = last_failure([test for test in members if test.standing.state.ailing])
    return latest is not None and (ticket.seen_until is None or latest > ticket.seen_until)


def is_over(members: Sequence[TrackedTest]) -> bool:
    return not any(test.standing.state.ailing for test in members)


def blocks_release(ticket: Ticket, members: Sequence[TrackedTest]) -> bool:
    """The label is added once, so that a person's removing it holds."""
    return not ticket.blocker_added and any(
        test.standing.on_release and test.standing.state.ailing for test in members
    )


def stamp(members: Sequence[TrackedTest]) -> str:
    """Changes when the issue is worth an edit, which not every pass is."""
    facts = [
        (
            test.id,
            test.standing.state.value,
            test.last_seen.isoformat(),
            test.standing.failures,
            test.pulls_hit,
            min(
                PROGRESS_STEPS, test.standing.streak * PROGRESS_STEPS // (test.standing.needed or 1)
            ),
        )
        for test in members
    ]
    return digest(sorted(facts))


def _is_broken(test: TrackedTest) -> bool:
    return test.standing.state is Health.BROKEN
