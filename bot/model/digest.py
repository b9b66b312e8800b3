"""A short stand-in for a value, to notice when it has changed."""

import hashlib


def digest(*values: object) -> str:
    """The values must have a `repr` that is the same in every process, which rules out sets."""
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]
