import asyncio
import os
import signal
import subprocess
import sys
import time
from contextlib import closing
from functools import partial

import pytest

from bot.sandbox.processes import OverBudget, ProcessPool, WorkFailed, start_early


def spin():
    while True:
        pass


def hang(pid_file):
    pid_file.with_suffix(".new").write_text(str(os.getpid()))
    pid_file.with_suffix(".new").rename(pid_file)
    time.sleep(600)


async def pid_in(pid_file):
    async with asyncio.timeout(60):
        while not pid_file.exists():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
    return int(pid_file.read_text())


@pytest.fixture
def pool():
    pool = ProcessPool(most=3, idle=2)
    yield pool
    pool.close()


async def test_a_child_is_used_again(pool):
    assert await pool.run(os.getpid, 5) == await pool.run(os.getpid, 5) != os.getpid()


def has_imported(module):
    return module in sys.modules


async def test_a_child_that_was_started_early_serves_the_next_pool_alone():
    start_early("colorsys", 1)
    for is_first in (True, False):
        with closing(ProcessPool(most=1, idle=1)) as pool:
            assert await pool.run(partial(has_imported, "colorsys"), 5) is is_first


async def test_work_over_its_budget_fails_alone(pool):
    slow, patient = await asyncio.gather(
        pool.run(spin, 0.1), pool.run(partial(time.sleep, 0.5), 0.1), return_exceptions=True
    )
    assert isinstance(slow, OverBudget)
    assert patient is None
    assert await pool.run(partial(abs, -1), 5) == 1


async def test_a_killed_child_fails_only_its_own_work(pool, tmp_path):
    doomed = asyncio.create_task(pool.run(partial(hang, tmp_path / "a"), 5))
    other = asyncio.create_task(pool.run(partial(hang, tmp_path / "b"), 5))
    other_pid = await pid_in(tmp_path / "b")
    os.kill(await pid_in(tmp_path / "a"), signal.SIGKILL)
    with pytest.raises(WorkFailed, match="status -9"):
        await doomed
    assert not other.done()

    other.cancel()
    with pytest.raises(asyncio.CancelledError):
        await other
    with pytest.raises(ProcessLookupError):
        os.kill(other_pid, 0)


async def test_a_child_killed_while_idle_is_replaced(pool):
    pid = await pool.run(os.getpid, 5)
    os.kill(pid, signal.SIGKILL)
    await asyncio.to_thread(os.waitid, os.P_PID, pid, os.WEXITED | os.WNOWAIT)
    assert await pool.run(os.getpid, 5) != pid


async def test_an_exception_is_reported_without_its_text(pool):
    with pytest.raises(WorkFailed, match="ValueError") as raised:
        await pool.run(partial(int, "hunter2"), 5)
    assert "hunter2" not in str(raised.value)


async def test_closing_is_not_blamed_on_the_work(pool, tmp_path):
    work = asyncio.create_task(pool.run(partial(hang, tmp_path / "pid"), 5))
    await pid_in(tmp_path / "pid")
    pool.close()
    with pytest.raises(RuntimeError, match="closed"):
        await work


PARENT = """
import asyncio, functools, pathlib, sys
from bot.sandbox.processes import ProcessPool
from tests.sandbox.test_processes import hang
asyncio.run(ProcessPool(most=1, idle=1).run(functools.partial(hang, pathlib.Path(sys.argv[1])), 5))
"""


def test_a_busy_child_dies_with_its_parent(tmp_path, pytestconfig):
    command = [sys.executable, "-c", PARENT, tmp_path / "pid"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, cwd=pytestconfig.rootpath) as parent:
        asyncio.run(pid_in(tmp_path / "pid"))
        parent.kill()
        # The child shares this pipe, so it ends only when both are gone.
        assert parent.communicate(timeout=30) == (None, b"")
