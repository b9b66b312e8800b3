"""Whether another repository of the same owner is public."""

from bot.github.errors import NotFound, Refused
from bot.github.repo_api import RepoApi


async def is_public_sibling(api: RepoApi, name: str) -> bool:
    try:
        return not (await api.get("", name=name))["private"]
    except (NotFound, Refused):
        return False
