"""Whether a known flake could well have failed as often as it did here."""

from math import exp, lgamma, log, log1p

TOO_UNLIKELY = 0.005
# Two flips in four runs do not make a 50% flake: a short record is padded with passes.
ASSUMED_PASSES = 20


def too_unlikely(flips: int, executions: int, hits: int, tries: int) -> bool:
    """True if `hits` or more in `tries` is below `TOO_UNLIKELY`, given that it failed at all."""
    rate = flips / (max(executions, flips) + ASSUMED_PASSES)
    return _at_least(hits, tries, rate) < TOO_UNLIKELY * _at_least(1, tries, rate)


def _at_least(hits: int, tries: int, rate: float) -> float:
    """The binomial tail, in logarithms because a matrix can have hundreds of legs."""
    return sum(
        exp(
            lgamma(tries + 1)
            - lgamma(k + 1)
            - lgamma(tries - k + 1)
            + k * log(rate)
            + (tries - k) * log1p(-rate)
        )
        for k in range(hits, tries + 1)
    )
