"""pass@k and pass^k by their unbiased estimators.

Both take, for each question, its number of scored trials and how many of them succeeded. Questions with no
scored trial are left out. They return {k: rate} for k from 1 to the fewest trials of any question left, so
that every k averages the same questions; {} when there is none.
"""

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.intervals import Floats


def pass_at_k(trials: ArrayLike, successes: ArrayLike) -> dict[int, float]:
    """The chance that at least one of k trials succeeds: the mean of 1 - C(n-c, k) / C(n, k)."""
    return _by_k(1 - _all_among(trials, np.asarray(trials) - np.asarray(successes)))


def pass_hat_k(trials: ArrayLike, successes: ArrayLike) -> dict[int, float]:
    """The chance that all of k trials succeed: the mean of C(c, k) / C(n, k)."""
    return _by_k(_all_among(trials, successes))


def _all_among(trials: ArrayLike, chosen: ArrayLike) -> Floats:
    """For each k, the mean chance that k of a question's trials are all among its `chosen` ones."""
    tried, among = np.asarray(trials), np.asarray(chosen)
    tried, among = tried[tried > 0], among[tried > 0]
    if tried.size == 0:
        return np.empty(0)
    drawn = np.arange(tried.min())
    rates: Floats = np.cumprod(np.maximum(among[:, None] - drawn, 0) / (tried[:, None] - drawn), axis=1).mean(
        axis=0
    )
    return rates


def _by_k(rates: Floats) -> dict[int, float]:
    # Rounding drops the last bits, in which pass@1 and pass^1 would otherwise differ.
    return dict(enumerate(rates.round(12).tolist(), start=1))
