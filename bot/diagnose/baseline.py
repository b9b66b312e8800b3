"""Which lines a passing log of the same job has too. They cannot be why this one failed."""

import io
import re
from collections.abc import Sequence
from typing import BinaryIO

from bot.diagnose.chunks import Position, read_chunks
from bot.diagnose.clean import as_shown, without_prefixes

# A zero stays, as "0 failed" and "2 failed" are different lines.
_VARYING = re.compile(rb"[1-9][0-9a-f]*+(?:[.:,-][0-9a-f]++)*+")


def also_in(baseline: BinaryIO, lines: Sequence[bytes]) -> set[int]:
    """The indexes of the lines that the baseline has too, but for their numbers."""
    shapes = _shapes(b"\n".join(lines))
    unseen = set(shapes)
    for chunk in read_chunks(baseline, Position(0, 1), baseline.seek(0, io.SEEK_END)):
        unseen.difference_update(_shapes(without_prefixes(as_shown(chunk.text))))
    return {index for index, shape in enumerate(shapes) if shape not in unseen}


def _shapes(text: bytes) -> list[bytes]:
    return _VARYING.sub(b"1", text).split(b"\n")
