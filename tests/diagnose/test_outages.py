"""Outages by their shape, in made-up tools' words, and what looks like one but is not."""

from dataclasses import replace
from datetime import date

import pytest

from bot.diagnose.timeout import with_timeout
from bot.model.failure import Failure
from bot.rulebook.book import load_rulebook
from tests.diagnose.reading import OUTAGE, is_transient, read, read_job, texts, work
from tests.harness import logs
from tests.simulator.runner import Step, actions_log

TODAY = date(2026, 1, 1)
STACK = "\n".join(f"\tat shop.Fetcher.step{n}(Fetcher.java:{n})" for n in range(400))
FETCH_FAILED = "shopc: error: GET https://example.org/rates-1.2.zip: connection reset by peer"
RESET_OVER_TLS = "Error: read ECONNRESET\n    at TLSWrap.onStreamRead (node:stream:217:20)"
SHAPES = [
    "shopc: error: could not fetch {host}/rates.zip\n  Caused by: operation timed out",
    "shop.FetchException: cannot download {host}/rates.zip\n"
    + STACK
    + "\nCaused by: java.net.SocketException: Connection reset",
    "Fetching {host}/rates.zip\nError: read ECONNRESET",
    "Fetching {host}/rates.zip\nError: the server responded with 503",
    "Error: Failed to import '{host}/rates.js'\nCaused by: TypeError: failed: 522",
    "Error: request to {host}/rates failed\n  cause: HTTP 429",
    "Error: download of {host}/rates.zip failed:\n  Timeout awaiting 'request' for 600000ms",
    "+ get {host}/rates\n" + logs.traceback("http.client.IncompleteRead: 10 bytes read").output,
    'Error: Get "{host}/index.yaml": EOF',
    "error: GET {host}/rates - 502\nerror: rates@^1.2.0 failed to resolve",
    "Fetching {host}/rates\n/lib/net.rb:9:in 'get': 502 Bad Gateway (OpenURI::HTTPError)",
    "curl: (22) The requested URL returned error: 503\nCould not download {host}/rates.zip",
    'Traceback (most recent call last):\n  File "a.py", line 1, in <module>\n'
    '    urlopen("{host}/rates")\nConnectionResetError: [Errno 104] Connection reset by peer',
    "ShopError: socket hang up\n    at get (/shop/a.js:1:1) {{\n  rejectUnauthorized: true,\n"
    "  url: '{host}/rates',\n  hadError: false\n}}\n\nNode.js v20.1.0",
]
OWN_HOSTS = [
    "http://localhost:8080",
    "http://127.0.0.1:41725",
    "https://registry:5000",
    "http://172.17.0.2",
    "http://[::1]:80",
    "http://host.docker.internal",
]


def corroborating_rule(diagnosis):
    rule = load_rulebook().rule_to_corroborate("CI / test", diagnosis.headline, TODAY)
    return rule and rule.id


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: shape[-30:])
def test_a_failed_fetch_is_an_outage_only_if_its_host_is_outside_the_job(shape):
    assert is_transient(read_job(shape.format(host="https://example.org")))
    for host in OWN_HOSTS:
        diagnosis = read_job(shape.format(host=host))
        assert not is_transient(diagnosis)
        assert not corroborating_rule(diagnosis)


@pytest.mark.parametrize("rule", load_rulebook().flaky_rules, ids=lambda rule: rule.id)
def test_no_built_in_rule_excuses_a_request_to_the_jobs_own_server(rule):
    example = rule.examples.match[0]
    assert rule.matches(example)
    for own in (*OWN_HOSTS, "dial tcp 10.96.0.1:443", "ETIMEDOUT 10.0.0.7:443", "host='db'"):
        assert not rule.matches(f"{example}\n{own}")


@pytest.mark.parametrize(
    ("output", "rule"),
    [
        (
            "Running the smoke test\ncurl: (22) The requested URL returned error: 502",
            "server-failed",
        ),
        (f"Downloading rates\n{work(5)}\nError: read ECONNRESET", "connection-broke"),
        (
            f"ERROR: failed to solve: error writing layer: GET https://example.org\n{'-' * 80}"
            "\nRESPONSE 404: 404 The specified blob does not exist.\nERROR CODE: BlobNotFound",
            "missing-blob",
        ),
        ("OSError: [Errno 26] Text file busy: 'tool'", "program-in-use"),
        ("ERROR: failed to solve: failed to copy: blob sha256:0a1b not found", "missing-blob"),
    ],
)
def test_what_a_change_can_cause_too_excuses_nothing_by_itself(output, rule):
    diagnosis = read_job(output)
    assert not is_transient(diagnosis)
    assert corroborating_rule(diagnosis) == rule


@pytest.mark.parametrize(("step", "rule"), [("Run npm ci", "install-hung"), ("Run npm test", None)])
def test_a_hung_install_needs_corroboration(step, rule):
    diagnosis = with_timeout(read_job(work(3)), step)
    assert not is_transient(diagnosis)
    assert corroborating_rule(diagnosis) == rule


def test_no_rule_to_corroborate_fits_a_test():
    failure = Failure(line=1, text="Error: read ECONNRESET", signature="1")
    assert load_rulebook().rule_to_corroborate("", failure, TODAY)
    assert not load_rulebook().rule_to_corroborate("", replace(failure, test="a"), TODAY)


@pytest.mark.parametrize(
    "consequence",
    [
        "Error: Too many retries.",
        "ERROR: context canceled",
        "##[error]Failed to download after 3 attempts",
        "shop.InstallException: could not install rates-1.2.zip",
        "Error: could not download the price list from https://example.org/rates-1.2.zip",
        "ERROR: failed to solve: rpc error: code = Unknown desc = io: read/write on closed pipe",
        "error: failed to get `rates-1.2.zip`",
        "+ rates=\n+ exit 1",
        "Attempt 3 failed, sleeping 5s",
        "tar: rates-1.2.zip: Cannot open: No such file or directory",
    ],
)
def test_a_consequence_that_is_generic_or_names_the_fetch_belongs_to_the_outage(consequence):
    diagnosis = read_job(FETCH_FAILED, consequence)
    assert texts(diagnosis) == [FETCH_FAILED]
    assert is_transient(diagnosis)


@pytest.mark.parametrize(
    "other",
    [
        "Error: failed to download taxes-9.9.zip",
        "Error: could not get the ledger's total",
        "Error: could not install rates-1.2.zip: checksum mismatch",
        "shop.LedgerException: no rate for euros",
        "Installing packages\nError: build failed",
        "Error: tests failed with 3 errors",
        "tar: taxes-1.2.zip: Cannot open: No such file or directory",
        "Error: Command failed: diff -q a.js b.js\n    at run (/shop/a.js:1:1) {\n  status: 1\n}",
        "Error: build failed; cannot divide by zero",
        "Error: Command failed: ./a\n    at run (/shop/a.js:1:1) {\n  stderr: 'Error: no rate'\n}",
    ],
)
def test_any_other_failure_after_an_outage_is_its_own(other):
    assert not is_transient(read_job(FETCH_FAILED, other))


@pytest.mark.parametrize(
    "output",
    [
        "Downloading a.whl\nInstalled a\ncurl: (22) The requested URL returned error: 502",
        "Downloading https://example.org/a.zip\nRunning the smoke test\nError: read ECONNRESET",
        f"Downloading a.whl\nSuccessfully installed a\n{RESET_OVER_TLS}",
        "Error: reading failed: peer closed connection: https://docs.example.org/manual#eof",
        "Downloading a\na.rb:2:in 'get': uninitialized constant Errno::ECONNRESETT (NameError)",
        "error: could not load schema https://example.org/shop.json: unexpected EOF",
        "Error: invalid value for connectTimeout in download settings",
        "error: cannot find name 'ECONNRESET' while reading https://example.org/rates.ts",
        "Error: PUT https://example.org/a\n  status: 413\n  Caused by: connection reset",
        f"shop.RateException: no rate for euros\n\tat shop.Main.run(Main.java:3)\n{FETCH_FAILED}",
        f"fatal: couldn't find remote ref nope\n{FETCH_FAILED}",
        f"ERROR: the ledger has no total\nerror: metadata-generation-failed\n{FETCH_FAILED}",
        f"ERROR: the ledger has no column called total\n{work(1)}\n{FETCH_FAILED}",
    ],
    ids=lambda output: output[:30],
)
def test_a_download_nearby_makes_no_outage_of_another_error(output):
    assert not is_transient(read_job(output))


@pytest.mark.parametrize(
    "failure",
    [
        "shopc couldn't find its settings\nshop: 2 files\nmake: *** [Makefile:2: lint] Error 2",
        "remote: Permission to shop denied to the bot.\nshop: 2 files",
        "guide.shop:304 -- trailing whitespace",
        "Error: connect ECONNREFUSED 127.0.0.1:33095",
    ],
    ids=["its tool gave up", "a refusal", "a place in a file", "the job's own server"],
)
def test_an_outage_in_a_steps_clean_up_does_not_excuse_a_mere_complaint_before_it(failure):
    diagnosis = read_job(failure, FETCH_FAILED)
    assert failure.split("\n")[0] in texts(diagnosis)
    assert not is_transient(diagnosis)


@pytest.mark.parametrize(
    "remark",
    [
        "! Corepack is about to download https://example.org/pnpm-10.tgz",
        "ready.go:284: [debug] Deployment is not ready: shop",
        "shop/cart.py:40: 1 warning",
        "org.shop:shop.rates:1:compile (2 KB)",
        "org.shop:shop.rates:12.3 is kept",
        "[031] GET https://example.org:443/rates",
        "invoke-rc.d: policy-rc.d denied execution of start.",
        "No services need to be restarted.",
        "Unable to find image 'shop:9' locally",
        "Cache not found for input keys: shop",
    ],
    ids=lambda remark: remark[:20],
)
def test_what_passing_commands_say_neither_spoils_an_outage_nor_is_taken_for_a_cause(remark):
    assert is_transient(read_job(remark, work(2), "> Task :a FAILED", FETCH_FAILED))
    assert read_job(remark, work(2)).headline.generic


def test_a_download_over_tls_may_fail_after_others_have_ended():
    downloads = f"downloading a.zip\ndownloading b.zip\ndownloaded a.zip\n{work(5)}"
    assert is_transient(read_job(downloads, RESET_OVER_TLS))
    assert not is_transient(read_job(downloads, "Error: read ECONNRESET"))


@pytest.mark.parametrize(
    ("remark", "transient"),
    [
        ("cargo package failed; cannot weigh the crate", True),
        ("cargo test failed; cannot weigh the crate", False),
        ("shopc package failed; cannot weigh the crate", False),
    ],
)
def test_a_script_may_say_what_it_cannot_do_for_want_of_the_tool(remark, transient):
    error = "error: failed to prepare local package\n\nCaused by:\n  [28] Timeout was reached"
    assert is_transient(read_job(error, f"##[error]{remark}")) == transient


@pytest.mark.parametrize(("end", "transient"), [("DONE 0.3s", True), ("CANCELED", False)])
def test_an_error_in_a_stage_that_docker_finished_is_no_failure(end, transient):
    stage = f"#1 0.021 ERROR: the ledger has no column called total\n#1 {end}"
    assert is_transient(read_job(stage, work(3), FETCH_FAILED)) == transient


def test_the_summary_of_dockers_action_is_no_work_after_an_outage():
    error = "ERROR: failed to solve: failed to push: received unexpected HTTP status: 503"
    summary = "##[group]Check build summary support\nBuild summary supported!\n##[endgroup]"
    assert is_transient(read_job(error, "##[group]Reference\nb/b0/c1\n##[endgroup]", summary))


def test_a_cause_that_is_an_outage_does_not_excuse_an_assertion():
    assert not is_transient(read_job("java.lang.AssertionError: no rates", f"Caused by: {OUTAGE}"))


LOST_AGENT = f"""\
FATAL: command execution failed
java.nio.channels.ClosedChannelException
{STACK}
Caused: java.io.IOException: Backing channel 'linux-2' is disconnected.
{STACK}
FATAL: Unable to delete script file /tmp/jenkins1.sh
java.io.EOFException: nothing to read
Build step 'Execute shell' marked build as failure
ERROR: Step 'Publish' failed: no workspace for shop #3
Finished: FAILURE
"""


def test_nothing_that_a_job_says_after_losing_its_agent_is_a_failure():
    diagnosis = read(f"{work(50)}\n{LOST_AGENT}")
    assert [failure.rule for failure in diagnosis.failures] == ["agent-lost"]
    assert is_transient(diagnosis)


def test_a_lost_agent_excuses_no_test_before_or_after_it():
    test, lost = logs.pytest("test_a"), "Agent went offline during the build"
    assert not is_transient(read(f"{test.output}\n{LOST_AGENT}"))
    assert not is_transient(read_job(lost, test))
    assert not is_transient(read(actions_log(Step("./a", lost), test)))
    assert is_transient(read(actions_log(Step("./a", lost), Step("./b", "Error: no workspace"))))
