"""The three ways to sign a call: as the App, as an installation, or with a given token."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from bot.settings import Credentials

JWT_LIFETIME = 7 * 60
TOKEN_LIFETIME = 50 * 60
TOKEN_WARM_UP = 30


class Auth:
    """Keeps a token until shortly before it expires. Concurrent callers share one renewal."""

    def __init__(
        self, mint: Callable[[], Awaitable[str | None]], lifetime: float, warm_up: float = 0
    ) -> None:
        self._warm_up = warm_up
        self._new_until = 0.0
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
                self._new_until = time.time() + self._warm_up
            return self._token

    def is_new(self, token: str | None) -> bool:
        """It was just made, and GitHub has not yet been seen to know it."""
        return token == self._token and time.time() < self._new_until

    def accepted(self, token: str | None) -> None:
        if token == self._token:
            self._new_until = 0.0

    def discard(self, token: str | None) -> None:
        if token == self._token:
            self._expires = 0.0


def fixed_auth(token: str | None) -> Auth:
    async def mint() -> str | None:
        return token

    return Auth(mint, TOKEN_LIFETIME)


def app_auth(credentials: Credentials) -> Auth:
    from gidgethub import apps  # Slow to load, and a command with a token signs nothing.

    async def mint() -> str:
        return apps.get_jwt(app_id=str(credentials.app_id), private_key=credentials.private_key)

    return Auth(mint, JWT_LIFETIME)
