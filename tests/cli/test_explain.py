import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from bot.cli import progress
from bot.cli.main import build_app
from tests.diagnose.reading import job
from tests.harness import eventually, logs

FAILED = job(logs.pytest(("tests/test_a.py::test_b", "KeyError: 'x'")))
HEADLINE = "FAILED tests/test_a.py::test_b - KeyError: 'x'"
STAGING = "cannot reach the staging server"
SERVER_LIBRARIES = {"aiohttp", "alembic", "dbos", "gidgethub", "jinja2", "sqlalchemy", "psycopg"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("job.log").write_bytes(FAILED)


def explain(*words, **options):
    return CliRunner().invoke(build_app("explain"), ["explain", *words], **options)


def as_json(*words, **options):
    result = explain("--json", *words, **options)
    assert result.exit_code == 0, result.output
    return [json.loads(line) for line in result.stdout.splitlines()]


def whyred(*words, **options):
    command = [sys.executable, "-c", "from bot.cli.main import main; main()", *words]
    return subprocess.run(command, capture_output=True, check=False, **options)


def test_any_command_names_a_missing_file_plainly():
    done = whyred("rules", "check", "nope.yml")
    assert (done.returncode, done.stderr) == (1, b"whyred: nope.yml: No such file or directory\n")


def test_json_has_the_public_shape_with_a_line_for_each_log_in_order():
    Path("outage.log").write_bytes(job(logs.apt_outage()))
    Path("empty.log").touch()
    outage, failed, empty = as_json("outage.log", "job.log", "empty.log")
    (failure,) = failed["failures"]
    assert (failed["path"], failed["transient"], failed["headline"]) == ("job.log", False, failure)
    public = {"text": HEADLINE, "test": "tests/test_a.py::test_b", "generic": False}
    assert failure.items() >= (public | {"flaky_rule": None}).items()
    assert FAILED.split(b"\n")[failure["line"] - 1].endswith(HEADLINE.encode())
    assert int(failure["signature"], 16)
    assert outage["transient"] is True
    assert isinstance(outage["headline"]["flaky_rule"], str)
    assert (empty["headline"], empty["failures"], empty["transient"]) == (None, [], False)


def test_gzip_is_known_by_its_content_in_a_file_or_on_standard_input():
    Path("zipped.log").write_bytes(gzip.compress(FAILED))
    Path("plain.gz").write_bytes(FAILED)
    results = [
        *as_json("job.log", "zipped.log", "plain.gz", "-", input=FAILED),
        *as_json("-", input=gzip.compress(FAILED)),
    ]
    assert [result["failures"] for result in results] == [results[0]["failures"]] * 5


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_a_log_that_powershell_saved_reads_the_same(encoding):
    log = job("✗ adds up in €")
    Path("plain.log").write_bytes(log)
    Path("wide.log").write_bytes(log.decode().replace("\n", "\r\n").encode(encoding))
    plain, wide = as_json("plain.log", "wide.log")
    assert wide["failures"] == plain["failures"] != []


def test_a_person_is_told_the_cause_its_place_and_how_to_reproduce_it():
    output = explain("job.log").stdout
    assert output.startswith('job.log: 1 failure in "Run ./ci.sh"\n')
    for words in (HEADLINE, "In: tests/test_a.py:42", "Reproduce: pytest tests/test_a.py::test_b"):
        assert words in output


def test_a_person_sees_exactly_the_shown_lines_and_is_told_of_a_guess():
    log = job("ERROR: no rate for euros", *["adding up"] * 9, "Error: the ledger is locked")
    headline = as_json("-", input=log)[0]["headline"]
    output = explain("-", input=log).stdout
    printed = re.findall(r"(?m)^  line +(\d+): (.*)", output)
    assert printed == [*zip(map(str, headline["shown"]), headline["shown_text"], strict=True)]
    assert headline["guess"]
    assert f"Line {headline['line']} is only a guess" in output


def test_a_person_is_told_what_was_not_read_and_the_log_cannot_drive_the_terminal():
    log = job(logs.pytest("test_a", error="OSError: \x07\x9b2J", counted=3))
    output = explain("-", input=log).stdout
    assert "2 more than were read" in output
    assert "OSError: 2J" in output


def test_a_baseline_serves_every_log():
    Path("job.log").write_bytes(job("the ledger is missing", "ERROR: no metrics server"))
    Path("passed.gz").write_bytes(gzip.compress(b"ERROR: no metrics server\n"))
    results = as_json("--baseline", "passed.gz", "job.log", "job.log")
    assert [result["headline"]["text"] for result in results] == ["the ledger is missing"] * 2


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("whyred.yml", "\ufeffflaky:\r\n  - {id: staging, match: 'reach the staging'}\r\n"),
        ("flaky-rules.json", '[{"name": ".*", "captures": ["reach the staging"]}]'),
    ],
)
def test_a_configs_flaky_rules_apply(name, rules):
    Path(name).write_bytes(rules.encode())
    assert not as_json("-", input=job(STAGING))[0]["transient"]
    assert as_json("--config", name, "-", input=job(STAGING))[0]["transient"]


def test_a_config_can_switch_a_built_in_rule_off():
    log = job(logs.apt_outage())
    rule = as_json("-", input=log)[0]["headline"]["flaky_rule"]
    Path("whyred.yml").write_text(f"disable_rules: [{rule}]")
    assert as_json("--config", "whyred.yml", "-", input=log)[0]["headline"]["flaky_rule"] != rule


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (gzip.compress(FAILED)[:-30], "ended before"),
        (gzip.compress(FAILED)[:10] + b"\xff" * 50, "decompressing"),
        (b"PK\x03\x04" + bytes(30), "not a zip file"),
    ],
    ids=["missing", "cut short", "corrupt", "zip"],
)
def test_a_bad_file_is_named_and_the_rest_are_still_read(content, cause):
    if content:
        Path("bad.log").write_bytes(content)
    result = explain("--json", "bad.log", "job.log")
    assert result.exit_code == 1
    assert result.stderr.startswith("whyred: cannot read bad.log: ")
    assert cause in result.stderr
    assert json.loads(result.stdout)["path"] == "job.log"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["."], "cannot read .: Is a directory"),
        (["--baseline", "gone.log", "job.log"], "cannot read gone.log"),
        (["--config", "gone.yml", "job.log"], "cannot read gone.yml"),
        (["-", "-"], "only once"),
    ],
)
def test_bad_arguments_are_named(words, cause):
    result = explain(*words)
    assert result.exit_code
    assert cause in result.stderr


def test_a_broken_config_is_named_by_its_line():
    Path("whyred.yml").write_text("flaky:\n  - {id: a, match: '('}\n")
    result = whyred("explain", "--config", "whyred.yml", "job.log", text=True)
    assert result.returncode == 1
    assert "whyred.yml:2" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("command", ["pr", "action"])
def test_a_command_with_a_token_loads_no_library_that_only_the_server_needs(command):
    script = f"import sys, bot.cli.{command}; print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "sqlalchemy" in imported
    assert not imported & {"sqlalchemy.orm", "sqlalchemy.dialects.postgresql", "cryptography"}


def test_the_real_command_reads_a_pipe_and_imports_no_server_library():
    result = whyred("explain", "-", input=FAILED, env=os.environ | {"PYTHONVERBOSE": "1"})
    assert HEADLINE.encode() in result.stdout
    lines = (line.split("'") for line in result.stderr.decode().splitlines())
    imported = {words[1] for words in lines if words[0] == "import "}
    assert "re2" in imported
    assert not imported & SERVER_LIBRARIES


def test_progress_is_shown_on_standard_error_for_long_work_only(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 3600)
    with progress.progress("Reading a.log"):
        pass
    assert capsys.readouterr() == ("", "")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0.01)
    with progress.progress("Reading a.log"):
        assert eventually(lambda: capsys.readouterr().err).startswith("Reading a.log: ")
