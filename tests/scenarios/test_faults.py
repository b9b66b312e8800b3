"""The short form of `tests.benchmarks.faults`."""

import pytest

from tests.benchmarks.faults.play import Player
from tests.benchmarks.faults.stories import BUILDKITE_STORIES, STORIES
from tests.benchmarks.faults.trials import covering, fewest_aims, short_aims
from tests.benchmarks.faults.undetectable import undetectable

SEED = 1


@pytest.mark.server
@pytest.mark.parametrize(
    ("stories", "aims"),
    [
        pytest.param(STORIES, fewest_aims, id="actions"),
        pytest.param(STORIES, short_aims, id="every-call", marks=pytest.mark.thorough),
        pytest.param(BUILDKITE_STORIES, short_aims, id="buildkite", marks=pytest.mark.thorough),
    ],
)
def test_no_fault_turns_a_red_pull_request_green_or_spoils_its_report(stories, aims):
    player = Player()
    possible = [trial for trial in player.discover(stories) if not undetectable(trial)]
    outcomes = list(player.play(covering(possible, aims, SEED)))
    violations = [
        f"{outcome.trial}: {violation}"
        for outcome in [*player.calm.values(), *outcomes]
        for violation in outcome.violations
    ]
    assert not violations, "\n".join(violations)
    struck = [outcome.trial for outcome in outcomes if outcome.fault.struck]
    # Timing decides whether some calls are made, and a story may have only one trial.
    assert {outcome.trial.story for outcome in outcomes} == set(stories)
    assert len(set(stories) - {trial.story for trial in struck}) <= 1
    assert {trial.way for trial in struck} == {trial.way for trial in possible}
