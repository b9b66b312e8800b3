"""Signs and sends webhooks, and keeps the list of deliveries."""

import asyncio
import contextlib
import hashlib
import hmac
import json
import random
import time
import uuid
from dataclasses import dataclass, field, replace
from datetime import datetime
from urllib.parse import urlencode

import aiohttp

from tests.simulator.app import ALWAYS_SENT
from tests.simulator.common import stamp

SENDERS = 4


@dataclass(slots=True)
class Delivery:
    event: str
    payload: dict
    guid: str = field(default_factory=lambda: str(uuid.uuid4()))
    redelivery: bool = False
    id: int = 0
    at: datetime | None = None
    status: int = 0
    """0 when there was no answer."""
    duration: float = 0

    @property
    def ok(self):
        return 200 <= self.status < 300

    def json(self):
        refused = f"Invalid HTTP Response: {self.status}" if self.status else "failed to connect"
        return {
            "id": self.id,
            "guid": self.guid,
            "delivered_at": stamp(self.at),
            "redelivery": self.redelivery,
            "duration": round(self.duration, 2),
            "status": "OK" if self.ok else refused,
            "status_code": self.status,
            "event": self.event,
            "action": self.payload.get("action"),
            "installation_id": self.payload.get("installation", {}).get("id"),
            "repository_id": self.payload.get("repository", {}).get("id"),
        }


class Webhooks:
    def __init__(self, github):
        self.github = github
        self.url = None
        """Where deliveries go. While it is None, none is made."""
        self.deliveries = []
        """Every finished attempt, oldest first."""
        self.in_flight = 0
        self.reset()

    def reset(self):
        self.chatty = self.terse = False
        self.as_form = False
        self.keeps_payloads = True
        self._divert = None
        self._rate = 0

    def send(self, event, payload):
        if self.url is None or event not in (*ALWAYS_SENT, *self.github.app.events):
            return
        delivery = Delivery(event, payload)
        if self._divert:
            self._divert(delivery)
        elif self._rate and self._random.random() < self._rate:
            self._random.choice([self._record, self._double, self._postpone])(delivery)
        else:
            self._enqueue(delivery)

    def post(self, event, payload):
        """Deliver any payload now, and return the status of the answer."""
        delivery = Delivery(event, payload)
        self.github.server.run(self._deliver(delivery))
        return delivery.status

    def redeliver(self, delivery):
        self._enqueue(replace(delivery, redelivery=True, status=0))

    def muted(self):
        """What happens inside sends nothing, as if the App were not there yet."""
        return self._diverted(lambda delivery: None)

    def dropped(self):
        """Deliveries fail, and are listed so."""
        return self._diverted(self._record)

    @contextlib.contextmanager
    def held(self, *, reverse=False, seed=None, copies=1):
        """Deliver at the end of the block: backwards, shuffled by a seed, or several times."""
        waiting = []
        with self._diverted(waiting.append):
            yield waiting
        waiting = waiting * copies
        if seed is not None:
            random.Random(seed).shuffle(waiting)
        for delivery in reversed(waiting) if reverse else waiting:
            self._enqueue(replace(delivery))

    def chaos(self, rate, seed=0):
        """That share of deliveries is dropped, doubled, or overtaken by later ones."""
        self._rate, self._random = rate, random.Random(seed)

    def headers(self, event, body, guid=None):
        digest = hmac.new(self.github.app.webhook_secret.encode(), body, hashlib.sha256)
        kind = "x-www-form-urlencoded" if self.as_form else "json"
        return {
            "Content-Type": f"application/{kind}",
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": guid or str(uuid.uuid4()),
            "X-Hub-Signature-256": f"sha256={digest.hexdigest()}",
        }

    @contextlib.asynccontextmanager
    async def sending(self):
        self._queue = asyncio.Queue()
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(total=10)) as self._session:
            senders = [asyncio.create_task(self._keep_sending()) for _ in range(SENDERS)]
            yield
            for sender in senders:
                sender.cancel()
            await asyncio.wait(senders)

    @contextlib.contextmanager
    def _diverted(self, divert):
        previous, self._divert = self._divert, divert
        try:
            yield
        finally:
            self._divert = previous

    def _double(self, delivery):
        self._enqueue(delivery)
        self._postpone(replace(delivery))

    def _postpone(self, delivery):
        self._enqueue(delivery, delay=self._random.uniform(0.05, 1))

    def _enqueue(self, delivery, delay=0):
        with self.github.lock:
            self.in_flight += 1
        loop, put = self.github.server.loop, self._queue.put_nowait
        later = (loop.call_later, delay) if delay else ()
        loop.call_soon_threadsafe(*later, put, delivery)

    def _record(self, delivery):
        with self.github.lock:
            delivery.id, delivery.at = len(self.deliveries) + 1, self.github.clock()
            self.deliveries.append(delivery)

    async def _keep_sending(self):
        while True:
            await self._deliver(await self._queue.get())
            with self.github.lock:
                self.in_flight -= 1

    async def _deliver(self, delivery):
        text = json.dumps(delivery.payload)
        body = (urlencode({"payload": text}) if self.as_form else text).encode()
        headers = self.headers(delivery.event, body, delivery.guid)
        started = time.monotonic()
        # GitHub never tries again by itself.
        with contextlib.suppress(aiohttp.ClientError, TimeoutError):
            async with self._session.post(self.url, data=body, headers=headers) as response:
                await response.read()
                delivery.status = response.status
        delivery.duration = time.monotonic() - started
        if delivery.ok and not self.keeps_payloads:  # A busy hour's would take gigabytes.
            delivery.payload = {"action": delivery.payload.get("action")}
        self._record(delivery)
