"""`whyred explain`: says why the jobs with these logs failed."""

import gzip
import json
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from bot.cli.explain_text import Explanation, as_text
from bot.cli.progress import progress
from bot.diagnose.scan import diagnose
from bot.model.rule_files import RuleFile
from bot.rulebook.book import Rulebook, load_rulebook

_GZIP_MAGIC = b"\x1f\x8b"
_UNREADABLE = (OSError, EOFError, zlib.error)


def explain(
    logs: Annotated[
        list[str], typer.Argument(metavar="LOG...", help="Plain or gzipped; - is standard input.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object for each log.")] = False,
    baseline: Annotated[
        str | None, typer.Option(metavar="PASSING_LOG", help="A passing log of the same job.")
    ] = None,
    config: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A whyred.yml or flaky-rules.json.")
    ] = None,
) -> None:
    """Say why the jobs with these logs failed."""
    if [*logs, baseline].count("-") > 1:
        raise typer.BadParameter("standard input can be read only once")
    rulebook = load_rulebook((RuleFile(str(config), config.read_bytes()),) if config else ())
    all_read = True
    with ExitStack() as stack:
        try:
            passing = stack.enter_context(_opened(baseline)) if baseline else None
        except _UNREADABLE as error:
            _complain(str(baseline), error)
            raise typer.Exit(1) from None
        for number, path in enumerate(logs, 1):
            try:
                with progress(f"Reading {path} ({number} of {len(logs)})"), _opened(path) as log:
                    explanation = _explain(path, log, rulebook, passing)
            except _UNREADABLE as error:
                _complain(path, error)
                all_read = False
            else:
                typer.echo(_as_json(explanation) if as_json else as_text(explanation))
    if not all_read:
        raise typer.Exit(1)


def _complain(path: str, error: Exception) -> None:
    typer.echo(f"whyred: cannot read {path}: {getattr(error, 'strerror', None) or error}", err=True)


@contextmanager
def _opened(path: str) -> Iterator[BinaryIO]:
    """Scanning goes back and forth, so pipes and gzipped logs are spooled to disk."""
    with ExitStack() as stack:

        def spooled(source: BinaryIO | gzip.GzipFile) -> BinaryIO:
            spool = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(source, spool)
            spool.seek(0)
            return spool

        log = sys.stdin.buffer if path == "-" else stack.enter_context(Path(path).open("rb"))
        log = log if log.seekable() and path != "-" else spooled(log)
        zipped = log.read(len(_GZIP_MAGIC)) == _GZIP_MAGIC
        log.seek(0)
        yield spooled(gzip.GzipFile(fileobj=log, mode="rb")) if zipped else log


def _explain(path: str, log: BinaryIO, rulebook: Rulebook, passing: BinaryIO | None) -> Explanation:
    diagnosis = diagnose(log, rulebook, baseline=passing)
    today = datetime.now(UTC).date()
    # A log does not say which job it is of, so rules that name jobs do not hold.
    rules = tuple(rulebook.flaky_rule_for("", failure, today) for failure in diagnosis.failures)
    return Explanation(path, diagnosis, rules)


def _as_json(explanation: Explanation) -> str:
    failures = [
        asdict(failure) | {"flaky_rule": rule.id if rule else None}
        for failure, rule in explanation.failures
    ]
    diagnosis = explanation.diagnosis
    return json.dumps(
        {
            "path": explanation.path,
            "transient": explanation.transient,
            "headline": failures[0] if failures else None,
            "failures": failures,
            "retried": [asdict(test) for test in diagnosis.retried],
            "unread": diagnosis.unread,
            "cut": diagnosis.cut,
            "step": diagnosis.step,
            "tail": diagnosis.tail,
            "last_test": diagnosis.last_test,
        }
    )
