"""The App's identity, and a client for each of its installations."""

import hashlib
from functools import partial

import aiohttp

from bot.github.auth import TOKEN_LIFETIME, TOKEN_WARM_UP, Auth, app_auth, fixed_auth
from bot.github.client import Client, Transport, etag_cache
from bot.github.errors import (
    GitHubError,
    InstallationGone,
    NotConfigured,
    NotFound,
    Refused,
    Unavailable,
)
from bot.github.limits import Limiter, RateLimit
from bot.github.payloads import ACTIONS_SLUG
from bot.model.timing import Timing
from bot.settings import Credentials, web_url_of


class GitHubApp:
    """Given a `token`, as on the command line, every installation's client uses that instead."""

    def __init__(
        self,
        session: aiohttp.ClientSession,
        api_url: str,
        timing: Timing,
        credentials: Credentials | None = None,
        token: str | None = None,
    ) -> None:
        self.session = session
        self.api_url, self.web_url = api_url, web_url_of(api_url)
        self.credentials: Credentials | None = None
        self.workers = 1
        """How many processes write to GitHub. The worker keeps it current."""
        self._transport = Transport(
            session=session, api_url=api_url, timing=timing, cache=etag_cache()
        )
        self._token_client = self.with_token(token) if token else None
        self._app_client: Client | None = None
        self._installations: dict[int, Client] = {}
        self._profile: dict[str, object] = {}
        self.in_workflow = False
        if credentials:
            self.configure(credentials)

    def configure(self, credentials: Credentials) -> None:
        self.credentials = credentials
        self._app_client = self._new_client("app", app_auth(credentials))
        self._installations.clear()
        self._profile = {}

    def act_as_workflow(self) -> None:
        """The `token` is a workflow's, which writes as the App of GitHub Actions."""
        self.in_workflow = True

    @property
    def configured(self) -> bool:
        return self.credentials is not None

    @property
    def app_id(self) -> int | None:
        return self.credentials.app_id if self.credentials else None

    async def slug(self) -> str:
        """The App's name in URLs and mentions. Its login is this plus `[bot]`."""
        return ACTIONS_SLUG if self.in_workflow else await self._about("slug")

    async def install_url(self) -> str:
        return f"{await self._about('html_url')}/installations/new"

    async def _about(self, field: str) -> str:
        self._profile = self._profile or await self.as_app().get("/app")
        return str(self._profile[field])

    def as_app(self) -> Client:
        if self._app_client is None:
            raise NotConfigured
        return self._app_client

    def with_token(self, token: str | None) -> Client:
        """A client for a person's token, or an anonymous one."""
        identity = hashlib.sha256((token or "").encode()).hexdigest()
        return self._new_client(identity, fixed_auth(token))

    def client(self, installation_id: int) -> Client:
        if self._token_client:
            return self._token_client
        if installation_id not in self._installations:
            auth = Auth(partial(self._mint_token, installation_id), TOKEN_LIFETIME, TOKEN_WARM_UP)
            self._installations[installation_id] = self._new_client(str(installation_id), auth)
        return self._installations[installation_id]

    def rate_limits(self) -> dict[int, RateLimit]:
        """By installation, for those that this process has called."""
        clients = self._installations.items()
        return {id_: client.rate_limit for id_, client in clients if client.rate_limit}

    def _new_client(self, identity: str, auth: Auth) -> Client:
        limiter = Limiter(self._transport.timing, lambda: self.workers)
        return Client(self._transport, identity, auth, limiter)

    async def _mint_token(self, installation_id: int) -> str:
        try:
            minted = await self.as_app().post_repeatable(
                "/app/installations/{id}/access_tokens", id=installation_id
            )
        except (NotFound, Refused) as error:
            if "suspended" in error.message or await self._is_gone(installation_id, error):
                raise InstallationGone(error.status, error.message) from None
            # No call was made with a token, so nothing may be concluded from this one's status.
            raise Unavailable(error.status, error.message) from None
        if not minted or "token" not in minted:
            raise Unavailable(0, "GitHub's answer holds no token")
        return str(minted["token"])

    async def _is_gone(self, installation_id: int, error: GitHubError) -> bool:
        """Its tasks are dropped if so, which takes a second witness."""
        if not isinstance(error, NotFound):
            return False
        try:
            await self.as_app().get("/app/installations/{id}", id=installation_id)
        except NotFound:
            return True
        return False
