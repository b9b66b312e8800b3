"""The App's own routes, and those about whoever is calling."""

import time
from datetime import UTC, datetime
from itertools import islice

from tests.simulator.app import Installation
from tests.simulator.common import Refusal, found, not_found, stamp, user_json
from tests.simulator.routing import Answer, Routes

routes = Routes()
DELIVERY = r"/app/hook/deliveries/{number:\d+}"


@routes("GET", "/app", "app")
def get_app(request):
    return request.github.app.json() | {"installations_count": len(request.github.installations)}


@routes("POST", "/app-manifests/{code}/conversions", "anyone")
def convert_manifest(request, code):
    github, app = request.github, request.github.app
    app.manifest = manifest = found(github.codes, ("manifest", code))
    del github.codes["manifest", code]
    app.slug = "-".join(manifest.get("name", app.slug).lower().split())
    app.permissions = {"metadata": "read"} | manifest.get("default_permissions", {})
    app.events = manifest.get("default_events", [])
    secrets = {name: getattr(app, name) for name in ("client_secret", "webhook_secret", "pem")}
    return Answer(app.json() | secrets, 201)


@routes("GET", "/app/hook/config", "app")
def get_hook_config(request):
    webhooks = request.github.webhooks
    kind = "form" if webhooks.as_form else "json"
    return {"url": webhooks.url, "content_type": kind, "secret": "********", "insecure_ssl": "0"}


@routes("PATCH", "/app/hook/config", "app")
def update_hook_config(request):
    app = request.github.app
    app.webhook_secret = request.body.get("secret", app.webhook_secret)
    app.webhook_url = request.body.get("url", app.webhook_url)
    return get_hook_config(request)


@routes("GET", "/app/hook/deliveries", "app")
def list_deliveries(request):
    deliveries = request.github.webhooks.deliveries
    end = int(request.query.get("cursor", f"v1_{len(deliveries)}").removeprefix("v1_"))
    wanted = {"success": [True], "failure": [False]}.get(request.query.get("status"), [True, False])
    older = (deliveries[n] for n in reversed(range(end)) if deliveries[n].ok in wanted)
    shown, rest = list(islice(older, request.per_page)), list(islice(older, 1))
    answer = Answer([delivery.json() for delivery in shown])
    if rest:
        following = request.url.update_query(cursor=f"v1_{rest[0].id}")
        answer.headers["Link"] = f'<{following}>; rel="next"'
    return answer


def _delivery(request, number):
    deliveries = request.github.webhooks.deliveries
    if not 1 <= int(number) <= len(deliveries):
        raise not_found()
    return deliveries[int(number) - 1]


@routes("GET", DELIVERY, "app")
def get_delivery(request, number):
    delivery = _delivery(request, number)
    sent = {"headers": {"X-GitHub-Event": delivery.event}, "payload": delivery.payload}
    return delivery.json() | {"request": sent, "response": {"headers": {}, "payload": None}}


@routes("POST", DELIVERY + "/attempts", "app")
def redeliver(request, number):
    delivery = _delivery(request, number)
    if (request.github.clock() - delivery.at).days >= 3:
        raise Refusal(422, "The delivery is too old to be redelivered")
    request.github.webhooks.redeliver(delivery)
    return Answer({}, 202)


@routes("GET", "/app/installations", "app")
def list_installations(request):
    return request.page(request.github.installations.values(), Installation.json)


@routes("GET", r"/app/installations/{number:\d+}", "app")
def get_installation(request, number):
    return found(request.github.installations, int(number)).json()


@routes("GET", "/repos/{owner}/{repo}/installation", "app")
def get_repo_installation(request):
    if not (request.repo and request.repo.installation):
        raise not_found()
    return request.repo.installation.json()


@routes("POST", r"/app/installations/{number:\d+}/access_tokens", "app")
def create_token(request, number):
    installation = found(request.github.installations, int(number))
    if installation.suspended_at:
        raise Refusal(403, "This installation has been suspended")
    expires = datetime.fromtimestamp(time.time() + request.github.token_lifetime, UTC)
    granted = {"expires_at": stamp(expires), "permissions": installation.permissions}
    return Answer({"token": installation.token(), **granted}, 201)


@routes("GET", "/installation/repositories", "installation")
def list_repositories(request):
    return request.page(request.caller.installation.repos, lambda r: r.json(), "repositories")


@routes("GET", "/rate_limit", "anyone")
def get_rate_limit(request):
    rate = request.caller.rate.json()
    return {"rate": rate, "resources": {"core": rate, "search": rate}}


@routes("GET", "/meta", "anyone")
def get_meta(request):
    return {"verifiable_password_authentication": False}


@routes("GET", "/user", "user")
def get_user(request):
    return user_json(request.caller.login)


def _granted(request, installation):
    return [repo for repo in installation.repos if request.caller.login in repo.collaborators]


@routes("GET", "/user/installations", "user")
def list_user_installations(request):
    reachable = [i for i in request.github.installations.values() if _granted(request, i)]
    return request.page(reachable, Installation.json, "installations")


@routes("GET", r"/user/installations/{number:\d+}/repositories", "user")
def list_user_repositories(request, number):
    repos = _granted(request, found(request.github.installations, int(number)))
    return request.page(repos, lambda repo: repo.json(), "repositories")


@routes("GET", "/user/repos", "user")
def list_own_repositories(request):
    repos = dict.fromkeys(request.github.repos.values())
    granted = [repo for repo in repos if request.caller.login in repo.collaborators]
    return request.page(granted, lambda repo: repo.json())
