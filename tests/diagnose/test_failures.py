"""Which lines of a failed step are failures. None may be lost, or hide behind an excuse."""

import pytest

from bot.diagnose.scan import retried_in
from bot.rulebook.book import load_rulebook
from tests.diagnose.reading import OUTAGE, is_transient, read, read_job, signatures, texts, work
from tests.harness import logs
from tests.simulator.runner import Step, actions_log

COMPILE_ERROR = "src/cart.c:3:5: error: 'rate' undeclared"
LINT = "src/cart.py:{}:8: F401 `os` imported but unused"


def test_a_failure_has_its_test_error_place_excerpt_and_command():
    (failure,) = read_job(logs.pytest(("test_total[a b]", "KeyError: 'x'"), line=7)).failures
    assert failure.text == "FAILED tests/test_cart.py::test_total[a b] - KeyError: 'x'"
    assert failure.test == "tests/test_cart.py::test_total[a b]"
    assert (failure.error_type, failure.message) == ("KeyError", "'x'")
    assert (failure.file, failure.file_line) == ("tests/test_cart.py", 7)
    assert ">       check(cart)" in failure.excerpt
    assert failure.reproduce == "pytest 'tests/test_cart.py::test_total[a b]'"


def test_tests_that_share_a_name_keep_their_own_errors():
    step = logs.pytest(("a.py::test_x", "KeyError: 1"), ("b.py::test_x", "TypeError: 2"))
    found = {failure.test: failure.error_type for failure in read_job(step).failures}
    assert found == {"a.py::test_x": "KeyError", "b.py::test_x": "TypeError"}


def test_no_command_is_suggested_whose_test_could_be_an_option():
    assert read_job("FAILED -pevil.py::test_a - oops").headline.reproduce is None


def test_a_cause_stands_for_its_wrappers_and_a_lone_wrapper_is_generic():
    wrapper = "make: *** [Makefile:3: all] Error 1"
    assert texts(read_job(COMPILE_ERROR, wrapper)) == [COMPILE_ERROR]
    for alone in (read_job(wrapper), read_job(), read_job("npm ERR! code ELIFECYCLE")):
        assert [failure.generic for failure in alone.failures] == [True]


def test_an_error_in_the_source_leads_the_exception_that_ends_its_build():
    diagnosis = read_job(COMPILE_ERROR, work(100), logs.traceback("RuntimeError: no build"))
    assert texts(diagnosis) == [COMPILE_ERROR, "RuntimeError: no build"]


def test_warnings_expected_failures_and_what_a_test_printed_are_not_failures():
    step = logs.pytest("test_a", before="src/cart.c:3:1: warning: unused variable 'error'")
    printed = f"{COMPILE_ERROR}\nXFAIL tests/test_cart.py::test_b - error 3\n====="
    diagnosis = read_job(step.output.replace("\n\n    def", f"\n{printed}\n    def"))
    assert [failure.test for failure in diagnosis.failures] == ["tests/test_cart.py::test_a"]


def test_a_test_that_passed_on_a_retry_is_only_a_sighting():
    diagnosis = read_job(logs.pytest_retried("test_b"), logs.pytest("test_a"))
    assert [failure.test for failure in diagnosis.failures] == ["tests/test_cart.py::test_a"]
    assert [failure.test for failure in diagnosis.retried] == ["tests/test_cart.py::test_b"]


def test_a_pass_on_a_retry_does_not_clear_a_namesake_in_another_package():
    diagnosis = read_job(
        "PASS cart.TestNew (re-run 1) (0.00s)",
        "=== FAIL: tax TestNew (re-run 1) (0.00s)\n    tax_test.go:3: got 2",
    )
    assert [failure.test for failure in diagnosis.failures] == ["TestNew"]


def test_the_warnings_of_a_passing_pytest_run_hide_no_later_error():
    passing = "=== warnings summary ===\n=== 3 passed, 1 warning in 1.0s ==="
    assert LINT.format(1) in texts(read_job(passing, LINT.format(1), logs.pytest("test_a")))


def test_a_test_that_failed_its_retries_too_is_a_failure():
    diagnosis = read_job("tests/test_cart.py::test_a RERUN [ 50%]", logs.pytest("test_a"))
    assert (len(diagnosis.failures), diagnosis.retried) == (1, ())


def test_retries_are_found_in_any_step_of_a_passing_log(tmp_path):
    path = tmp_path / "job.log"
    path.write_bytes(actions_log(logs.pytest_retried("test_b"), Step("./upload", "done", 0)))
    with path.open("rb") as log:
        (retried,) = retried_in(log, load_rulebook())
    assert retried.test == "tests/test_cart.py::test_b"


@pytest.mark.parametrize(
    ("lines", "unread"),
    [
        ([logs.pytest("test_a", "test_b")], 0),
        ([logs.pytest("test_a", counted=3)], 2),
        ([logs.pytest("test_a"), logs.pytest("test_b")], 0),
        (["FAILED a.py::test_a", "= 1 failed in 2.1s =", "= 1 failed in 2.1s ="], 0),
        (["FAILED a.py::test_a", "= 1 failed, 2 passed in 2.1s =", "= 1 failed in 0.5s ="], 1),
        ([logs.pytest_retried("test_b"), logs.pytest("test_a", counted=2)], 1),
        ([LINT.format(1), "Found 3 errors."], 2),
    ],
)
def test_failures_that_a_tool_counted_and_no_rule_found_are_unread(lines, unread):
    assert read_job(*lines).unread == unread


def test_one_more_of_the_same_error_counts():
    assert read_job(logs.lint(LINT.format(1))).headline.count == 1
    assert read_job(logs.lint(LINT.format(1), LINT.format(9))).headline.count == 2


@pytest.mark.parametrize(
    "lines",
    [
        [OUTAGE],
        [logs.apt_outage()],
        [work(50), OUTAGE, "make: *** [Makefile:3: all] Error 128"],
    ],
)
def test_an_outage_that_ended_the_step_is_transient(lines):
    assert is_transient(read_job(*lines))


@pytest.mark.parametrize(
    "real",
    [
        logs.pytest("test_a").output,
        logs.traceback().output,
        COMPILE_ERROR,
        "not ok 3 adds up",
        "FAIL adds up in euros",
        "ERROR: the ledger has no column called total",
    ],
    ids=lambda real: real[-20:],
)
@pytest.mark.parametrize("between", [0, 100])
def test_a_real_failure_beside_an_outage_is_never_transient(real, between):
    if between or not real.startswith("ERROR"):  # Right above an outage, that introduces it.
        assert not is_transient(read_job(real, work(between), OUTAGE))
    diagnosis = read_job(OUTAGE, work(between), real)
    assert not is_transient(diagnosis)
    assert diagnosis.headline.text != OUTAGE or not between


@pytest.mark.parametrize(
    "after",
    [
        work(100),
        "the totals are off by one",
        "ERROR: migration 12 is invalid. See the logs for more details",
        "Error: cannot resolve symbol rate",
        "Error: could not connect to localhost:5432",
    ],
    ids=lambda after: after[-20:],
)
def test_an_outage_that_the_step_got_past_excuses_nothing(after):
    assert not is_transient(read_job(OUTAGE, after))


@pytest.mark.parametrize("total", ["3 tests, 1 failed", "Test Suites: 1 failed", "2 specs failed"])
def test_an_outage_does_not_explain_a_total_of_failed_tests(total):
    assert not is_transient(read_job(total, OUTAGE))
    assert not is_transient(read_job(OUTAGE, total))
    assert is_transient(read_job("3 tests, 0 failed", OUTAGE))


def test_an_outage_does_not_stand_for_a_failure_that_shares_its_signature():
    remote, own = (
        f"NetError: connect ETIMEDOUT {to}" for to in ("203.0.113.7:443", "127.0.0.1:80")
    )
    assert is_transient(read_job(remote))
    assert texts(read_job(remote, own)) == [own]
    assert texts(read(actions_log(Step("./a", remote), Step("./b", own)))) == [own]


def test_a_total_does_not_stop_a_repositorys_rule_from_excusing_a_test():
    rules = "flaky: [{id: own, match: 'reaches staging'}]"
    diagnosis = read_job("✗ reaches staging", "3 tests, 1 failed", rules=rules)
    assert texts(diagnosis) == ["✗ reaches staging"]


def test_an_assertion_that_quotes_an_outage_is_not_transient():
    assert is_transient(read_job("HttpError: API rate limit exceeded"))
    assert not is_transient(read_job("AssertionError: API rate limit exceeded"))


def test_an_outage_inside_a_test_is_not_transient():
    assert not is_transient(read_job(logs.pytest("test_a", error=f"OSError: {OUTAGE}")))


@pytest.mark.parametrize(
    "more",
    ["ERROR: the ledger has no column called total", logs.traceback().output, COMPILE_ERROR],
    ids=lambda more: more[-20:],
)
def test_a_failure_after_a_known_one_is_listed_too(more):
    known = logs.pytest("test_a")
    assert signatures(read_job(known)) < signatures(read_job(known, more))


@pytest.mark.parametrize("known", [COMPILE_ERROR, "TypeError: rate is not a function"])
def test_an_unknown_frameworks_test_does_not_hide_behind_a_known_error(known):
    none, one, two = (
        signatures(read_job(*verdicts, work(40), known))
        for verdicts in ([], ["✗ adds up"], ["✗ adds up", "✗ ships"])
    )
    assert not one <= none
    assert not two <= one


def test_a_repositorys_own_rule_wins_the_line():
    rules = r"failures: [{id: own, kind: test, match: 'error: (?P<test>\S+) undeclared'}]"
    (failure,) = read_job(COMPILE_ERROR, rules=rules).failures
    assert (failure.rule, failure.test) == ("own", "'rate'")


def test_secrets_are_in_no_part_of_a_diagnosis():
    token = "ghp_" + "a1B2" * 9
    step = logs.pytest((f"test_a[{token}]", f"OSError: https://me:hunter2@example.org {token}"))
    diagnosis = repr(read_job(step, f"ERROR: refused {token}"))
    assert "example.org" in diagnosis
    assert token not in diagnosis
    assert "hunter2" not in diagnosis
