"""A signature survives what varies from run to run, and nothing else."""

from datetime import datetime

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from bot.diagnose.signature import sign
from tests.diagnose.reading import read_job, signatures
from tests.harness import logs


def hexes(length):
    digits = st.text("0123456789abcdef", min_size=length, max_size=length)
    # One of digits alone, or of letters alone, cannot be told from a number or a word.
    return digits.filter(lambda text: not text.isdigit() and not text.isalpha())


def shaped(template, *parts):
    return st.tuples(*parts).map(lambda values: template.format(*values))


MOMENTS = st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1))  # noqa: DTZ001
NUMBERS, PORTS = st.integers(1, 99_999), st.integers(1024, 65_535)
WORDS = st.text("ghijklmnopqrstuvwxyz", min_size=3, max_size=8)
RANDOM_NAMES = st.text("abcdefghijklmnopqrstuvwxyz0123456789_", min_size=8, max_size=8)
WORKSPACES = st.builds(
    str.format,
    st.sampled_from(["/home/runner/work/{0}/{0}/", "/__w/{0}/{0}/", "/srv/r/_work/{0}/{0}/", ""]),
    WORDS,
)
NOISE = {
    "time": shaped("at {:%Y-%m-%dT%H:%M:%S.%fZ}", MOMENTS),
    "date in words": shaped("on {:%a %b %d %H:%M:%S %Y}", MOMENTS),
    "HTTP date": shaped("since {:%a, %d %b %Y %H:%M:%S} GMT", MOMENTS),
    "duration": shaped("after {:.2f}{}", st.floats(0, 999), st.sampled_from(["s", "ms", " s"])),
    "long duration": shaped("in {}m{}s", st.integers(0, 59), st.integers(0, 59)),
    "UUID": shaped("for {}", st.uuids()),
    "container": shaped("in container {}", hexes(64) | hexes(12)),
    "commit": shaped("at commit {}", hexes(40)),
    "pointer": shaped("<Cart object at 0x7f{}>", hexes(10)),
    "address": shaped("to {}:{}", st.ip_addresses(v=4), PORTS),
    "IPv6 address": shaped("to [{}]:{}", st.ip_addresses(network="2001:db8::/32"), PORTS),
    "port": shaped("on localhost:{}", PORTS),
    "process": shaped("(pid {})", NUMBERS),
    "temporary file": shaped("in /tmp/tmp{}/cart.json", RANDOM_NAMES),
    "pytest's folder": shaped("in /tmp/pytest-of-ci/pytest-{}/test_a0/cart.json", NUMBERS),
    "script": shaped("from /home/runner/work/_temp/{}.sh", st.uuids()),
    "workspace": shaped("in {}src/cart.py", WORKSPACES),
    "line": shaped("at src/cart.py:{}:{}", NUMBERS, NUMBERS),
    "size": shaped("using {} MB", NUMBERS),
    "measure": shaped("loss 0.{:06} is not less than 0.5", NUMBERS),
}
FORMS = {
    "a test": lambda message: logs.pytest("test_a", error=f"OSError: {message}"),
    "an exception": lambda message: logs.traceback(f"OSError: {message}"),
    "a compiler's error": lambda message: f"src/cart.c:3:5: error: {message}",
    "a guess": lambda message: f"ERROR: {message}",
}


def signed(form, message):
    return signatures(read_job(FORMS[form](message)))


@pytest.mark.parametrize("kind", NOISE)
@given(data=st.data())
def test_noise_is_masked(kind, data):
    first, second = (f"no ledger {data.draw(NOISE[kind])}" for _ in range(2))
    assert sign("test_a", "OSError", first) == sign("test_a", "OSError", second)


@given(st.sampled_from(list(FORMS)), st.lists(st.sampled_from(list(NOISE)), max_size=3), st.data())
def test_a_failure_in_a_log_is_known_by_its_words_whatever_the_noise(form, kinds, data):
    def message(word):
        return ", ".join([f"no such thing as {word}", *(data.draw(NOISE[kind]) for kind in kinds)])

    assert signed(form, message("euros")) == signed(form, message("euros"))
    assert signed(form, message("euros")) != signed(form, message("pounds"))


@given(
    st.sampled_from(
        ["assert {} == 3", "expected 5, got {}", "status code {}", "error E{}", "assert [{}] == []"]
    ),
    st.integers(-(10**9), 10**9),
    st.integers(-(10**9), 10**9),
)
def test_asserted_values_and_codes_stay(template, first, second):
    assume(first != second)
    assert sign("t", "", template.format(first)) != sign("t", "", template.format(second))


@given(WORDS, WORDS)
def test_the_test_its_parameters_and_the_errors_type_stay(first, second):
    assume(first != second)

    def three(word):
        steps = (
            logs.pytest(f"test_{word}"),
            logs.pytest(f"test_a[{word}]"),
            logs.pytest("test_a", error=f"X{word}Error: no"),
        )
        return {read_job(step).headline.signature for step in steps}

    assert len(three(first) | three(second)) == 6


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("assert 0.12345 == 0.5", "assert 0.12346 == 0.5"),
        ("exit code 0xC0000005", "exit code 0xC0000135"),
        ("requires shop==1.2.3.4", "requires shop==1.2.3.5"),
        ("cannot open /tmp/tmpab12cd34/a.json", "cannot open /tmp/tmpab12cd34/b.json"),
        ("cannot open /__w/a/a/src/cart.py", "cannot open /__w/a/a/src/tax.py"),
        ("assert '2024-01-01' == '2024-01-02'", "assert '2024-01-01' == '2024-01-03'"),
    ],
)
def test_what_only_looks_like_noise_stays(first, second):
    assert sign("t", "", first) != sign("t", "", second)


def test_a_tests_parameters_are_never_masked():
    assert signatures(read_job(logs.pytest("test_a[5s]"))) != signatures(
        read_job(logs.pytest("test_a[6s]"))
    )


def test_values_below_the_first_line_of_an_error_count():
    def signed(value):
        error = f"AssertionError: totals differ\nassert {value} == 3"
        return signatures(read_job(logs.pytest("test_a", error=error)))

    assert signed(1) != signed(2)


def test_a_lint_error_is_known_by_its_file_and_not_its_line():
    def signed(file, line):
        return signatures(read_job(f"{file}:{line}:8: F401 `os` imported but unused"))

    assert signed("a.py", 1) == signed("a.py", 40) != signed("b.py", 1)
