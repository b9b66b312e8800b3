"""The ways in which a call fails, and which combinations of them are tried."""

import itertools
import random
import re
from dataclasses import dataclass

from tests.benchmarks.faults.stories import Story

CALL_TIMEOUT = 1.0


@dataclass(frozen=True)
class Way:
    name: str
    family: str
    """Ways of one family are likely to take the same path through a client."""
    fault: str
    """A method of the simulator's `faults`, which is given `options`."""
    options: tuple = ()
    needs: tuple = ()
    """What the call must be for this to make sense."""


def _status(code, family, message):
    return Way(str(code), family, "fail", (("status", code), ("message", message)))


def _omission(name, part, need, *, count_too=False):
    options = (("part", part), ("count_too", count_too))
    return Way(name, "miscounted" if count_too else "incomplete", "omit", options, (need,))


WAYS = [
    _status(502, "unavailable", "Server Error"),
    Way("cut", "unavailable", "cut"),
    Way("slow", "unavailable", "delay", (("seconds", 1.2 * CALL_TIMEOUT),)),
    _status(401, "refused", "Bad credentials"),
    _status(403, "refused", "Resource not accessible by integration"),
    _status(404, "absent", "Not Found"),
    _omission("empty", "all", "content"),
    _omission("short", "end", "items"),
    _omission("short-start", "start", "items"),
    _omission("empty-miscounted", "all", "count", count_too=True),
    _omission("short-miscounted", "end", "count", count_too=True),
]


@dataclass(frozen=True)
class Trial:
    story: Story
    kind: str = ""
    """The method and the route. Without one, nothing fails."""
    address: str | None = None
    """The one request of that kind that fails, or None for all of them."""
    way: Way | None = None
    lasting: bool = False
    low_quota: bool = False

    @property
    def call(self):
        return self.address or f"every {self.kind}"

    def __str__(self):
        if not self.way:
            return f"{self.story.name}: no fault"
        how = ("lastingly" if self.lasting else "once") + (", low quota" if self.low_quota else "")
        return f"{self.story.name}: {self.call}: {self.way.name} {how}"


def kind_of(call):
    route = re.sub(r"{(\w+):[^}]*}", r"{\1}", call.route)
    return f"{call.method} {route.removeprefix('/repos/{owner}/{repo}') or '/'}"


def portable(repo, text):
    """Without what differs between two repositories that were told the same story."""

    def name(found):
        for kind in ("run", "job", "artifact"):
            if (number := int(found[0])) in repo.by_id[kind]:
                return f"<{kind} {list(repo.by_id[kind]).index(number) + 1}>"
        return "<id>"

    text = re.sub(rf"\b{repo.owner}\b", "acme", text)
    text = re.sub(r"\d{4}-\d\d-\d\d([T ]\d\d(:|%3A)\d\d[\w:%+]*)?", "<time>", text)
    return re.sub(r"\b3\d{10}\b", name, text)


def address_of(repo, call):
    text = portable(repo, str(call)).replace(f"/repos/acme/{repo.name}", "")
    return re.sub(r"\b([0-9a-f]{7})[0-9a-f]{33}\b", r"\1", text)


def traits_of(call):
    """For `Way.needs`."""
    traits = {"content"} if call.method == "GET" and call.status in (200, 206) else set()
    return traits | {"bare": {"items"}, "counted": {"items", "count"}}.get(call.listing, set())


def every_trial(story, calls):
    """`calls` maps each kind of call to its addresses, and those to their traits."""
    for kind, addresses in sorted(calls.items()):
        targets = dict(sorted(addresses.items()))
        if len(addresses) > 1:
            targets[None] = set().union(*addresses.values())
        both = (False, True)
        for address, way, lasting, low in itertools.product(targets, WAYS, both, both):
            if targets[address].issuperset(way.needs) and (address or lasting):
                yield Trial(story, kind, address, way, lasting, low)


def _hits_evidence(trial):
    return re.search(trial.story.evidence, trial.call)


def fewest_aims(trial):
    """What a trial is an example of. One trial is run for each aim."""
    yield "way", trial.way.name
    yield "family", trial.way.family, trial.lasting
    yield "quota", trial.low_quota
    if _hits_evidence(trial):
        yield "evidence", trial.story.name


def short_aims(trial):
    story, way = trial.story.name, trial.way
    yield "story", story
    yield "kind", trial.kind
    yield "way", way.name, trial.lasting
    yield "quota", way.family, trial.low_quota
    if _hits_evidence(trial) and way.family != "miscounted":
        yield "evidence", story, way.family in ("absent", "incomplete")


def full_aims(trial):
    story, way = trial.story.name, trial.way
    yield "kind", trial.kind, way.name, trial.lasting
    yield "quota", trial.kind, way.family, trial.low_quota
    if _hits_evidence(trial):
        yield "evidence", story, trial.kind, way.family, trial.lasting
        yield "address", story, trial.address


def thorough_aims(trial):
    story, way = trial.story.name, trial.way
    yield "kind", trial.kind, way.name, trial.lasting, trial.low_quota
    yield "story", story, trial.kind
    if _hits_evidence(trial):
        yield "evidence", story, trial.kind, way.name, trial.lasting
        yield "address", story, trial.address, way.family


def covering(trials, aims_of, seed):
    """Few of the trials, which still meet every aim. Those that meet most new ones go first."""
    aimed = [(trial, set(aims_of(trial))) for trial in trials]
    random.Random(seed).shuffle(aimed)
    chosen, met = [], set()
    for least in range(max((len(aims) for _, aims in aimed), default=0), 0, -1):
        for trial, aims in aimed:
            if len(aims - met) >= least:
                chosen.append(trial)
                met |= aims
    return chosen
