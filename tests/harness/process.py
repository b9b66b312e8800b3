"""One process of the server."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.harness.http import free_port, request
from tests.harness.shared import ROOT
from tests.harness.waiting import PATIENCE, eventually


class Process:
    def __init__(self, env, options, log_path, *, web=True, worker=True, port=None):
        self.port = port or free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._env, self._log_path = env | {"PORT": str(self.port)}, log_path
        self._options = options | {"web": web, "worker": worker, "metrics_port": self.port}
        self._popen = None

    @property
    def pid(self):
        return self._popen.pid

    @property
    def alive(self):
        return self._popen is not None and self._popen.poll() is None

    def start(self, *, wait=True):
        # As a script, so that the package's test libraries are not loaded into the server.
        script = Path(__file__).with_name("server.py")
        with self._log_path.open("ab") as log:
            self._popen = subprocess.Popen(
                [sys.executable, "-P", script, json.dumps(self._options)],
                cwd=ROOT,
                env=self._env,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        if wait:
            self.wait_until_up()
        return self

    def wait_until_up(self):
        def answers():
            if not self.alive:
                raise RuntimeError(f"The server exited:\n{self._log_path.read_text()[-4000:]}")
            with contextlib.suppress(ConnectionError):
                return request("GET", f"{self.url}/healthz")

        eventually(answers)

    def kill(self):
        """As `kill -9`."""
        return self._end(signal.SIGKILL)

    def stop(self):
        """By SIGTERM. Returns the exit status."""
        return self._end(signal.SIGTERM)

    def _end(self, number):
        self._popen.send_signal(number)
        try:
            return self._popen.wait(PATIENCE)
        finally:
            self._popen.stdin.close()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)  # Its children.
