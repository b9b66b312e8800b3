"""A PostgreSQL server of the tests' own, from the system's binaries."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from tests.harness.http import free_port

_CLEAN_UP = 'read _; "$0" stop --wait -m immediate -D "$1/data"; rm -rf "$1"'


def find_binaries():
    """Their folder, or None."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: p.parts[-3])
    found = shutil.which("initdb") or next(reversed(debian), None)
    return found and Path(found).resolve().parent


def _account():
    """PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {}
    accounts = {account.pw_name: account for account in pwd.getpwall()}
    account = accounts.get("postgres") or accounts["nobody"]
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


class Postgres:
    def __init__(self):
        self.port = free_port()
        self._binaries, self._account = find_binaries(), _account()
        self._names = (f"whyred_{number}" for number in itertools.count(1))

    def __enter__(self):
        # Not under pytest's folder, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="whyred-postgres-"))
        if self._account:
            os.chown(self._folder, self._account["user"], self._account["group"])
        # Its input closes however the tests end, even by `kill -9`.
        self._undertaker = subprocess.Popen(
            ["sh", "-c", _CLEAN_UP, self._binaries / "pg_ctl", self._folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd="/",
            start_new_session=True,
            **self._account,
        )
        self._run("initdb", "--no-sync", "-A", "trust", "-U", "whyred", "-E", "UTF8", "--no-locale")
        self.start()
        return self

    def __exit__(self, *_):
        self._undertaker.communicate()

    def start(self):
        options = (
            f"-h 127.0.0.1 -p {self.port} -k {self._folder} -c fsync=off -c max_connections=200"
        )
        self._run("pg_ctl", "start", "--wait", "-l", "log", "-o", options)

    def stop(self):
        """As a crash does: connections are cut, and the next start recovers."""
        self._run("pg_ctl", "stop", "--wait", "-m", "immediate")

    def restart(self):
        self.stop()
        self.start()

    def create_database(self):
        """Returns its URL."""
        server, name = f"postgresql://whyred@127.0.0.1:{self.port}", next(self._names)
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, program, *arguments):
        command = [self._binaries / program, *arguments, "-D", "data"]
        done = subprocess.run(
            command, cwd=self._folder, capture_output=True, text=True, **self._account
        )
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")
