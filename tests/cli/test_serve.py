import os
import socket

import pytest

from tests.harness.bot import clean_environment
from tests.harness.http import free_port
from tests.harness.process import run_whyred


def refusal(tmp_path, **variables):
    env = {"WHYRED_DATA_DIR": str(tmp_path), "HOST": "127.0.0.1", "PORT": "0"} | variables
    env = clean_environment() | {"GITHUB_API_URL": "http://github.invalid"} | env
    status, output = run_whyred("serve", "--no-worker", env=env)
    assert (status, "Traceback" in output) == (1, False)
    return output.splitlines()[-1]


@pytest.mark.parametrize(
    ("name", "value"),
    [("GITHUB_APP_ID", "whyred"), ("WHYRED_DATA_DIR", f"{os.devnull}/data")],
)
def test_a_bad_setting_ends_in_one_message(tmp_path, name, value):
    assert refusal(tmp_path, **{name: value}).startswith(f"whyred: {name}")


def test_a_database_that_does_not_answer_is_named_without_its_password(tmp_path):
    message = refusal(tmp_path, DATABASE_URL=f"postgres://me:hunter2@127.0.0.1:{free_port()}/db")
    assert "DATABASE_URL" in message
    assert "hunter2" not in message


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "PORT" in refusal(tmp_path, PORT=str(taken.getsockname()[1]))
