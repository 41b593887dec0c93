"""Which way a judge errs, and how far: at the gate and in its totals.

Arrays have one entry an answer, with None or NaN where a side has no label. Such answers are left out.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.intervals import Floats, Interval, mean_interval


@dataclass(frozen=True)
class Rate:
    count: int
    of: int
    rate: float | None
    """None, as is `ci`, when `of` is 0."""
    ci: Interval | None


@dataclass(frozen=True)
class GateErrors:
    false_passes: Rate
    """Among the answers that people failed."""
    false_fails: Rate
    """Among the answers that people passed."""


@dataclass(frozen=True)
class TotalErrors:
    n: int
    weighted_kappa: float | None
    """With quadratic weights. None when every total on both sides is the same number."""
    mean_error: float
    """The mean distance between the two totals, in points."""
    lean: float
    """The mean of judge minus people: above 0, the judge is the more generous."""
    lean_ci: Interval


def gate_errors(judge_passed: ArrayLike, people_passed: ArrayLike) -> GateErrors:
    """False passes and false fails, from booleans or 1 and 0."""
    given, true = _both(judge_passed, people_passed)
    return GateErrors(false_passes=_rate(given[true == 0]), false_fails=_rate(1 - given[true == 1]))


def total_errors(judge: ArrayLike, people: ArrayLike, high: float = 10.0) -> TotalErrors | None:
    """Compare totals from 0 to `high`, which need not be whole. None when no answer has both."""
    given, true = _both(judge, people)
    errors = given - true
    lean_ci = mean_interval(errors, -high, high)
    if lean_ci is None:
        return None
    kappa = None
    if np.ptp([given, true]) > 0:
        by_chance = given.var() + true.var() + errors.mean() ** 2
        kappa = float(1 - np.mean(errors**2) / by_chance)
    return TotalErrors(errors.size, kappa, float(np.abs(errors).mean()), float(errors.mean()), lean_ci)


def _both(judge: ArrayLike, people: ArrayLike) -> tuple[Floats, Floats]:
    given, true = np.asarray(judge, dtype=float), np.asarray(people, dtype=float)
    both = ~np.isnan(given + true)
    return given[both], true[both]


def _rate(wrong: Floats) -> Rate:
    rate = float(wrong.mean()) if wrong.size else None
    return Rate(int(wrong.sum()), wrong.size, rate, mean_interval(wrong, 0, 1))
