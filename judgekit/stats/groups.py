"""Values that come in groups, such as the cells of one answer, which are not independent of each other."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from judgekit.stats.intervals import Floats, Interval, padded_interval

Codes = NDArray[np.intp]
Names = Iterable[Hashable]
"""One name for each value: a string, a number, a tuple; equal names make a group."""


def group_codes(names: Names | None, size: int) -> Codes:
    """Number the groups from 0, in order of appearance. Without names, each of `size` values stands alone."""
    if names is None:
        return np.arange(size)
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(name, len(codes)) for name in names], dtype=np.intp)


def ratio_interval(totals: Floats, sizes: Floats, low: float, high: float) -> Interval:
    """The 95% interval of the mean of all values, from each group's total and size."""
    totals, sizes = totals[sizes > 0], sizes[sizes > 0]
    mean = totals.sum() / sizes.sum()
    linear = mean + (totals - mean * sizes) / sizes.mean()
    lower, upper = padded_interval(linear.size, linear.sum(), linear @ linear, low, high)
    return float(lower), float(upper)


def grouped_interval(values: Floats, groups: Codes, low: float, high: float) -> Interval:
    """The 95% interval of the mean of at least one value in [low, high], given each value's group."""
    totals, sizes = np.bincount(groups, values), np.bincount(groups)
    return ratio_interval(totals.astype(float), sizes.astype(float), low, high)
