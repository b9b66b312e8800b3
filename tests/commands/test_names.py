import pytest

from bot.commands.names import JobNames, nearest
from tests.report.builders import job

JOBS = [
    job("test (3.11, linux)"),
    job("test (3.12, linux)"),
    job("test windows"),
    job("gpu (12.1) / linux-job"),
    job("ruff", workflow="Lint"),
    job("lint", workflow="Docs"),
]
NAMES = JobNames(JOBS)


@pytest.mark.parametrize(
    ("typed", "places"),
    [
        ("CI / test (3.11, linux)", [0]),
        ("ci/TEST(3.11,linux)", [0]),
        ("`test (3.12, linux)`", [1]),
        ("“test windows”", [2]),
        ("test", [0, 1]),
        ("gpu", [3]),
        ("CI / gpu (12.1)", [3]),
        ("CI", [0, 1, 2, 3]),
        ("lint", [4, 5]),
        ("tes", []),
        ("``", []),
    ],
)
def test_a_name_finds_its_jobs(typed, places):
    assert NAMES.jobs_or_workflow(typed) == [JOBS[place] for place in places]


@pytest.mark.parametrize(
    ("words", "places", "reason"),
    [
        ("test windows is slow", [2], "is slow"),
        ("test: the DB restarts", [0, 1], "the DB restarts"),
        ("test (3.12, linux) - see the log", [1], "see the log"),
        ("ruff (timed out)", [4], "(timed out)"),
        ('"test" windows only', [0, 1], "windows only"),
        ("test (3.14, linux) again", [], ""),
        ("CI because", [], ""),
    ],
)
def test_the_longest_name_is_told_from_the_reason(words, places, reason):
    assert NAMES.split(words) == ([JOBS[place] for place in places], reason)


def test_a_name_of_many_parts_is_known_whole_and_by_its_first_few():
    parts = [str(n) for n in range(50)]
    names = JobNames([job(" / ".join(parts))])
    assert [n for n in range(1, 51) if names.jobs("/".join(parts[:n]))] == [1, 2, 3, 4, 50]


def test_the_nearest_name_comes_first():
    assert nearest("rufff", JOBS)[0] == "Lint / ruff"
