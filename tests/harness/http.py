"""A small synchronous HTTP client that follows no redirect and raises for no status."""

import contextlib
import json
import socket
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPMessage
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Response:
    status: int
    headers: HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    def json(self):
        return json.loads(self.body)


def request(method, url, body=None, *, token=None, headers=None):
    """`body` is bytes, or anything else to be sent as JSON."""
    parts, sent = urlsplit(url), {}
    if token:
        sent["Authorization"] = f"Bearer {token}"
    if body is not None and not isinstance(body, bytes):
        body, sent["Content-Type"] = json.dumps(body).encode(), "application/json"
    target = url.removeprefix(f"{parts.scheme}://{parts.netloc}") or "/"
    with contextlib.closing(HTTPConnection(parts.netloc, timeout=60)) as connection:
        connection.request(method, target, body, sent | (headers or {}))
        response = connection.getresponse()
        return Response(response.status, response.headers, response.read())


def get_if_listening(url):
    with contextlib.suppress(ConnectionError):
        return request("GET", url)
    return None


def free_port():
    """It is left in TIME_WAIT, so that no other test is given it before its server is up."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
        with socket.create_connection(address):
            probe.accept()[0].close()
    return address[1]
