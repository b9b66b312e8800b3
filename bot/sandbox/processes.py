"""Child processes that run a function under a budget of CPU and memory, and can be lost.

`concurrent.futures` will not do: one dead child breaks its whole pool.
"""

import asyncio
import atexit
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from typing import Any, TypeVar

_T = TypeVar("_T")
_Call = tuple[float, Callable[[], Any]]

MEMORY_LIMIT = 2**30
BUILTIN_PROCESSES = min(max(os.cpu_count() or 1, 2), 4)
"""That scan under the built-in rules."""


class WorkFailed(Exception):
    """The function raised, or its process was killed."""


class OverBudget(WorkFailed):
    pass


_started_early: list["_Child"] = []


def start_early(module: str, count: int) -> None:
    """Children that import `module` while the parent imports its own. The next pool takes them."""
    _started_early.extend(_Child(module) for _ in range(count))
    atexit.register(_stop_unused)


def _stop_unused() -> None:
    while _started_early:
        _started_early.pop().stop()


class ProcessPool:
    """Starts a child for each call that finds none idle. Callers keep within `most` calls."""

    def __init__(self, *, most: int, idle: int) -> None:
        self._max_idle = idle
        self._idle = _started_early.copy()
        _started_early.clear()
        self._busy: set[_Child] = set()
        self._threads = ThreadPoolExecutor(most, thread_name_prefix="child")
        self._closed = False

    async def run(self, work: Callable[[], _T], cpu_seconds: float) -> _T:
        """`work` must be picklable, as a `partial` of a module's function is."""
        self._require_open()
        child = self._take()
        self._busy.add(child)
        try:
            loop = asyncio.get_running_loop()
            result: _T = await loop.run_in_executor(self._threads, child.call, (cpu_seconds, work))
        except BaseException:
            child.stop()
            self._require_open()  # A shutdown is not the work's fault, and must not be stored so.
            raise
        finally:
            self._busy.discard(child)
        if len(self._idle) < self._max_idle and not self._closed:
            self._idle.append(child)
        else:
            child.stop()
        return result

    def close(self) -> None:
        self._closed = True
        for child in (*self._idle, *self._busy):
            child.stop()
        self._idle.clear()
        self._threads.shutdown()

    def _require_open(self) -> None:
        if self._closed:
            raise RuntimeError("the process pool is closed")

    def _take(self) -> "_Child":
        while self._idle:
            child = self._idle.pop()
            if child.alive:
                return child
            child.stop()
        return _Child()


class _Child:
    def __init__(self, module: str = __name__) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as m; m.serve_calls({module!r})"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        assert self._process.stdin and self._process.stdout
        self._calls, self._answers = self._process.stdin, self._process.stdout

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, call: _Call) -> Any:
        request = pickle.dumps(call)
        try:
            self._calls.write(request)
            self._calls.flush()
            succeeded, answer = pickle.load(self._answers)
        except (EOFError, OSError, pickle.UnpicklingError):
            self._process.kill()
            if self._process.wait() == -signal.SIGPROF:
                raise OverBudget(f"it needed over {call[0]:.3g} s of CPU") from None
            raise WorkFailed(f"its process ended with status {self._process.returncode}") from None
        if not succeeded:
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(BrokenPipeError):
            self._calls.close()


def serve_calls(module: str) -> None:
    """The child's main loop. It imports `module` before it is asked for anything."""
    # Hosts signal every process at once, but it is for the parent to finish or give up a call.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if sys.platform == "linux":  # Elsewhere the limit is refused or ignored.
        import resource

        with suppress(ValueError):  # The host's own limit is lower.
            resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT, MEMORY_LIMIT))
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    import_module(module)
    calls: queue.SimpleQueue[_Call] = queue.SimpleQueue()
    threading.Thread(target=_read_calls, args=(calls,), daemon=True).start()
    while True:
        answers.write(_answer(*calls.get()))
        answers.flush()


def _answer(cpu_seconds: float, work: Callable[[], Any]) -> bytes:
    # SIGPROF has no handler, so it ends the process even in the middle of RE2's code.
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        return pickle.dumps((True, work()))
    except MemoryError:
        return pickle.dumps((False, OverBudget(f"it needed over {MEMORY_LIMIT >> 20} MiB")))
    except Exception as error:
        # Its message could quote a log that is not yet redacted.
        stack = "".join(traceback.format_tb(error.__traceback__))
        return pickle.dumps((False, WorkFailed(f"it raised {type(error).__name__}\n{stack}")))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _read_calls(calls: queue.SimpleQueue[_Call]) -> None:
    """The pipe closes however the parent ends, even by `kill -9`, and the child ends with it."""
    try:
        while True:
            calls.put(pickle.load(sys.stdin.buffer))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    os._exit(1)
