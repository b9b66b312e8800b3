"""Registers the GitHub App through the manifest flow, and corrects a mistyped address."""

import asyncio
import json
import re
import secrets
from contextlib import suppress
from dataclasses import dataclass, field, replace

from aiohttp import web
from yarl import URL

from bot.github import registration
from bot.github.errors import GitHubError
from bot.settings import Credentials, Settings
from bot.web.address import came_through, is_private, typed_url, url_problem, webhook_has_arrived
from bot.web.headers import POLICY_HEADER, policy
from bot.web.render import Data, render, root_of
from bot.web.shared import SERVICES, SETTINGS, SIGNED_IN

routes = web.RouteTableDef()

REGISTERED = "/-/registered"
ADDRESS = "/-/address"

_ORGANISATION = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}")
_LEFT_BEHIND = (
    "whyred has restarted since this registration began, so it cannot take the App's credentials. "
    "An unusable App was left on GitHub: delete it under Developer settings. "
)


@dataclass(slots=True)
class Setup:
    token: str = field(default_factory=secrets.token_urlsafe)
    """Shows that the visitor can read the server's output."""
    state: str = field(default_factory=secrets.token_urlsafe)
    """Shows that a code belongs to a form of ours. Unlike the token, it passes through GitHub."""
    public_url: str | None = None
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


SETUP = web.AppKey("setup", Setup)


async def setup_advice(app: web.Application, port: int) -> str | None:
    """What a start prints while set-up is not finished."""
    services, settings, token = app[SERVICES], app[SETTINGS], app[SETUP].token
    host = "localhost" if settings.host in ("0.0.0.0", "::") else settings.host
    base = settings.whyred_public_url or URL.build(scheme="http", host=host, port=port)
    if not (credentials := services.github.credentials):
        return f"To set up whyred, open {base}/setup?token={token}"
    if credentials.public_url and not await webhook_has_arrived(services):
        return f"No webhook has arrived yet. Check the address at {base}{ADDRESS}?token={token}"
    return None


def _admit(request: web.Request, name: str, secret: str) -> None:
    given = request.query.get(name, "")
    if not (given.isascii() and secrets.compare_digest(given, secret)):
        advice = "Open the set-up link that whyred serve printed. Each start prints a new one."
        raise web.HTTPForbidden(text=_LEFT_BEHIND + advice if "code" in request.query else advice)


@routes.get("/setup")
async def offer(request: web.Request) -> web.Response:
    setup, github = request.app[SETUP], request.app[SERVICES].github
    if github.configured:
        raise web.HTTPNotFound
    _admit(request, "token", setup.token)
    fixed = request.app[SETTINGS].whyred_public_url
    url = fixed or typed_url(request.query.get("url", ""))
    problem = url_problem(url) if url else None
    organisation = request.query.get("organisation", "").strip().removeprefix("@")
    owner = organisation if _ORGANISATION.fullmatch(organisation) else None
    data = {
        "token": setup.token,
        "url": url,
        "url_is_fixed": bool(fixed),
        "url_problem": problem,
        "url_is_private": bool(url and not problem and is_private(url)),
        "organisation": organisation,
        "organisation_is_valid": owner is not None,
        "web_url": github.web_url,
        "permissions": registration.PERMISSIONS,
        "form": None,
    }
    if url and not problem:
        setup.public_url = url = fixed or str(URL(url))
        # GitHub shows the credentials once, so it must send the browser to where it is known to
        # get through, even if the public URL was mistyped.
        here = url if fixed or came_through(request, url) else f"{request.scheme}://{request.host}"
        manifest = registration.manifest(
            url, registered_url=here + REGISTERED, signed_in_url=url + SIGNED_IN
        )
        data["form"] = {
            "action": f"{registration.manifest_form_url(github, owner)}?state={setup.state}",
            "manifest": json.dumps(manifest),
        }
    response = await render(request, "setup.html", data)
    # GitHub may pass the form on to an organisation's identity provider.
    response.headers[POLICY_HEADER] = policy(f"'self' https: {URL(github.web_url).origin()}")
    # Under the usual policy the form would arrive with `Origin: null`, as a forged one does.
    response.headers["Referrer-Policy"] = "strict-origin"
    return response


@routes.get(REGISTERED, allow_head=False)
async def registered(request: web.Request) -> web.Response:
    setup, github = request.app[SETUP], request.app[SERVICES].github
    async with setup.turn:
        if github.configured:  # A reload. The credentials are shown only once.
            raise web.HTTPFound(f"{_root_as_reached(request)}/")
        _admit(request, "state", setup.state)
        try:
            credentials, app = await registration.redeem(github, request.query.get("code", ""))
        except GitHubError as error:
            raise web.HTTPBadRequest(
                text=f"GitHub did not hand over the App ({error}). Reload this page to try again. "
                "If that fails, delete the App on GitHub and open the set-up link anew."
            ) from None
        credentials = replace(credentials, public_url=setup.public_url)
        github.configure(credentials)
    if not credentials.webhook_secret:
        with suppress(GitHubError):
            secret = await registration.set_webhook_secret(github)
            credentials = replace(credentials, webhook_secret=secret)
            github.configure(credentials)

    settings, save_problem = request.app[SETTINGS], None
    try:
        settings.save_credentials(credentials)
    except OSError as error:
        save_problem = error.strerror
    data = {
        "root": _root_as_reached(request),
        "token": setup.token,
        "app": app,
        "can_sign_in": False,  # It would lead away from what is shown only once.
        "path": settings.credentials_path,
        "save_problem": save_problem,
        "has_webhook_secret": bool(credentials.webhook_secret),
        "variables": _variables(settings, credentials),
    }
    return await render(request, "registered.html", data)


def _root_as_reached(request: web.Request) -> str:
    """The path of an address that was only typed may be wrong, and would break every link."""
    url, is_fixed = request.app[SERVICES].public_url, request.app[SETTINGS].whyred_public_url
    return root_of(request) if is_fixed or (url and came_through(request, url)) else ""


@routes.get(ADDRESS)
async def address(request: web.Request) -> web.Response:
    return await render(request, "address.html", await _address_data(request))


@routes.post(ADDRESS)
async def correct_address(request: web.Request) -> web.Response:
    """Only until a webhook has arrived, so that a link which leaks later can divert nothing."""
    data, github = await _address_data(request), request.app[SERVICES].github
    if data["works"] or data["url_is_fixed"] or not github.credentials:
        return await render(request, "address.html", data, 409)
    url = typed_url(str((await request.post()).get("url", "")))
    if problem := url_problem(url):
        return await render(request, "address.html", {**data, "problem": problem}, 400)
    credentials = replace(github.credentials, public_url=str(URL(url)))
    try:
        await registration.set_webhook_url(github, f"{credentials.public_url}/webhook")
        request.app[SETTINGS].save_credentials(credentials)
    except (GitHubError, OSError) as error:
        problem = f"The address could not be changed ({error}). Try again."
        return await render(request, "address.html", {**data, "problem": problem}, 503)
    github.configure(credentials)
    return await render(request, "address.html", {**await _address_data(request), "moved": True})


async def _address_data(request: web.Request) -> Data:
    services, token = request.app[SERVICES], request.app[SETUP].token
    if not services.github.credentials or not services.github.credentials.public_url:
        raise web.HTTPNotFound  # The App was not registered here.
    _admit(request, "token", token)
    url = services.public_url or ""
    return {
        "root": _root_as_reached(request),
        "can_sign_in": False,
        "token": token,
        "works": await webhook_has_arrived(services),
        "url": url,
        "url_is_fixed": bool(request.app[SETTINGS].whyred_public_url),
        "url_is_private": is_private(url),
        "signed_in_url": url + SIGNED_IN,
        "problem": None,
        "moved": False,
    }


def _variables(settings: Settings, credentials: Credentials) -> str:
    one_line_key = "\\n".join(credentials.private_key.splitlines())
    values = {
        "GITHUB_APP_ID": credentials.app_id,
        "GITHUB_WEBHOOK_SECRET": credentials.webhook_secret,
        "GITHUB_CLIENT_ID": credentials.client_id,
        "GITHUB_CLIENT_SECRET": credentials.client_secret,
        "GITHUB_API_URL": settings.github_api_url,
        "WHYRED_PUBLIC_URL": credentials.public_url,
        "GITHUB_PRIVATE_KEY": f"'{one_line_key}'",
    }
    return "".join(f"{name}={value}\n" for name, value in values.items() if value)
