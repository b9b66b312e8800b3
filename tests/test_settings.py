import os
import stat

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from bot.settings import Credentials, Settings, SettingsError, load_settings

PEM = (
    rsa.generate_private_key(65537, 2048)
    .private_bytes(
        serialization.Encoding.PEM,
        serialization.PrivateFormat.TraditionalOpenSSL,
        serialization.NoEncryption(),
    )
    .decode()
    .strip()
)
APP = {"GITHUB_APP_ID": "7", "GITHUB_PRIVATE_KEY": PEM}


@pytest.fixture
def load(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.lower() in Settings.model_fields:
            monkeypatch.delenv(name)

    def load(**variables):
        for name, value in ({"WHYRED_DATA_DIR": tmp_path} | variables).items():
            monkeypatch.setenv(name, str(value))
        return load_settings()

    return load


def test_nothing_needs_setting_and_an_empty_variable_is_unset(load, tmp_path):
    settings = load(PORT="", DATABASE_URL="", GITHUB_APP_ID="")
    assert (settings.port, settings.credentials()) == (8080, None)
    assert settings.database == f"sqlite:///{tmp_path}/whyred.db"


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"PORT": "http"}, "PORT"),
        ({"PORT": "70000"}, "PORT"),
        ({"GITHUB_API_URL": "git.example.org"}, "GITHUB_API_URL"),
        ({"WHYRED_PUBLIC_URL": "https://example.org:x"}, "WHYRED_PUBLIC_URL"),
        ({"DATABASE_URL": "mysql://me:hunter2@example.org/db"}, "DATABASE_URL"),
        ({"DATABASE_URL": "sqlite:///:memory:"}, "DATABASE_URL"),
        ({"WHYRED_RETENTION_DAYS": "59"}, "WHYRED_RETENTION_DAYS"),
        ({"WHYRED_PUBLIC_PAGES": "maybe"}, "WHYRED_PUBLIC_PAGES"),
        ({"WHYRED_LOG_LEVEL": "loud"}, "WHYRED_LOG_LEVEL"),
        ({"GITHUB_APP_ID": "7"}, "GITHUB_PRIVATE_KEY"),
        ({"GITHUB_PRIVATE_KEY": PEM}, "GITHUB_APP_ID"),
        (APP | {"GITHUB_APP_ID": "my-app"}, "GITHUB_APP_ID"),
        (APP | {"GITHUB_PRIVATE_KEY": PEM[:500]}, "GITHUB_PRIVATE_KEY"),
        (APP | {"GITHUB_PRIVATE_KEY_PATH": "key.pem"}, "not both"),
        (APP | {"GITHUB_CLIENT_SECRET": "hunter2"}, "GITHUB_CLIENT_ID"),
        ({"GITHUB_APP_ID": "7", "GITHUB_PRIVATE_KEY_PATH": "absent"}, "GITHUB_PRIVATE_KEY_PATH"),
        ({"GITHUB_APP_ID": "7", "GITHUB_PRIVATE_KEY_PATH": PEM}, "GITHUB_PRIVATE_KEY_PATH"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_setting_gets_one_line_that_names_it_and_no_secret(load, variables, named):
    with pytest.raises(SettingsError, match=named) as raised:
        load(**variables).credentials()
    assert not any(text in str(raised.value) for text in ("\n", "hunter2", PEM[40:60]))


@pytest.mark.parametrize(
    "key", [PEM.replace("\n", "\\n"), PEM.replace("\n", "\\r\\n"), f'"{PEM}"', f"\n{PEM}\n\n"]
)
def test_a_key_is_read_as_people_paste_it(load, key):
    assert load(**APP | {"GITHUB_PRIVATE_KEY": key}).credentials().private_key == PEM


def test_a_key_file_may_be_saved_on_windows(load, tmp_path):
    path = tmp_path / "key.pem"
    path.write_text(PEM, encoding="utf-8-sig", newline="\r\n")
    assert load(GITHUB_APP_ID=7, GITHUB_PRIVATE_KEY_PATH=path).credentials().private_key == PEM


@pytest.mark.parametrize(
    ("api", "web"),
    [
        ("", "https://github.com"),
        ("https://git.example.org/api/v3/", "https://git.example.org"),
        ("https://api.example.org/api/v3", "https://api.example.org"),
        ("https://api.acme.example.org", "https://acme.example.org"),
    ],
)
def test_the_web_url_follows_the_api_url(load, api, web):
    assert load(GITHUB_API_URL=api).web_url == web


def test_saved_credentials_are_private_and_yield_to_the_environment(load):
    saved = Credentials(app_id=8, private_key=PEM, webhook_secret="hunter2")
    load().save_credentials(saved)
    assert stat.S_IMODE(load().credentials_path.stat().st_mode) == 0o600
    assert load().credentials() == saved
    assert "hunter2" not in repr(saved)
    assert load(**APP).credentials().app_id == 7


@pytest.mark.parametrize("text", ["", "[]", '{"app_id": 1}', '{"app_id": 1, "private_key": "x"}'])
def test_a_broken_credentials_file_is_named(load, text):
    load().credentials_path.write_text(text)
    with pytest.raises(SettingsError, match=r"credentials\.json"):
        load().credentials()
