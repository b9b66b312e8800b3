"""The least that a durable webhook handler can do: verify the signature and commit one row."""

import hmac
import sqlite3

from aiohttp import web


def bare_server(port, secret, path):
    db = sqlite3.connect(path)
    db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE deliveries (guid)")

    async def handle(request):
        expected = "sha256=" + hmac.digest(secret.encode(), await request.read(), "sha256").hex()
        if not hmac.compare_digest(expected, request.headers["X-Hub-Signature-256"]):
            return web.Response(status=401)
        with db:
            db.execute("INSERT INTO deliveries VALUES (?)", [request.headers["X-GitHub-Delivery"]])
        return web.Response(status=202, text="Queued.")

    app = web.Application()
    app.router.add_post("/webhook", handle)
    web.run_app(app, host="127.0.0.1", port=port, access_log=None, print=None)
