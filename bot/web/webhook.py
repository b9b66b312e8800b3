"""`POST /webhook`: verify, store, acknowledge."""

import json
import logging
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qs

from aiohttp import web
from gidgethub import ValidationFailure, sansio

from bot.db.database import DATABASE_ERRORS
from bot.events.intake import accept
from bot.github.errors import GitHubError
from bot.github.events import MalformedEvent, parse_event
from bot.logs import TRIGGER, Trigger
from bot.metrics import WEBHOOKS
from bot.web.address import note_webhook
from bot.web.shared import SERVICES, WEBHOOK_HEARD

log = logging.getLogger(__name__)
routes = web.RouteTableDef()

BODY_LIMIT = 25 * 2**20
TOO_LARGE = "A webhook's body may have 25 MB at most."
NO_APP = "No GitHub App is set up. The server's log says how to register one."


@routes.post("/webhook")
async def webhook(request: web.Request) -> web.Response:
    delivery = request.headers.get("X-GitHub-Delivery", "")[:100]
    TRIGGER.set(Trigger(delivery=delivery or None, received_at=datetime.now(UTC)))
    status, outcome, text = await _receive(request, delivery)
    WEBHOOKS.labels(outcome).inc()
    log.log(logging.DEBUG if status < 400 else logging.WARNING, "webhook %s: %s", outcome, text)
    return web.Response(status=status, text=f"{text}\n")


async def _receive(request: web.Request, delivery: str) -> tuple[int, str, str]:
    services = request.app[SERVICES]
    credentials = services.github.credentials
    if credentials is None:
        return 401, "unverified", NO_APP
    if not credentials.webhook_secret:
        return 401, "unverified", "GITHUB_WEBHOOK_SECRET is not set, so no webhook is accepted."
    if (request.content_length or 0) > BODY_LIMIT:
        return 413, "too_large", TOO_LARGE
    signature = request.headers.get("X-Hub-Signature-256", "")
    if not (signature.startswith("sha256=") and signature.isascii()):
        return 401, "unverified", "X-Hub-Signature-256 is missing or malformed."
    try:
        body = await request.clone(client_max_size=BODY_LIMIT).read()
        sansio.validate_event(body, signature=signature, secret=credentials.webhook_secret)
    except web.HTTPRequestEntityTooLarge:
        return 413, "too_large", TOO_LARGE
    except (web.RequestPayloadError, ConnectionResetError):
        return 400, "malformed", "The body is cut short, or not in its Content-Encoding."
    except ValidationFailure:
        return 401, "unverified", "The signature does not match GITHUB_WEBHOOK_SECRET."
    kind = request.headers.get("X-GitHub-Event")
    if not kind or not delivery:
        return 400, "malformed", "X-GitHub-Event or X-GitHub-Delivery is missing."
    try:
        event = parse_event(kind, delivery, _payload(body, request.content_type))
    except MalformedEvent as error:
        return 400, "malformed", f"The body is {ascii(str(error))[1:-1][:200]}."
    try:
        if not (heard := request.app[WEBHOOK_HEARD]).is_set():
            await note_webhook(services)
            heard.set()
        if event is None:
            return 202, "ignored", "Of no interest."
        await accept(services, event)
    except (*DATABASE_ERRORS, GitHubError) as error:
        log.warning("a webhook was not stored: %s: %s", type(error).__name__, error)
        return 503, "failed", "It could not be stored, and will be asked for again."
    return 202, "accepted", "Queued."


def _payload(body: bytes, content_type: str) -> dict[str, Any]:
    try:
        if content_type == "application/x-www-form-urlencoded":
            payload = json.loads(parse_qs(body.decode())["payload"][0])
        else:
            payload = json.loads(body)
    except (ValueError, KeyError, RecursionError):
        raise MalformedEvent("neither JSON nor a form with JSON in `payload`") from None
    if not isinstance(payload, dict):
        raise MalformedEvent("not a JSON object")
    return payload
