"""What the App needs from GitHub, and registering one that has it."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.github.app import GitHubApp
from bot.settings import Credentials

PERMISSIONS = {
    "actions": "write",
    "checks": "write",
    "contents": "read",
    "issues": "write",
    "merge_queues": "read",
    "metadata": "read",
    "pull_requests": "write",
    "statuses": "read",
}
# Installation events always arrive, and GitHub rejects a manifest that names them.
EVENTS = (
    *("check_run", "issue_comment", "issues", "merge_group", "public", "pull_request"),
    *("push", "repository", "status", "workflow_job", "workflow_run"),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Registration:
    name: str
    install_url: str
    permissions: Mapping[str, str]
    events: frozenset[str]


def lacking(granted: Mapping[str, str]) -> list[str]:
    return [
        f"{name}: {level}"
        for name, level in PERMISSIONS.items()
        if granted.get(name) not in (level, "write")
    ]


def manifest(public_url: str, *, registered_url: str, signed_in_url: str) -> dict[str, object]:
    return {
        # No two Apps may share a name. GitHub's form lets it be changed.
        "name": f"whyred-{secrets.token_hex(3)}",
        "description": "Says on every pull request why CI is red, and whether it is your change.",
        "url": public_url,
        "public": False,
        "hook_attributes": {"url": f"{public_url}/webhook", "active": True},
        "redirect_url": registered_url,
        "callback_urls": [signed_in_url],
        "setup_url": f"{public_url}/",
        "default_permissions": PERMISSIONS,
        "default_events": EVENTS,
    }


def manifest_form_url(github: GitHubApp, organisation: str | None) -> str:
    account = f"/organizations/{organisation}" if organisation else ""
    return f"{github.web_url}{account}/settings/apps/new"


async def redeem(github: GitHubApp, code: str) -> tuple[Credentials, Registration]:
    """The code works once, within an hour."""
    data = await github.with_token(None).post("/app-manifests/{code}/conversions", code=code)
    credentials = Credentials(
        app_id=data["id"],
        private_key=data["pem"],
        webhook_secret=data.get("webhook_secret"),
        client_id=data.get("client_id"),
        client_secret=data.get("client_secret"),
    )
    return credentials, _registration_from(data)


async def set_webhook_secret(github: GitHubApp) -> str:
    secret = secrets.token_hex(20)
    await github.as_app().patch("/app/hook/config", {"secret": secret})
    return secret


async def set_webhook_url(github: GitHubApp, url: str) -> None:
    await github.as_app().patch("/app/hook/config", {"url": url})


async def registration(github: GitHubApp) -> Registration:
    return _registration_from(await github.as_app().get("/app"))


def _registration_from(data: Mapping[str, Any]) -> Registration:
    return Registration(
        name=data["name"],
        # Enterprise Server keeps Apps under another path than github.com does.
        install_url=f"{data['html_url']}/installations/new",
        permissions=data["permissions"],
        events=frozenset(data["events"]),
    )
