"""What failing tools print, as steps for the simulator's jobs."""

import re

from tests.simulator import Step
from tests.simulator.runner import WORKSPACE

FILE = "tests/test_cart.py"
ERROR = "AssertionError: the total is wrong"

_SESSION = f"""\
============================= test session starts ==============================
platform linux -- Python 3.12.7, pytest-8.3.3, pluggy-1.5.0
rootdir: {WORKSPACE}
collected 40 items

"""


def _test_id(test):
    return test if "::" in test else f"{FILE}::{test}"


def pytest(*tests, error=ERROR, line=42, before="", counted=None):
    """Each test is a name, a whole id, or a pair of that and its own error.

    `before` is printed first. `counted` is the summary's number of failures, if not the true one.
    """
    pairs = [test if isinstance(test, tuple) else (test, error) for test in tests]
    pairs = [(_test_id(test), error) for test, error in pairs]
    lines = [f"{pairs[0][0].partition('::')[0]} ....{'F' * len(pairs)}.... [100%]", ""]
    lines.append(" FAILURES ".center(80, "="))
    for test, error in pairs:
        file, _, name = test.partition("::")
        function = re.sub(r"\[.*|.*::", "", name)
        lines += [
            f" {name.replace('::', '.')} ".center(80, "_").removeprefix(" "),
            "",
            f"    def {function}():",
            ">       check(cart)",
            *(f"E       {part}" for part in error.split("\n")),
            "",
            f"{file}:{line}: {error.partition(':')[0]}",
        ]
    lines.append(" short test summary info ".center(80, "="))
    lines += [f"FAILED {test} - {error.splitlines()[0]}" for test, error in pairs]
    lines.append(f" {counted or len(pairs)} failed, 38 passed in 3.21s ".center(80, "="))
    return Step("pytest", (before and f"{before}\n") + _SESSION + "\n".join(lines))


def pytest_retried(test):
    """A test that failed and then passed under pytest-rerunfailures. For `passed(...)`."""
    test = _test_id(test)
    summary = " 40 passed, 1 rerun in 3.21s ".center(80, "=")
    return Step("pytest -v", f"{_SESSION}{test} RERUN [ 50%]\n{test} PASSED [ 50%]\n\n{summary}", 0)


def pytest_hang(test):
    """For `timed_out(...)`: the test has started and never ends."""
    return Step("pytest -v", f"{_SESSION}{FILE}::test_empty PASSED [  2%]\n{_test_id(test)} ")


def traceback(error="KeyError: 'price'", file="scripts/build.py", line=12):
    output = f"""\
Traceback (most recent call last):
  File "{WORKSPACE}/{file}", line {line}, in <module>
    main()
{error}"""
    return Step(f"python {file}", output)


def lint(*problems):
    """Each as ruff prints it: "src/cart.py:3:8: F401 `os` imported but unused"."""
    count = f"Found {len(problems)} error{'s' * (len(problems) != 1)}."
    return Step("ruff check --output-format concise", "\n".join([*problems, count]))


def apt_outage(address="203.0.113.7", package="libpq5_16.4-1_amd64"):
    pool = "http://mirror.example.org/ubuntu"
    output = f"""\
Reading package lists...
Building dependency tree...
Need to get 1,204 kB of archives.
Err:1 {pool} noble/main amd64 {package.partition("_")[0]} amd64
  503  Service Unavailable [IP: {address} 80]
E: Failed to fetch {pool}/pool/main/{package}.deb  503  Service Unavailable [IP: {address} 80]
E: Unable to fetch some archives, maybe run apt-get update or try with --fix-missing?"""
    return Step("sudo apt-get install -y libpq-dev", output, 100)


PIP_RETRY = (
    "WARNING: Retrying (Retry(total=4, connect=None, read=None, redirect=None, status=None)) after "
    "connection broken by 'ReadTimeoutError(\"HTTPSConnectionPool(host='index.example.org', "
    "port=443): Read timed out. (read timeout=15)\")': /simple/requests/\n"
    "Successfully installed requests-2.32.3"
)


def exit_code_only(code=1):
    return Step("./ci/check.sh", "", code)


def unrecognised(last_words="the frobnicator gave up on widget seven"):
    return Step("./ci/frobnicate.sh", f"frobnicating 9 widgets\n{last_words}")


def missing_artifact(name="dist"):
    message = f"##[error]Unable to download artifact(s): Artifact not found for name: {name}"
    return Step("actions/download-artifact@v4", f"Downloading single artifact\n{message}", 0)
