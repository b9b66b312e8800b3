"""The short form of `tests.benchmarks.chaos`."""

import pytest

from tests.benchmarks.chaos.play import differences, play
from tests.harness import on_both_databases

PULLS, SEED = 4, 1


@pytest.fixture(scope="module")
def calm():
    return play(None, PULLS, SEED, faulty=False)[0]


@on_both_databases
@pytest.mark.server
def test_faults_and_crashes_leave_what_a_calm_run_leaves(request, database, calm):
    postgres = request.getfixturevalue("postgres") if database == "postgresql" else None
    stormy, faults = play(postgres, PULLS, SEED, faulty=True)
    assert faults["kills"] and faults["failed deliveries"]
    assert differences(calm, stormy) == []
