"""Joins the lines that report one test, and sets aside the tests that did not fail in the end."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from bot.diagnose.finding import Finding
from bot.diagnose.sightings import Sighting
from bot.rulebook.failure_rule import Kind

_SEPARATORS = re.compile(r"(?:::|[\s./\\#>›])+")
_PREFIX_PARTS = 20
"""How many more parts a test's full id may have than its short name."""

Key = tuple[str, ...]


def failed_and_retried(sightings: Sequence[Sighting]) -> tuple[list[Finding], list[Finding]]:
    of_kind = defaultdict(list)
    for sighting in sightings:
        of_kind[sighting.kind].append(sighting)
    expected = _Index(of_kind[Kind.EXPECTED])
    passed = cache(lambda package: _Index(_in_package(of_kind[Kind.PASSED_ON_RETRY], package)))
    failed: list[Finding] = []
    retried: list[Finding] = []
    for finding in _joined(of_kind[Kind.TEST]):
        key = max((_key(sighting) for sighting in finding.sightings), key=len)
        if not expected.names(key):
            (retried if passed(finding.group("package")).names(key) else failed).append(finding)
    reported = _Index(of_kind[Kind.TEST])
    others = [*of_kind[Kind.PASSED_ON_RETRY], *of_kind[Kind.RERUN]]
    retried += _joined(s for s in others if not reported.names(_key(s)))
    return failed, retried


def _in_package(sightings: Iterable[Sighting], package: str) -> Iterable[Sighting]:
    """Go's packages may each have a test of one name. An unknown package fits any."""
    return (s for s in sightings if not package or s.groups.get("package", package) == package)


def _key(sighting: Sighting) -> Key:
    return tuple(part for part in _SEPARATORS.split(sighting.test) if part)


def _endings(key: Key) -> list[Key]:
    return [key[start:] for start in range(min(len(key), _PREFIX_PARTS))]


class _Index:
    def __init__(self, sightings: Iterable[Sighting]) -> None:
        self._keys = {_key(sighting) for sighting in sightings}
        self._endings = {ending for key in self._keys for ending in _endings(key)}

    def names(self, key: Key) -> bool:
        return key in self._endings or any(ending in self._keys for ending in _endings(key))


def _joined(sightings: Iterable[Sighting]) -> list[Finding]:
    """A rule reports a failure once, so its second line for a name starts another failure."""
    by_ending: dict[Key, list[Finding]] = defaultdict(list)
    taken: dict[tuple[Key, str], int] = defaultdict(int)
    keys: dict[Finding, Key] = {}
    keyed = sorted(((_key(s), s) for s in sightings), key=lambda pair: -len(pair[0]))
    for key, sighting in keyed:
        rule = sighting.rule.id if sighting.rule else ""
        # Fuller ids come first, so that two tests that share a short name stay apart.
        fitting, index = by_ending[key], taken[key, rule]
        while index < len(fitting) and any(
            s.rule is sighting.rule for s in fitting[index].sightings
        ):
            index += 1
        taken[key, rule] = index + 1
        if index < len(fitting):
            fitting[index].sightings.append(sighting)
            continue
        finding = Finding([sighting])
        keys[finding] = key
        for ending in _endings(key):
            by_ending[ending].append(finding)
    return _without_repeats(keys, by_ending)


def _without_repeats(
    keys: dict[Finding, Key], by_ending: dict[Key, list[Finding]]
) -> list[Finding]:
    """A further mention of a test is another failure only if it has an error of its own."""
    explained = {finding for finding in keys if _has_error(finding)}
    best = {
        key: next((finding for finding in by_ending[key] if finding in explained), None)
        for key in set(keys.values())
        if key
    }
    kept = [f for f, key in keys.items() if f in explained or not best.get(key)]
    for finding in kept:
        finding.sightings.sort(key=lambda sighting: (-sighting.rank, sighting.line))
    return sorted(kept, key=lambda finding: finding.first_line)


def _has_error(finding: Finding) -> bool:
    return any(s.detail or "message" in s.groups or "type" in s.groups for s in finding.sightings)
