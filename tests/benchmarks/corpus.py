"""A folder of labelled logs: `labels.jsonl`, `outages.jsonl` and the gzipped logs they name."""

import gzip
import hashlib
import json
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class LabelledLog:
    path: Path
    passed: Path | None
    accept: frozenset[int]
    tests: tuple[str, ...]
    transient: bool
    project: str

    @property
    def held_out(self):
        """A third of the projects, kept aside while the ranking is tuned."""
        return int(hashlib.sha256(self.project.encode()).hexdigest(), 16) % 3 == 0


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines() if line.strip()]


def labelled_logs(folder):
    return [
        LabelledLog(
            folder / row["log"],
            folder / row["passed"] if row["passed"] else None,
            frozenset(row["accept"]),
            tuple(row["tests"]),
            row["transient"],
            row["project"],
        )
        for row in rows(folder / "labels.jsonl")
    ]


def content(path):
    return gzip.decompress(path.read_bytes())
