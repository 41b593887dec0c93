"""The win rate and decision of a pairwise run whose length was fixed beforehand."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.intervals import ALPHA, Floats, Interval, mean_interval


@dataclass(frozen=True)
class WinRate:
    rate: float
    """A's mean outcome, each question weighing the same."""
    ci: Interval
    """95%. It leaves out one half exactly when there is a winner."""
    decision: Literal["a", "b", "indistinguishable"]


def win_rate(outcomes: ArrayLike) -> WinRate | None:
    """Decide from one outcome a question: 1 where A won, 0 where B won, 0.5 for a tie, or a mean of trials.

    None when there are no outcomes. A run that was allowed to stop early must take its decision and interval
    from `WinRateSequence`, even if it ran to the end: a second test would be a second chance to err.
    """
    values = np.asarray(outcomes, dtype=float)
    interval = mean_interval(values, 0.0, 1.0)
    if interval is None:
        return None
    rate, (lower, upper) = float(values.mean()), interval
    # With few ties the interval alone calls up to 6% of equal systems different, so an exact test must agree.
    if not lower <= 0.5 <= upper and sign_test(values - 0.5) <= ALPHA:
        return WinRate(rate, interval, "a" if rate > 0.5 else "b")
    return WinRate(rate, (min(lower, 0.5), max(upper, 0.5)), "indistinguishable")


def sign_test(margins: Floats) -> float:
    """The two-sided p-value that `margins` lean neither way: the exact sign test when wins are all one size.

    Margins of several sizes count as the numbers of whole wins and losses with the same sum and variance.
    """
    from scipy.special import betainc

    if not margins.any():
        return 1.0
    unit = (margins @ margins) / np.abs(margins).sum()
    fewer, more = sorted([margins[margins > 0].sum() / unit, -margins[margins < 0].sum() / unit])
    return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5)))
