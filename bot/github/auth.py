"""The three ways to sign a call: as the App, as an installation, or with a given token."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from gidgethub import apps

from bot.settings import Credentials

JWT_LIFETIME = 7 * 60
TOKEN_LIFETIME = 50 * 60


class Auth:
    """Keeps a token until shortly before it expires. Concurrent callers share one renewal."""

    def __init__(self, mint: Callable[[], Awaitable[str | None]], lifetime: float) -> None:
        self._mint = mint
        self._lifetime = lifetime
        self._token: str | None = None
        self._expires = 0.0
        self._renewal = asyncio.Lock()

    async def token(self) -> str | None:
        async with self._renewal:
            # The wall clock, unlike the monotonic one, runs on while a machine sleeps.
            if time.time() >= self._expires:
                self._token = await self._mint()
                self._expires = time.time() + self._lifetime
            return self._token

    def discard(self, token: str | None) -> None:
        if token == self._token:
            self._expires = 0.0


def fixed_auth(token: str | None) -> Auth:
    async def mint() -> str | None:
        return token

    return Auth(mint, TOKEN_LIFETIME)


def app_auth(credentials: Credentials) -> Auth:
    async def mint() -> str:
        return apps.get_jwt(app_id=str(credentials.app_id), private_key=credentials.private_key)

    return Auth(mint, JWT_LIFETIME)
