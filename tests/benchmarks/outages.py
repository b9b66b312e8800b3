"""Whether the built-in flaky rules excuse outages, and never a real failure."""

import argparse
import io
import sys
from datetime import UTC, datetime
from pathlib import Path

from bot.diagnose.scan import diagnose
from bot.rulebook.book import load_rulebook
from tests.benchmarks.corpus import content, labelled_logs, rows

MESSAGE_TARGET = 0.85


def is_transient(log, rulebook):
    diagnosis = diagnose(io.BytesIO(log), rulebook)
    today = datetime.now(UTC).date()
    rules = [rulebook.flaky_rule_for("", failure, today) for failure in diagnosis.failures]
    return bool(rules) and all(rules) and diagnosis.complete


def score(title, cases, rulebook):
    """`cases` are (name, labelled transient, text). Returns the share found, and the excused."""
    calls = [(name, label, is_transient(text, rulebook)) for name, label, text in cases]
    missed = [name for name, label, called in calls if label and not called]
    excused = [name for name, label, called in calls if called and not label]
    outages = sum(label for _, label, _ in calls)
    print(f"{title}: {outages - len(missed)} of {outages} outages called transient", *missed)
    print(f"{title}: {len(excused)} of {len(calls) - outages} real failures excused", *excused)
    return 1 - len(missed) / max(outages, 1), excused


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--part", choices=("all", "tuning"), default="all", help="of the logs")
    arguments = parser.parse_args()
    rulebook = load_rulebook()
    messages = (
        (row["id"], row["transient"], "\n".join(row["lines"]).encode())
        for row in rows(arguments.corpus / "outages.jsonl")
    )
    logs = (
        (log.path.name, log.transient, content(log.path))
        for log in labelled_logs(arguments.corpus)
        if arguments.part == "all" or not log.held_out
    )
    found, excused_messages = score("Messages", messages, rulebook)
    _, excused_logs = score("Logs", logs, rulebook)
    if found < MESSAGE_TARGET or excused_messages or excused_logs:
        sys.exit("A target was missed.")


if __name__ == "__main__":
    main()
