"""The interval of a mean of bounded per-question values."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from judgekit.stats.student import t_quantile

Floats = NDArray[np.float64]
Interval = tuple[float, float]

ALPHA = 0.05
Z = 1.959963984540054
"""The normal quantile of a two-sided 95% interval."""


def mean_interval(values: ArrayLike, low: float = 0.0, high: float = 10.0) -> Interval | None:
    """The 95% interval of the mean of `values`, one for each question, all in [low, high].

    Average a question's trials first. The interval holds the plain mean and stays within [low, high].
    None when there are no values. To decide a pairwise run, use `winrate.win_rate` instead.
    """
    sample = np.asarray(values, dtype=float)
    if sample.size == 0:
        return None
    lower, upper = padded_interval(sample.size, sample.sum(), sample @ sample, low, high)
    return float(lower), float(upper)


def padded_interval(
    count: ArrayLike, total: ArrayLike, squares: ArrayLike, low: float, high: float, alpha: float = ALPHA
) -> tuple[Floats, Floats]:
    """Student's interval after adding one pseudo-question at each end of the scale, for many samples at once.

    Each sample is given by its size, its sum and its sum of squares. Gated scores are often all passes or
    all fails, and a plain t or bootstrap interval then has no width: the padding stands for the unseen rest.
    """
    size = np.asarray(count, dtype=float) + 2
    centre = (np.asarray(total, dtype=float) + low + high) / size
    spread = (np.asarray(squares, dtype=float) + low**2 + high**2) / size - centre**2
    degrees, places = np.unique(size - 1, return_inverse=True)
    quantiles = np.array([t_quantile(int(each), alpha) for each in degrees])[places].reshape(size.shape)
    margin = quantiles * np.sqrt(spread / (size - 1))
    return np.maximum(centre - margin, low), np.minimum(centre + margin, high)
