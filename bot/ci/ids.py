"""Numbers for the workflows, runs and jobs of systems that name theirs otherwise.

As with Actions' own ids, what was created later has a higher number. It is the second of the
creation, times a million, plus the first free place from its moment within that second.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import count, islice

from sqlalchemy import insert, select, update

from bot.db.database import Database, DbConnection
from bot.db.tables import ci_ids, repos
from bot.github.errors import NotFound
from bot.model.jobs import FIRST_ASSIGNED_ID

_A_SECOND = 1_000_000
_AT_ONCE = 5000
"""A statement takes only so many values."""


@dataclass(frozen=True, slots=True)
class Ids:
    """An address is a system's name, a slash, and whatever finds the thing in that system."""

    db: Database
    repo_id: int
    now: Callable[[], datetime]

    async def assign(
        self, created: Mapping[str, datetime], *, kept: bool = False
    ) -> dict[str, int]:
        """By address, the earliest first. Those that are `kept` outlive the retention."""
        ids: dict[str, int] = {}
        rest = iter(created.items())
        while some := dict(islice(rest, _AT_ONCE)):
            async with self.db.read() as conn:
                ids |= await self._known(conn, some)
            if new := {address: at for address, at in some.items() if address not in ids}:
                ids |= await self._add(new, kept)
        return ids

    async def address_of(self, id_: int) -> str:
        query = select(ci_ids.c.address).filter_by(repo_id=self.repo_id, id=id_)
        async with self.db.read() as conn:
            address: str | None = await conn.scalar(query)
        if address is None:
            raise NotFound(410, "it is older than the results that whyred keeps", "whyred")
        return address

    async def kept(self, system: str) -> list[str]:
        query = select(ci_ids.c.address).filter_by(repo_id=self.repo_id, kept=True)
        async with self.db.read() as conn:
            return [it for it in await conn.scalars(query) if it.startswith(f"{system}/")]

    async def _known(self, conn: DbConnection, addresses: Collection[str]) -> dict[str, int]:
        query = select(ci_ids.c.address, ci_ids.c.id).where(
            ci_ids.c.repo_id == self.repo_id, ci_ids.c.address.in_(list(addresses))
        )
        return dict((await conn.execute(query)).all())

    async def _add(self, created: Mapping[str, datetime], kept: bool) -> dict[str, int]:
        earliest = FIRST_ASSIGNED_ID // _A_SECOND
        seconds = {it: max(int(at.timestamp()), earliest) for it, at in created.items()}
        in_those_seconds = select(ci_ids.c.id).where(
            ci_ids.c.repo_id == self.repo_id, ci_ids.c.second.in_(set(seconds.values()))
        )
        async with self.db.write() as conn:
            # This locks the repository's row, so that no other task takes the same numbers.
            this_repo = repos.c.id == self.repo_id
            await conn.execute(update(repos).where(this_repo).values(url=repos.c.url))
            ids, rows = await self._known(conn, created), []
            taken, last = set(await conn.scalars(in_those_seconds)), dict[int, int]()
            for address, second in seconds.items():
                if address in ids:
                    continue
                # Halved, to leave room for any number of jobs that are created at once.
                first = second * _A_SECOND + created[address].microsecond // 2
                free = next(it for it in count(last.get(first, first)) if it not in taken)
                ids[address] = last[first] = free
                taken.add(free)
                rows.append({"address": address, "id": free, "second": second})
            if rows:
                common = {"repo_id": self.repo_id, "kept": kept, "saved_at": self.now()}
                await conn.execute(insert(ci_ids), [row | common for row in rows])
        return ids
