"""Whether a judge's error follows something that it should not: length, system or position.

`errors` has one entry an answer: the judge's total minus the people's, or None or NaN if either is unknown.
Each result has `found` when its own two-sided test rejects at 5%.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.groups import Codes, Names, group_codes, ratio_interval
from judgekit.stats.intervals import ALPHA, Floats, Interval, padded_interval
from judgekit.stats.winrate import sign_test

_SHUFFLES = 999


@dataclass(frozen=True)
class LengthBias:
    n: int
    correlation: float
    """Above 0, the longer answers to a question have the higher errors."""
    p: float
    found: bool
    shorter: float
    longer: float
    """The mean error among the shorter answers to each question, and among the longer."""


@dataclass(frozen=True)
class SystemLean:
    system: str
    n: int
    lean: float
    ci: Interval
    """Those of all the systems hold together, 95% of the time."""


@dataclass(frozen=True)
class SystemBias:
    systems: tuple[SystemLean, ...]
    """The most favoured first."""
    p: float
    found: bool


@dataclass(frozen=True)
class PositionBias:
    n: int
    """Verdicts that chose a side."""
    first_rate: float
    ci: Interval
    """95%. It leaves out one half exactly when a bias is found."""
    found: bool


def length_bias(errors: ArrayLike, lengths: ArrayLike, questions: Names | None = None) -> LengthBias | None:
    """Spearman's correlation of error with length. Pass absolute errors to ask whether their size grows.

    With `questions`, answers are compared within a question, so that one hard question with long answers is
    not taken for a bias; those alone in their question form one group. None when there are too few answers,
    or when errors or lengths do not vary.
    """
    from scipy.special import betainc

    error = np.asarray(errors, dtype=float)
    known = ~np.isnan(error)
    groups = group_codes(questions, error.size)[known]
    groups = np.unique(np.where(np.bincount(groups)[groups] > 1, groups, -1), return_inverse=True)[1]
    error, length = error[known], np.asarray(lengths, dtype=float)[known]
    freedom = error.size - len(np.unique(groups)) - 1
    if freedom < 1:
        return None
    higher, longer = _centred_ranks(error, groups), _centred_ranks(length, groups)
    if not (higher.any() and longer.any()):
        return None
    correlation = float(np.clip(higher @ longer / np.sqrt((higher @ higher) * (longer @ longer)), -1, 1))
    p = float(betainc(freedom / 2, 0.5, 1 - correlation**2))
    halves = float(error[longer < 0].mean()), float(error[longer > 0].mean())
    return LengthBias(error.size, correlation, p, p <= ALPHA, *halves)


def _centred_ranks(values: Floats, groups: Codes) -> Floats:
    # Rounding keeps errors such as 10/3 and 20/3 - 10/3 tied.
    _, codes, ties = np.unique(values.round(9), return_inverse=True, return_counts=True)
    ranks = (np.cumsum(ties) - ties / 2)[codes]
    centred: Floats = ranks - (np.bincount(groups, ranks) / np.bincount(groups))[groups]
    return centred


def system_bias(errors: ArrayLike, systems: Sequence[str], high: float = 10.0) -> SystemBias | None:
    """Whether the judge leans more for some systems than for others. None with fewer than two systems.

    This is a one-way analysis of variance whose p-value comes from seeded shuffles, because a good judge's
    errors are rare and large, and the F distribution then raises false alarms.
    """
    error = np.asarray(errors, dtype=float)
    known = ~np.isnan(error)
    names, codes, counts = np.unique(np.asarray(systems)[known], return_inverse=True, return_counts=True)
    if len(names) < 2:
        return None
    error = error[known]
    totals, squares = np.bincount(codes, error), np.bincount(codes, error**2)
    lower, upper = padded_interval(counts, totals, squares, -high, high, ALPHA / len(names))
    leans = [
        SystemLean(str(name), int(count), float(total / count), (float(start), float(end)))
        for name, count, total, start, end in zip(names, counts, totals, lower, upper, strict=True)
    ]

    # Only the errors that are not 0 need new places, and sorting them makes the order of rows irrelevant.
    rng, seats, misses = np.random.default_rng(0), np.sort(codes), np.sort(error[error != 0])
    shuffled = np.array(
        [
            np.bincount(rng.choice(seats, misses.size, replace=False), misses, len(names))
            for _ in range(_SHUFFLES)
        ]
    )
    as_uneven = (shuffled**2 / counts).sum(axis=1) >= (totals**2 / counts).sum() * (1 - 1e-9)
    p = float(1 + as_uneven.sum()) / (1 + _SHUFFLES)
    return SystemBias(tuple(sorted(leans, key=lambda system: -system.lean)), p, p <= ALPHA)


def position_bias(first: ArrayLike, second: ArrayLike) -> PositionBias | None:
    """How often a judge chose the answer shown first, when it saw each pair in both orders.

    For each question, give how many of its verdicts chose the first position and how many the second: 1 and 1
    for a consistent winner, 2 and 0 for a flip to the first. None when no verdict chose a side.
    """
    firsts, seconds = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    choices = firsts + seconds
    if not choices.any():
        return None
    lower, upper = ratio_interval(firsts, choices, 0, 1)
    found = not lower <= 0.5 <= upper and sign_test(firsts - seconds) <= ALPHA
    ci = (lower, upper) if found else (min(lower, 0.5), max(upper, 0.5))
    return PositionBias(int(choices.sum()), float(firsts.sum() / choices.sum()), ci, found)
