"""What GitHub says about the App's webhook, its rate limits, and who may see anything."""

from datetime import UTC, datetime

from bot.github.app import GitHubApp
from bot.github.errors import GitHubError, NotFound
from bot.github.limits import RateLimit


async def webhook_url(github: GitHubApp) -> str | None:
    try:
        return (await github.as_app().get("/app/hook/config")).get("url") or None
    except NotFound:
        return None


async def needs_sign_in(github: GitHubApp) -> bool:
    """True of an Enterprise Server in private mode, where "public" means "for all staff"."""
    try:
        await github.with_token(None).get("/meta")
    except GitHubError as error:
        return error.status in (401, 403)
    return False


async def rate_limit(github: GitHubApp, installation_id: int) -> RateLimit | None:
    """None on an Enterprise Server that sets no limit."""
    try:
        core = (await github.client(installation_id).get("/rate_limit"))["resources"]["core"]
    except NotFound:
        return None
    return RateLimit(core["remaining"], core["limit"], datetime.fromtimestamp(core["reset"], UTC))
