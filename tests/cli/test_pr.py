"""`whyred pr` before it calls GitHub. `scenarios/test_pr_command.py` has the rest."""

from unittest.mock import Mock

import pytest
import typer

from bot.cli import pr


@pytest.mark.parametrize(
    ("api_url", "pull", "refused"),
    [
        ("", "https://git.example.org/acme/shop/pull/1", True),
        ("", "https://www.GitHub.com/acme/shop/pull/1", False),
        ("", "acme/shop#1", False),
        ("https://proxy.example.org", "https://git.example.org/acme/shop/pull/1", False),
    ],
)
def test_another_hosts_token_does_not_go_to_github_by_default(monkeypatch, api_url, pull, refused):
    monkeypatch.setenv("GITHUB_API_URL", api_url)
    monkeypatch.setenv("GITHUB_TOKEN", "hunter2")
    monkeypatch.setattr(pr, "open_services", Mock(side_effect=InterruptedError))
    with pytest.raises(typer.BadParameter if refused else InterruptedError):
        pr.pr(pull)
