"""Fuzzes the log reader: `python -m tests.fuzz.logs [SECONDS [SEED]]`."""

import json
import time
from dataclasses import asdict

from bot.diagnose.describe import TEXT_WIDTH
from bot.diagnose.scan import FAILURE_LIMIT
from bot.rulebook.book import load_rulebook
from tests.diagnose.reading import OUTAGE, is_transient, job, read
from tests.fuzz.driver import arguments, rounds, shown_on_fault

CPU_SECONDS, CPU_SECONDS_PER_MB = 10, 0.5
"""What the server allows a scan."""
TOKEN = "ghp_" + "a1B2" * 9
MARKS = [
    *("\n", "\n", "\n", "\r\n", "\r", "\0", "\ufeff", " ", "\t", "\x1b", "\x1b[31m", "\x1b]8;;"),
    *("2026-01-01T00:00:00.0000000Z ", "##[error]", "##[group]Run a\n", "##[endgroup]\n"),
    *("shell: bash\n", "##[section]Starting: a", " Post job cleanup.\n", "#1 1.1 ", "a-1  | "),
    *("##[error]Process completed with exit code 1.\n", "##[error]The operation was canceled.\n"),
    *("##[error]The action has timed out.\n", " Cleaning up orphan processes\n", "Failures:\n"),
    *("travis_time:start:1\r\x1b[0K$ ", 'The command "a" exited with 1.\n', "travis_fold:end:a"),
    *("section_start:1:after_script", "Job succeeded\n", "Finished: FAILURE\n", f" {TOKEN} "),
    *("/tmp/", "/a", "\\", ":1", "1.", "0x", "::", "{", "'", "é", "9" * 30, f"\n{OUTAGE}\n"),
]
EXAMPLES = [text for rule in load_rulebook().failure_rules for text in rule.examples.match]
PIECES = [b"\xff", *(text.encode() for text in (*MARKS, *(f"\n{text}\n" for text in EXAMPLES)))]
REAL_FAILURE = "FAILED tests/test_real.py::test_real - KeyError: 'real'"


def check(log):
    started = time.process_time()
    diagnosis = read(log)
    allowed = CPU_SECONDS + CPU_SECONDS_PER_MB * len(log) / 1e6
    assert time.process_time() - started < allowed, "too slow"
    stored = json.dumps(asdict(diagnosis), ensure_ascii=False).encode()
    assert rb"\u0000" not in stored.replace(b"\\\\", b""), "PostgreSQL refuses NUL"
    assert TOKEN.encode() not in stored, "leaked a token"
    assert len(diagnosis.failures) <= FAILURE_LIMIT
    assert len({failure.signature for failure in diagnosis.failures}) == len(diagnosis.failures)
    for failure in diagnosis.failures:
        assert 1 <= failure.line <= log.count(b"\n") + 1
        assert len(failure.text) <= TEXT_WIDTH
    return diagnosis


def check_among_others(chance):
    """Whatever other tools print around it, a failing test is listed and not excused."""
    lines = [*chance.choices([*EXAMPLES, OUTAGE], k=chance.randint(0, 6)), REAL_FAILURE]
    chance.shuffle(lines)
    diagnosis = check(job(*lines))
    assert any(failure.text == REAL_FAILURE for failure in diagnosis.failures), lines
    assert not is_transient(diagnosis), lines


def random_log(chance):
    marks = [mark.encode() for mark in MARKS]
    pieces = [chance.choice(chance.choice([marks, PIECES])) for _ in range(chance.randint(1, 40))]
    for _ in range(chance.randint(0, 5)):
        index = chance.randrange(len(pieces))
        start = chance.randint(0, len(pieces[index]))
        pieces[index] = chance.choice([pieces[index][:start], pieces[index][start:]])
    if chance.random() < 0.01:
        index = chance.randrange(len(pieces))
        unit = b"".join(pieces[index : index + chance.randint(1, 3)]) or b"x"
        pieces[index] = unit * (chance.choice([5_000, 100_000, 1_000_000]) // len(unit))
    return b"".join(pieces)


def main(seconds, seed):
    cases = 0
    for chance in rounds(seconds, seed):
        log = random_log(chance)
        with shown_on_fault(seed, log):
            check(log)
        check_among_others(chance)
        cases += 2
    print(f"{cases:,} logs, seed {seed}: no fault")


if __name__ == "__main__":
    main(*arguments(__doc__))
