"""A confidence sequence for a win rate, so that a comparison may stop as soon as it is decided.

A gambler stakes a fixed share of their wealth, question after question, on the win rate being above (or
below) some value. If that value is the truth the game is fair, and by Ville's inequality the chance of ever
multiplying the purse by 20 is at most 5%. The interval is the values that have not lost that much.
"""

import math
from collections import Counter
from typing import Literal

import numpy as np

from judgekit.stats.intervals import ALPHA, Floats, Interval

# The purse is split evenly over these stakes, each way. Small ones find slight leads; large ones, routs.
STAKES = np.array([0.05, 0.1, 0.2, 0.3, 0.4, 0.55, 0.7, 0.9])
_WINNING_WEALTH = math.log(2 * len(STAKES) / ALPHA)


class WinRateSequence:
    """Feed it one outcome a question, in a random order fixed beforehand, and look as often as you like."""

    def __init__(self) -> None:
        self._outcomes: Counter[float] = Counter()
        self._wealth_against_even = np.zeros(2 * len(STAKES))
        self._decision: Literal["a", "b"] | None = None

    def update(self, value: float) -> None:
        """Add a question's outcome: 1 if A won, 0 if B won, 0.5 for a tie, or the mean of its trials."""
        if not 0 <= value <= 1:
            raise ValueError(f"An outcome is from 0 to 1, not {value}.")
        self._outcomes[value] += 1
        if self._decision is None:
            self._wealth_against_even += _log_returns(np.array([value]), 0.5)[0]
            if _refutes(self._wealth_against_even):
                self._decision = "a" if self._mean() > 0.5 else "b"

    @property
    def decision(self) -> Literal["a", "b"] | None:
        """The winner, which never changes once named. Equal systems ever get one at most 5% of the time."""
        return self._decision

    @property
    def interval(self) -> Interval:
        """A's win rate, valid at 95% over all looks together. It leaves out 0.5 exactly when decided."""
        if not self._outcomes:
            return 0.0, 1.0
        lower, upper = self._edge(0.0), self._edge(1.0)
        # What was once refuted stays refuted, even if later outcomes drift back.
        if self._decision == "a":
            least = math.nextafter(0.5, 1)
            return max(lower, least), max(upper, least)
        if self._decision == "b":
            most = math.nextafter(0.5, 0)
            return min(lower, most), min(upper, most)
        return lower, upper

    def _mean(self) -> float:
        return sum(value * count for value, count in self._outcomes.items()) / self._outcomes.total()

    def _edge(self, outside: float) -> float:
        """Bisect between the mean, which is never refuted, and an end of the scale: wealth is convex."""
        values, counts = np.array(list(self._outcomes.items()), dtype=float).T
        inside = self._mean()
        while abs(outside - inside) > 1e-9:
            middle = (inside + outside) / 2
            if _refutes(counts @ _log_returns(values, middle)):
                outside = middle
            else:
                inside = middle
        return outside


def _log_returns(values: Floats, rate: float) -> Floats:
    """What each outcome (rows) pays on each bet (columns) against the win rate being `rate`."""
    above = np.outer(values / rate - 1, STAKES)
    below = np.outer((1 - values) / (1 - rate) - 1, STAKES)
    returns: Floats = np.log1p(np.concatenate([above, below], axis=1))
    return returns


def _refutes(log_wealth: Floats) -> bool:
    return bool(np.logaddexp.reduce(log_wealth) >= _WINNING_WEALTH)
