"""Fuzzes the command parser: `python -m tests.fuzz.commands [SECONDS [SEED]]`."""

import time

from bot.commands.names import JobNames, nearest
from bot.commands.parser import (
    ARGUMENT_LIMIT,
    BODY_LIMIT,
    COMMAND_LIMIT,
    addressees,
    parse_commands,
)
from tests.fuzz.driver import arguments, rounds, shown_on_fault
from tests.report.builders import job
from tests.report.rendered import Rendered
from tests.report.test_hostile import ATTACKS

CPU_LIMIT = 2.0
NAMES = {"bot", "acme-ci"}
JOBS = [job("test (3.12)"), job("lint"), job("a / b", workflow="")]
PIECES = [
    *ATTACKS,
    *("@bot ", "@BOT", "@acme-ci[bot] ", "/retest", "retry", "flaky ", "real ", "help", "please"),
    *("test (3.12)", "<code>", "</code>", "<blockquote>", "<a ", "<?", "<![CDATA[", "\r\n", "."),
]


def check(body):
    started = time.process_time()
    commands = parse_commands(body, NAMES)
    for command in commands:
        assert len(command.argument) <= ARGUMENT_LIMIT
        JobNames(JOBS).split(command.argument)
        nearest(command.argument, JOBS)
    assert time.process_time() - started < CPU_LIMIT, "too slow"
    assert len(commands) <= COMMAND_LIMIT
    assert not commands or addressees(body) & NAMES, "the cheap look misses a command"
    if len(body) > 1000:
        return
    lines = body.replace("\r\n", "\n").replace("\r", "\n")
    assert parse_commands(lines.replace("\n", "\r\n"), NAMES) == commands, "CRLF matters"
    assert not parse_commands("> " + lines.replace("\n", "\n> "), NAMES), "obeyed a quotation"
    assert not parse_commands(f"{'~' * 2000}\n{body}", NAMES), "obeyed code"
    if commands and "<" not in body and "[" not in body:
        prose = "".join(Rendered(body.encode(errors="replace").decode()).prose).lower()
        assert "@" in prose or "/retest" in prose, "GitHub shows the command as code"


def main(seconds, seed):
    cases = 0
    for chance in rounds(seconds, seed):
        body = "".join(chance.choices(PIECES, k=chance.randint(1, 14)))
        if chance.random() < 0.005:
            unit = "".join(chance.choices(PIECES, k=chance.randint(1, 3)))
            body += unit * (BODY_LIMIT // len(unit))
        with shown_on_fault(seed, body):
            check(body)
        cases += 1
    print(f"{cases:,} comments, seed {seed}: no fault")


if __name__ == "__main__":
    main(*arguments(__doc__))
