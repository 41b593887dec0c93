"""pass@k and pass^k by their unbiased estimators.

Both take, for each question, its number of scored trials and how many of them succeeded. Questions with no
scored trial are left out. They return {k: rate} for k from 1 to the fewest trials of any question left, so
that every k averages the same questions; {} when there is none.
"""

import numpy as np
from numpy.typing import ArrayLike


def pass_at_k(trials: ArrayLike, successes: ArrayLike) -> dict[int, float]:
    """The chance that at least one of k trials succeeds: the mean of 1 - C(n-c, k) / C(n, k)."""
    all_fail = pass_hat_k(trials, np.asarray(trials) - np.asarray(successes))
    return {k: 1 - rate for k, rate in all_fail.items()}


def pass_hat_k(trials: ArrayLike, successes: ArrayLike) -> dict[int, float]:
    """The chance that all of k trials succeed: the mean of C(c, k) / C(n, k)."""
    tried, passed = np.asarray(trials), np.asarray(successes)
    tried, passed = tried[tried > 0], passed[tried > 0]
    if tried.size == 0:
        return {}
    drawn = np.arange(tried.min())
    rates = np.cumprod(np.maximum(passed[:, None] - drawn, 0) / (tried[:, None] - drawn), axis=1)
    return dict(enumerate(rates.mean(axis=0).tolist(), start=1))
