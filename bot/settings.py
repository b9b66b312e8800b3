"""The environment, and the App's credentials."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal, TypeVar
from urllib.parse import urlsplit

import platformdirs
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    TypeAdapter,
    ValidationError,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from bot.chat import Chat, chat_from

_S = TypeVar("_S", bound=BaseSettings)

DATABASE_SCHEMES = ("sqlite:///", "postgresql://", "postgres://")


class SettingsError(Exception):
    """Its message names the variable or file at fault, and never a secret."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Credentials:
    app_id: int
    private_key: str = field(repr=False)
    webhook_secret: str | None = field(default=None, repr=False)
    """Without it the command line works, but no webhook is accepted."""
    client_id: str | None = None
    client_secret: str | None = field(default=None, repr=False)
    public_url: str | None = None
    """The address that was given at set-up."""


def web_url_of(api_url: str) -> str:
    """Where people browse the GitHub whose API is at `api_url`."""
    if api_url.endswith("/api/v3"):
        return api_url.removesuffix("/api/v3")
    return api_url.replace("://api.", "://", 1)


def _http_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL that starts with https:// or http://")
    return parts.geturl().rstrip("/")


def _database_url(url: SecretStr) -> SecretStr:
    text = url.get_secret_value().strip()
    if not text.startswith(DATABASE_SCHEMES):
        raise ValueError(f"must start with {', '.join(DATABASE_SCHEMES)}")
    if text in ("sqlite:///", "sqlite:///:memory:"):
        raise ValueError("must name a file, as in sqlite:///whyred.db")
    return SecretStr(text)


HttpUrl = Annotated[str, AfterValidator(_http_url)]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
AnyCase = BeforeValidator(str.lower)


class Settings(BaseSettings):
    """Each field is read from the variable of its name, in capitals."""

    model_config = SettingsConfigDict(env_ignore_empty=True, frozen=True)

    github_app_id: Annotated[int, Field(gt=0)] | None = None
    github_private_key: SecretStr | None = None
    github_private_key_path: UserPath | None = None
    github_webhook_secret: SecretStr | None = None
    github_client_id: str | None = None
    github_client_secret: SecretStr | None = None
    github_api_url: HttpUrl = "https://api.github.com"
    database_url: Annotated[SecretStr, AfterValidator(_database_url)] | None = None
    host: str = "0.0.0.0"
    port: int = Field(8080, ge=0, le=65535)
    whyred_data_dir: UserPath = Field(default_factory=lambda: platformdirs.user_data_path("whyred"))
    whyred_public_url: HttpUrl | None = None
    whyred_public_pages: bool = True
    whyred_notify_urls: SecretStr | None = None
    whyred_dry_run: bool = False
    whyred_retention_days: int = Field(90, ge=60, le=36500)
    whyred_log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"

    @property
    def database(self) -> str:
        if self.database_url:
            return self.database_url.get_secret_value()
        return f"sqlite:///{self.whyred_data_dir / 'whyred.db'}"

    @property
    def web_url(self) -> str:
        return web_url_of(self.github_api_url)

    @property
    def credentials_path(self) -> Path:
        return self.whyred_data_dir / "credentials.json"

    def chat(self) -> Chat:
        try:
            return chat_from(_reveal(self.whyred_notify_urls) or "")
        except ValueError as error:
            raise SettingsError(f"WHYRED_NOTIFY_URLS: {error}") from None

    def credentials(self) -> Credentials | None:
        """From the environment or, where that names no App, from what set-up saved."""
        if not (self.github_app_id or self.github_private_key or self.github_private_key_path):
            return self._saved_credentials()
        if not self.github_app_id:
            raise SettingsError("GITHUB_APP_ID is not set, though the App's private key is")
        if bool(self.github_client_id) != bool(self.github_client_secret):
            raise SettingsError("set both GITHUB_CLIENT_ID and GITHUB_CLIENT_SECRET, or neither")
        return Credentials(
            app_id=self.github_app_id,
            private_key=self._private_key(),
            webhook_secret=_reveal(self.github_webhook_secret),
            client_id=self.github_client_id,
            client_secret=_reveal(self.github_client_secret),
        )

    def save_credentials(self, credentials: Credentials) -> None:
        """Write them whole or not at all, readable by this user alone."""
        self.whyred_data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        draft = self.credentials_path.with_suffix(".new")
        with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(TypeAdapter(Credentials).dump_json(credentials, indent=2))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.credentials_path)

    def _private_key(self) -> str:
        path = self.github_private_key_path
        if self.github_private_key and path:
            raise SettingsError("set GITHUB_PRIVATE_KEY or GITHUB_PRIVATE_KEY_PATH, not both")
        if self.github_private_key:
            return _checked_key(self.github_private_key.get_secret_value(), "GITHUB_PRIVATE_KEY")
        if not path:
            raise SettingsError(
                "GITHUB_PRIVATE_KEY or GITHUB_PRIVATE_KEY_PATH must be set with GITHUB_APP_ID"
            )
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
        except OSError as error:
            # Without the path, which may be the key itself in the wrong variable.
            raise SettingsError(f"GITHUB_PRIVATE_KEY_PATH: {error.strerror}") from None
        return _checked_key(text, "GITHUB_PRIVATE_KEY_PATH")

    def _saved_credentials(self) -> Credentials | None:
        path = self.credentials_path
        try:
            text = path.read_text(encoding="utf-8-sig", errors="replace")
            saved = TypeAdapter(Credentials).validate_json(text)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise SettingsError(f"{path}: {error.strerror}") from None
        except ValidationError as error:
            raise SettingsError(f"{path}: {': '.join(filter(None, _first(error)))}") from None
        _checked_key(saved.private_key, f"private_key in {path}")
        return saved


def load_settings() -> Settings:
    return from_environment(Settings)


def from_environment(kind: type[_S]) -> _S:
    try:
        return kind()
    except ValidationError as error:
        name, problem = _first(error)
        raise SettingsError(f"{name.upper()}: {problem}") from None


def _first(error: ValidationError) -> tuple[str, str]:
    """The field and what is wrong with it. Pydantic's own text would quote the value."""
    first = error.errors()[0]
    return str(next(iter(first["loc"]), "")), first["msg"].removeprefix("Value error, ")


def _reveal(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def _checked_key(text: str, source: str) -> str:
    # Slow to load, and a command with a token has no key.
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    # Many hosts' forms take one line only, so people write the line ends as \n.
    pem = text.strip().strip("\"'").replace("\\r", "").replace("\\n", "\n")
    try:
        key = load_pem_private_key(pem.encode(), None, unsafe_skip_rsa_key_validation=True)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, RSAPrivateKey):
        raise SettingsError(
            f"{source} does not hold an RSA private key: give the whole .pem file that GitHub "
            "made, with its BEGIN and END lines"
        )
    return pem
