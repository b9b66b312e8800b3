"""The App, its installations, and whoever holds a token."""

import functools
import secrets
import time
from dataclasses import dataclass, field

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.simulator.common import Refusal, identity, stamp, story, user_json
from tests.simulator.limits import Budget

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
EVENT_PERMISSIONS = {
    "check_run": "checks",
    "check_suite": "checks",
    "issue_comment": "issues",
    "issues": "issues",
    "label": "metadata",
    "member": "members",
    "merge_group": "merge_queues",
    "public": "metadata",
    "pull_request": "pull_requests",
    "push": "contents",
    "repository": "metadata",
    "status": "statuses",
    "workflow_job": "actions",
    "workflow_run": "actions",
}
ALWAYS_SENT = ("installation", "installation_repositories", "ping")
_LONG_AGO = {"created_at": "2020-01-01T00:00:00Z", "updated_at": "2020-01-01T00:00:00Z"}


@functools.cache
def _private_key():
    return rsa.generate_private_key(public_exponent=65537, key_size=2048)


def integration_json(number, slug, web_url, permissions=None, events=()):
    return {
        **identity(number),
        **_LONG_AGO,
        "slug": slug,
        "name": slug,
        "owner": user_json("acme", "Organization"),
        "description": None,
        "external_url": "https://example.org",
        "html_url": f"{web_url}/apps/{slug}",
        "permissions": dict(permissions or {}),
        "events": list(events),
    }


class App:
    def __init__(self, github):
        self.github = github
        self.id = 4242
        self.slug = "whyred-test"
        self.client_id = "Iv23li" + secrets.token_hex(7)
        self.client_secret = secrets.token_hex(20)
        self.webhook_secret = secrets.token_hex(20)
        self.webhook_url = None
        """As set through the API. Webhooks go on to `Webhooks.url`, as if through a tunnel."""
        self.permissions = dict(PERMISSIONS)
        self.events = [e for e, needs in EVENT_PERMISSIONS.items() if needs in PERMISSIONS]
        self.manifest = None
        """What the manifest flow registered, if it was used."""
        self.pem = (
            _private_key()
            .private_bytes(
                serialization.Encoding.PEM,
                serialization.PrivateFormat.TraditionalOpenSSL,
                serialization.NoEncryption(),
            )
            .decode()
        )

    @property
    def login(self):
        return f"{self.slug}[bot]"

    def jwt(self):
        now = int(time.time())
        claims = {"iss": str(self.id), "iat": now - 60, "exp": now + 540}
        return jwt.encode(claims, _private_key(), "RS256")

    def verify(self, token):
        required = {"require": ["iss", "iat", "exp"]}
        try:
            claims = jwt.decode(token, _private_key().public_key(), ["RS256"], options=required)
        except jwt.InvalidTokenError as error:
            raise Refusal(401, "A JSON web token could not be decoded") from error
        if str(claims["iss"]) not in (str(self.id), self.client_id):
            raise Refusal(401, "Integration not found")
        if claims["exp"] > time.time() + 600:
            raise Refusal(401, "'Expiration time' claim ('exp') is too far in the future")

    def json(self):
        web_url = self.github.web_url
        described = integration_json(self.id, self.slug, web_url, self.permissions, self.events)
        return {**described, "client_id": self.client_id}


@dataclass(kw_only=True)
class Caller:
    login: str | None = None
    is_app: bool = False
    installation: "Installation | None" = None
    workflow: object = None
    """Set for a `GITHUB_TOKEN`."""
    rate: Budget = field(default_factory=Budget)
    expires: float = float("inf")
    known_from: float = 0
    """When the token has reached all of GitHub's servers."""

    @property
    def grant(self):
        """What limits its permissions, unless it is a person."""
        return self.installation or self.workflow


class Installation:
    def __init__(self, github, account):
        self.github = github
        self.id = github.next_id()
        self.account = account
        self.repos = []
        self.permissions = dict(github.app.permissions)
        self.rate = Budget()
        self.suspended_at = None

    @story
    def token(self):
        token = "ghs_" + secrets.token_hex(18)
        self.github.tokens[token] = Caller(
            login=self.github.app.login,
            installation=self,
            rate=self.rate,
            expires=time.time() + self.github.token_lifetime,
            known_from=self.github.token_lag and self.github.seconds() + self.github.token_lag,
        )
        return token

    def allows(self, permission, level):
        return self.permissions.get(permission) in ("write", level)

    @story
    def suspend(self):
        self.suspended_at = self.github.now()
        self.announce("suspend")

    @story
    def unsuspend(self):
        self.suspended_at = None
        self.announce("unsuspend")

    @story
    def delete(self):
        self.announce("deleted")
        del self.github.installations[self.id]
        for repo in self.repos:
            repo.installation = None
        self.repos = []

    @story
    def add(self, repo):
        self.repos.append(repo)
        repo.installation = self
        self._announce_repos("added", repo)

    @story
    def remove(self, repo):
        self.repos.remove(repo)
        repo.installation = None
        self._announce_repos("removed", repo)

    def announce(self, action):
        self._send("installation", action=action, repositories=[r.brief() for r in self.repos])

    def _announce_repos(self, action, repo):
        lists = {"repositories_added": [], "repositories_removed": []}
        lists[f"repositories_{action}"] = [repo.brief()]
        self._send("installation_repositories", action=action, **lists)

    def _send(self, event, **payload):
        common = {"installation": self.json(), "sender": user_json("maintainer")}
        self.github.webhooks.send(event, payload | common)

    def json(self):
        app, api_url = self.github.app, self.github.api_url
        account = user_json(self.account, "Organization")
        return {
            **_LONG_AGO,
            "id": self.id,
            "app_id": app.id,
            "app_slug": app.slug,
            "account": account,
            "target_id": account["id"],
            "target_type": "Organization",
            "single_file_name": None,
            "repository_selection": "selected",
            "access_tokens_url": f"{api_url}/app/installations/{self.id}/access_tokens",
            "repositories_url": f"{api_url}/installation/repositories",
            "html_url": f"{self.github.web_url}/settings/installations/{self.id}",
            "permissions": dict(self.permissions),
            "events": list(app.events),
            "suspended_at": stamp(self.suspended_at),
            "suspended_by": self.suspended_at and user_json("maintainer"),
        }
