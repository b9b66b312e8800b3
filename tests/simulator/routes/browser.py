"""GitHub's own pages, as far as registering, installing and signing in need them.

Each page has one button: "Create GitHub App", "Install" or "Authorize".
"""

import base64
import hashlib
import json
import secrets
from html import escape

from aiohttp import web
from yarl import URL

from tests.simulator.app import EVENT_PERMISSIONS

GITHUB = web.AppKey("github", object)
routes = web.RouteTableDef()


def _page(title, content="", status=200):
    page = f"<!doctype html><title>{escape(title)}</title><h1>{escape(title)}</h1>{content}"
    return web.Response(text=page, content_type="text/html", status=status)


def _confirm(github, button, kind, value, url, state):
    """A page whose button goes on to `url` with a one-time code for `value`."""
    code = secrets.token_hex(10)
    github.codes[kind, code] = value
    url = URL(url)
    fields = {**url.query, "code": code, **({"state": state} if state else {})}
    inputs = "".join(
        f'<input type="hidden" name="{escape(name)}" value="{escape(text)}">'
        for name, text in fields.items()
    )
    action = escape(str(url.with_query(None)))
    return _page(button, f'<form action="{action}">{inputs}<button>{button}</button></form>')


def _manifest_problems(manifest):
    permissions = {"metadata": "read"} | manifest.get("default_permissions", {})
    for key in ("url", "redirect_url"):
        if not manifest.get(key):
            yield f'"{key}" wasn\'t supplied.'
    if len(manifest.get("name", "")) > 34:
        yield "Name cannot be longer than 34 characters"
    for event in manifest.get("default_events", ()):
        if EVENT_PERMISSIONS.get(event) not in permissions:
            yield f"Default events are not supported by permissions: {event}"
    hook = manifest.get("hook_attributes")
    if hook and URL(hook.get("url", "")).host in (None, "localhost", "127.0.0.1", "::1"):
        yield "Hook url is not supported because it isn't reachable over the public Internet"


@routes.post("/settings/apps/new")
@routes.post("/organizations/{organisation}/settings/apps/new")
async def register(http):
    form = await http.post()
    manifest = json.loads(form["manifest"])
    if problems := list(_manifest_problems(manifest)):
        return _page("Invalid GitHub App configuration", escape("; ".join(problems)), 422)
    state, url = http.query.get("state") or form.get("state"), manifest["redirect_url"]
    return _confirm(http.app[GITHUB], "Create GitHub App", "manifest", manifest, url, state)


@routes.get("/apps/{slug}")
@routes.get("/apps/{slug}/installations/new")
@routes.get("/github-apps/{slug}/installations/new")
async def offer_installation(http):
    if http.match_info["slug"] != http.app[GITHUB].app.slug:
        return _page("Not Found", status=404)
    form = '<form method="post" action="/installations"><button>Install</button></form>'
    return _page("Install", form)


@routes.post("/installations")
async def install(http):
    """On every repository that lacks the App."""
    github = http.app[GITHUB]
    bare = [repo for repo in dict.fromkeys(github.repos.values()) if not repo.installation]
    installations = [github.install(repo) for repo in bare]
    if installations and (url := (github.app.manifest or {}).get("setup_url")):
        query = {"installation_id": installations[0].id, "setup_action": "install"}
        raise web.HTTPFound(URL(url).update_query(query))
    return _page("Installed")


@routes.get("/login/oauth/authorize")
async def authorize(http):
    github, query = http.app[GITHUB], http.query
    callbacks = github.app.manifest.get("callback_urls", []) if github.app.manifest else None
    url = query.get("redirect_uri") or next(iter(callbacks or ()), None)
    if query.get("client_id") != github.app.client_id:
        return _page("Not Found", status=404)
    if not url or (callbacks is not None and url not in callbacks):
        return _page("The redirect_uri is not associated with this application.", status=400)
    grant = github.browser_user, query.get("code_challenge")
    return _confirm(github, "Authorize", "oauth", grant, url, query.get("state"))


def _exchange(github, fields):
    credentials = fields.get("client_id"), fields.get("client_secret")
    if credentials != (github.app.client_id, github.app.client_secret):
        return {"error": "incorrect_client_credentials"}
    login, challenge = github.codes.pop(("oauth", fields.get("code")), (None, None))
    digest = hashlib.sha256(fields.get("code_verifier", "").encode()).digest()
    if not login or challenge not in (None, base64.urlsafe_b64encode(digest).decode().rstrip("=")):
        return {"error": "bad_verification_code"}
    return {
        "access_token": github.personal_token(login, "ghu"),
        "token_type": "bearer",
        "scope": "",
    }


@routes.post("/login/oauth/access_token")
async def create_user_token(http):
    """It answers 200 even to refuse, and in JSON only if asked."""
    sent = await (http.json() if http.content_type == "application/json" else http.post())
    answer = _exchange(http.app[GITHUB], {**http.query, **sent})
    if "json" in http.headers.get("Accept", ""):
        return web.json_response(answer)
    kind = "application/x-www-form-urlencoded"
    return web.Response(text=URL.build(query=answer).query_string, content_type=kind)
