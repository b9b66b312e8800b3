import json

import pytest

from bot.web.webhook import BODY_LIMIT
from tests.harness import logs


def post(bot, body, event="pull_request", **changes):
    headers = bot.github.webhooks.headers(event, body) | {
        name.replace("_", "-"): value for name, value in changes.items()
    }
    return bot.post("/webhook", body, headers={k: v for k, v in headers.items() if v is not None})


@pytest.fixture
def opened(bot, repo):
    with bot.github.webhooks.held(copies=0) as held:
        repo.open_pull()
    return json.dumps(held[-1].payload).encode()


@pytest.mark.parametrize("signature", [None, "", "sha256=" + "0" * 64, "sha1=00", "sha256=é"])
def test_a_wrong_or_missing_signature_is_refused_and_nothing_is_done(bot, opened, signature):
    assert post(bot, opened, X_Hub_Signature_256=signature).status == 401
    bot.settle()
    assert not bot.github.calls


@pytest.mark.parametrize(
    "body",
    [b"", b"{", b"[]", b"null", b"\xff", b"[" * 100_000, b'{"installation": {"id": 1}}'],
    ids=lambda body: repr(body[:12]),
)
def test_a_malformed_body_gets_400(bot, body):
    assert post(bot, body).status == 400


@pytest.mark.parametrize("header", ["X_GitHub_Event", "X_GitHub_Delivery"])
def test_a_missing_header_gets_400(bot, opened, header):
    assert post(bot, opened, **{header: None}).status == 400


def test_a_request_that_cannot_be_parsed_gets_400_and_is_not_quoted_in_the_log(bot, opened):
    assert post(bot, opened, Content_Encoding="gzip").status == 400
    assert bot.get(f"/-/signed-in?code=hunter2&state={'x' * 9000}").status == 400
    bot.settle()
    assert "hunter2" not in bot.log_path.read_text()


def test_a_body_may_have_25_mb_and_no_more(bot, opened):
    assert post(bot, opened.ljust(BODY_LIMIT)).status == 202
    assert post(bot, b"", Content_Length=str(BODY_LIMIT + 1)).status == 413


@pytest.mark.parametrize("event", ["ping", "star"])
def test_an_event_of_no_interest_is_acknowledged_and_dropped(bot, opened, event):
    assert post(bot, opened, event).status == 202
    bot.settle()
    assert not bot.github.calls


def test_a_hook_may_send_forms(bot, repo):
    bot.github.webhooks.as_form = True
    pull = repo.open_pull()
    pull.run({"test": logs.pytest("test_total")})
    bot.settle()
    assert "test_total" in pull.sticky.body


def test_without_credentials_it_starts_refuses_webhooks_and_says_what_to_do(start_bot):
    bot = start_bot(credentials=False)
    refusal = post(bot, b"{}", "ping")
    assert (refusal.status, "register" in refusal.text) == (401, True)
    assert (bot.health()["ok"], bot.health()["configured"]) == (True, False)
    assert any("/setup" in record["message"] for record in bot.log)
    assert bot.stop() == 0


def test_without_a_secret_no_webhook_is_accepted(start_bot):
    bot = start_bot(env={"GITHUB_WEBHOOK_SECRET": None}, worker=False)
    refusal = post(bot, b"{}", "ping")
    assert (refusal.status, "GITHUB_WEBHOOK_SECRET" in refusal.text) == (401, True)
