"""Tools that no rule knows. Their output here is made up, so that no rule ever will."""

import pytest

from tests.diagnose.reading import job, read_job, signatures, work
from tests.simulator.runner import Step, actions_log

CAUSE = "→"
OUTPUTS = {
    "a verdict among passes": """\
  ✓ reports an error for a missing price
→  ✗ adds up
  ✓ fails without a cart
3 checks, 1 failed""",
    "a place in a file": """\
Checking errors.shop
→   cart.shop:12:7: rate is never read
Total: 1 problem""",
    "the cause before advice and wrappers": """\
→Error: the ledger has no such column
Please see the manual, or report this error: https://example.org
shopc exited with code 2
Build failed.""",
    "the first of several complaints": """\
→[ERROR] the ledger is locked by the auditor
[ERROR] so the totals cannot be written""",
    "a message above its stack": """\
→shop.LedgerException: no rate
    at shop.ErrorHandler.fail(Handler.shop:3)
    at shop.Main.run(Main.shop:9)""",
    "the line under a heading": """\
Failing scenarios:

→    features/cart.story
Time: 3 s""",
    "an error over a warning": """\
→cannot open the ledger
WARNING: the cache is missing""",
    "not a count of nothing, a command or source code": """\
→the rate is out of range
+ echo 'ERROR: it went wrong'
  if (failed) {
0 errors""",
    "the nearer of two": f"""\
Error: no cache yet
{work(200)}
→Error: no ledger""",
    "a red line": """\
the cache is missing
→\x1b[31mthe ledger is missing\x1b[0m""",
    "a line that the runner marked": """\
the cache is missing
→##[error]Sign the agreement first""",
    "a broken link": """\
→  [L12] 404 https://example.org/gone
Wrote results.json""",
}


@pytest.mark.parametrize("case", OUTPUTS)
def test_the_likeliest_line_leads(case):
    lines = OUTPUTS[case].split("\n")
    cause = next(number for number, line in enumerate(lines) if line.startswith(CAUSE))
    diagnosis = read_job(OUTPUTS[case].replace(CAUSE, ""))
    first = read_job("the ledger is missing").headline.line
    assert diagnosis.headline.line == first + cause
    assert not diagnosis.headline.generic


def test_words_that_say_nothing_are_generic_and_come_with_the_tail():
    diagnosis = read_job("the ledger", "good bye")
    assert diagnosis.headline.generic
    assert diagnosis.tail == "the ledger\ngood bye\nProcess completed with exit code 1."


def test_a_line_that_the_passing_log_has_too_is_passed_over():
    lines = ["the ledger is missing", "ERROR: no metrics server after 31 tries"]
    passing = actions_log(Step("./ci.sh", "ERROR: no metrics server after 7 tries", 0))
    assert read_job(*lines).headline.text == lines[1]
    assert read_job(*lines, baseline=passing).headline.text == lines[0]


def test_a_baseline_hides_no_recognised_failure():
    error = "src/cart.c:3:5: error: 'rate' undeclared"
    assert read_job(error, baseline=job(error)).headline.text == error


@pytest.mark.parametrize("lines", ["Error: totals differ\ngot {}", "Error: no rates for:\n{}"])
def test_a_guess_is_signed_with_its_values_and_no_harmless_line(lines):
    def signed(value, before):
        return signatures(read_job(before, lines.format(value)))

    assert signed("euros", "reading the ledger") == signed("euros", "reading two ledgers")
    assert signed("euros", "reading the ledger") != signed("pounds", "reading the ledger")


def test_a_guess_is_signed_with_like_lines_however_many_and_far():
    verdicts = [f"✗ case {number}" for number in range(300)]
    assert signatures(read_job(*verdicts, work(50))) != signatures(
        read_job(*verdicts[:150], "✗ zero", *verdicts[150:], work(50))
    )


def test_a_marked_guess_does_not_hide_a_plain_error():
    marked = "##[error]Error: the ledger is missing"
    assert signatures(read_job(work(50), marked)) != signatures(
        read_job("ERROR: no rate for euros", work(50), marked)
    )


@pytest.mark.parametrize(("padding", "chosen"), [("é" * 300, 0), ("e" * 400, 1)])
def test_a_line_too_long_for_people_counts_for_less(padding, chosen):
    lines = [f"ERROR: no rate for {padding}", "ERROR: no rate for euros"]
    assert read_job(*lines).headline.text == lines[chosen]


@pytest.mark.parametrize(
    "verdict",
    [
        "shopc finished with problems (with warnings treated as errors).",
        "Aborted with 2 warnings in strict mode!",
        "Failing because there were warnings.",
    ],
)
def test_where_warnings_fail_the_step_each_of_them_is_signed(verdict):
    last = "WARNING: the rate for euros is a year old"
    on_trunk, on_pull = (
        read_job(f"WARNING: the rate for {money} is a year old", work(600), last, work(2), verdict)
        for money in ("yen", "pounds")
    )
    assert on_pull.headline.text == last
    assert signatures(on_pull) != signatures(on_trunk)
    assert read_job(last, work(2)).headline.generic
