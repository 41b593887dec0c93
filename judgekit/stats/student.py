"""Student's t quantile. Every report needs it, and importing scipy for it would add a fifth to start-up."""

import math
from functools import cache
from statistics import NormalDist

# From here on, the expansion about the normal is right to nine digits.
_MANY_DEGREES = 200


@cache
def t_quantile(degrees: int, alpha: float) -> float:
    """The t that a share `alpha` of the distribution lies beyond, both tails together."""
    if degrees >= _MANY_DEGREES:
        return _near_normal(degrees, -NormalDist().inv_cdf(alpha / 2))
    low, high = 0.0, math.pi / 2
    for _ in range(55):
        angle = (low + high) / 2
        low, high = (angle, high) if _share_within(degrees, angle) < 1 - alpha else (low, angle)
    return math.sqrt(degrees) * math.tan(low)


def _share_within(degrees: int, angle: float) -> float:
    """P(|T| < sqrt(degrees) tan(angle)), which for whole degrees is a finite series in cos(angle)."""
    odd, cosine = degrees % 2, math.cos(angle)
    term, series = cosine**odd, 0.0
    for power in range(odd, degrees - 1, 2):
        series += term
        term *= cosine**2 * (power + 1) / (power + 2)
    within = math.sin(angle) * series
    return (angle + within) * 2 / math.pi if odd else within


def _near_normal(degrees: int, z: float) -> float:
    """Fisher's expansion in powers of 1 / degrees."""
    corrections = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / degrees**power for power, term in enumerate(corrections, 1))
