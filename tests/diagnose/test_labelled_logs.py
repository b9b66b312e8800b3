"""Real output of tools that mostly have no rule, against lines that were labelled beforehand."""

import pytest

from tests.diagnose.reading import is_transient
from tests.diagnose.test_tools import LINES_BEFORE_OUTPUT, LOGS, load, read

FOLDER = LOGS.parent / "labelled"
LABELS = load(FOLDER / "labels.yml")
MISSED = {
    "gofmt-diff": "a hunk of the diff is named, and not the script's own words",
    "nbconvert-cell": "the notebook's exception is taken for part of the one that wraps it",
    "tofu-fmt": "the text of a warning outweighs a bare diff",
}


@pytest.mark.parametrize("name", LABELS)
def test_the_headline_is_a_labelled_line_or_is_called_a_guess(name):
    label = LABELS[name]
    diagnosis = read((FOLDER / f"{name}.log").read_bytes().decode(), exit_code=label["exit_code"])
    is_right = diagnosis.headline.line - LINES_BEFORE_OUTPUT in label["accept"]
    assert is_right == (name not in MISSED)
    assert is_right or diagnosis.headline.guess
    assert not is_transient(diagnosis)
