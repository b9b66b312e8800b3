"""Each distinct failure is stored, and loaded, once: the legs of a matrix repeat theirs."""

import asyncio
import hashlib
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cache
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import Insert, bindparam, select

from bot.db.database import Database
from bot.db.dialect import insert_into
from bot.db.tables import distinct_failures
from bot.model.failure import Failure

DIGESTS_PER_QUERY = 5000

_FAILURE = TypeAdapter(Failure)
_BY_DIGEST = select(distinct_failures.c.digest, distinct_failures.c.document).where(
    distinct_failures.c.repo_id == bindparam("repo_id"),
    distinct_failures.c.digest.in_(bindparam("digests", expanding=True)),
)


class FailureRef(NamedTuple):
    """What a failure says, and where in one log. It is stored as JSON, by position."""

    digest: str
    line: int
    shown: tuple[int, ...]


class FailureWriter:
    """Gathers failures. They must be saved before the references to them are."""

    def __init__(self) -> None:
        self._digests: dict[Failure, str] = {}
        self._documents: dict[str, str] = {}

    def ref_to(self, failure: Failure) -> FailureRef:
        unplaced = failure.at(0, ())
        if not (digest := self._digests.get(unplaced)):
            document = _FAILURE.dump_json(unplaced, exclude_defaults=True)
            digest = self._digests[unplaced] = hashlib.sha256(document).hexdigest()[:24]
            self._documents[digest] = document.decode()
        return FailureRef(digest, failure.line, failure.shown)

    async def save(self, db: Database, repo_id: int, used_at: datetime) -> None:
        """Retention keeps them for as long as a row of that time."""
        rows = [
            {"repo_id": repo_id, "digest": digest, "document": document, "used_at": used_at}
            for digest, document in sorted(self._documents.items())
        ]
        if rows:
            async with db.write() as conn:
                await conn.execute(_saving(db.is_sqlite), rows)


@cache
def _saving(is_sqlite: bool) -> Insert:
    insert = insert_into(distinct_failures, is_sqlite=is_sqlite)
    return insert.on_conflict_do_update(
        index_elements=list(distinct_failures.primary_key),
        set_={"used_at": insert.excluded.used_at},
        where=insert.excluded.used_at > distinct_failures.c.used_at,
    )


async def failures_at(
    db: Database, repo_id: int, refs: Iterable[FailureRef]
) -> dict[FailureRef, Failure]:
    """Without any that retention has just taken."""
    wanted, documents = set(refs), dict[str, str]()
    digests = list({ref.digest for ref in wanted})
    for start in range(0, len(digests), DIGESTS_PER_QUERY):
        values = {"repo_id": repo_id, "digests": digests[start : start + DIGESTS_PER_QUERY]}
        async with db.read() as conn:
            documents |= dict((await conn.execute(_BY_DIGEST, values)).all())
    return await asyncio.to_thread(_placed, wanted, documents)


def _placed(refs: Iterable[FailureRef], documents: Mapping[str, str]) -> dict[FailureRef, Failure]:
    found = {digest: _FAILURE.validate_json(document) for digest, document in documents.items()}
    return {ref: found[ref.digest].at(ref.line, ref.shown) for ref in refs if ref.digest in found}
