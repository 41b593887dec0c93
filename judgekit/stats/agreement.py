"""A judge against the truth, cell by cell: accuracy and Cohen's kappa.

A cell is one component of one answer. Its value is a class, given as a number, or None or NaN for no label.
Give awards as shares of the component's points: with raw points, full marks on components of different
sizes are different classes, and kappa is flattered. Code pairwise verdicts as 1, 0.5 and 0.
"""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.groups import Codes, Names, group_codes, grouped_interval
from judgekit.stats.intervals import ALPHA, Floats, Interval

NO_CELLS = "no cell has both labels"
ONE_CLASS = "every label is of one class, so chance alone would agree as well"
MOST_ANSWERS = 100_000
# Pseudo-answers in each of the two cells of the table that tell against an end of the interval, and for it.
_AGAINST, _FOR = 0.5, 0.25


@dataclass(frozen=True)
class Agreement:
    n: int
    """Cells with both labels."""
    answers: int
    accuracy: float | None
    accuracy_ci: Interval | None
    kappa: float | None
    kappa_ci: Interval | None
    reason: str | None
    """Why kappa is None, as a clause to print."""


def agreement(judge: ArrayLike, truth: ArrayLike, answers: Names | None = None) -> Agreement:
    """Accuracy and Cohen's kappa over the cells that have both labels, with 95% intervals.

    `answers` names each cell's answer, and the intervals count an answer as one observation, since a missed
    gate takes all its cells along. Leave it out when each answer has one cell.
    """
    given, true, groups = _labelled(judge, truth, answers)
    if given.size == 0:
        return Agreement(0, 0, None, None, None, None, NO_CELLS)
    hits = (given == true).astype(float)
    accuracy, accuracy_ci = float(hits.mean()), grouped_interval(hits, groups, 0, 1)
    count = int(groups.max()) + 1
    tallies = _tallies(given, true, groups)
    if tallies is None:
        return Agreement(given.size, count, accuracy, accuracy_ci, None, None, ONE_CLASS)
    kappa, _ = _kappa(tallies, np.ones(count))
    lower, upper = _kappa_interval(tallies)
    kappa_ci = min(lower, kappa), max(upper, kappa)
    return Agreement(given.size, count, accuracy, accuracy_ci, kappa, kappa_ci, None)


def answers_to_settle(judge: ArrayLike, truth: ArrayLike, answers: Names | None, bar: float) -> int | None:
    """How many more answers to label before kappa's interval lies to one side of `bar`; 0 if it does now.

    It supposes that agreement goes on as it has, so it is a median, not a promise. None when kappa is
    unknown, or so close to the bar that `MOST_ANSWERS` more would not settle it.
    """
    tallies = _tallies(*_labelled(judge, truth, answers))
    if tallies is None:
        return None

    def settled(more: int) -> bool:
        lower, upper = _kappa_interval(tallies, 1 + more / len(tallies))
        return not lower <= bar <= upper

    more = bisect_left(range(MOST_ANSWERS + 1), True, key=settled)
    return more if more <= MOST_ANSWERS else None


def _labelled(judge: ArrayLike, truth: ArrayLike, answers: Names | None) -> tuple[Floats, Floats, Codes]:
    given, true = np.asarray(judge, dtype=float), np.asarray(truth, dtype=float)
    both = ~np.isnan(given + true)
    _, groups = np.unique(group_codes(answers, given.size)[both], return_inverse=True)
    return given[both], true[both], groups


def _tallies(given: Floats, true: Floats, groups: Codes) -> Floats | None:
    """A row an answer: its agreeing cells, then each side's cells by class. None under two classes."""
    classes, codes = np.unique([given, true], return_inverse=True)
    if len(classes) < 2:
        return None
    given_class, true_class = codes.reshape(2, -1)
    tallies = np.zeros((groups.max() + 1, 1 + 2 * len(classes)))
    tallies[:, 0] = np.bincount(groups, given == true)
    np.add.at(tallies, (groups, 1 + given_class), 1)
    np.add.at(tallies, (groups, 1 + len(classes) + true_class), 1)
    return tallies


def _kappa(tallies: Floats, weights: Floats) -> tuple[float, float]:
    """Kappa when each answer counts `weights` times, and its variance by the delta method."""
    hits, (given, true) = tallies[:, 0], np.split(tallies[:, 1:], 2, axis=1)
    sizes = given.sum(axis=1)
    cells = weights @ sizes
    given_share, true_share = weights @ given / cells, weights @ true / cells
    observed, chance = weights @ hits / cells, given_share @ true_share
    kappa = (observed - chance) / (1 - chance)
    on_chance = given @ true_share + true @ given_share - 2 * chance * sizes
    influence = (hits - observed * sizes - (1 - kappa) * on_chance) / ((1 - chance) * cells)
    return float(kappa), float(weights @ influence**2)


def _kappa_interval(tallies: Floats, repeats: float = 1.0) -> Interval:
    """Each end is that of a beta distribution on [-1, 1], after adding pseudo-answers that tell against it.

    The delta method alone has no width when agreement is perfect, and is symmetric where kappa is not.
    """
    from scipy.special import betaincinv

    classes = tallies.shape[1] // 2
    uses = tallies[:, 1:].sum(axis=0).reshape(2, -1).sum(axis=0)
    common, next_common = np.argsort(-uses, kind="stable")[:2]
    given, true = np.array([common, next_common] * 2), np.array([common, next_common, next_common, common])
    pseudo = np.column_stack([given == true, np.eye(classes)[given], np.eye(classes)[true]])
    padded = np.vstack([tallies, pseudo * tallies[:, 1 : 1 + classes].sum() / len(tallies)])

    def end(agreeing: float, disagreeing: float, level: float) -> float:
        weights = np.append(np.full(len(tallies), repeats), [agreeing] * 2 + [disagreeing] * 2)
        kappa, variance = _kappa(padded, weights)
        mean = (1 + kappa) / 2
        strength = max(4 * mean * (1 - mean) / variance - 1, 0.01)
        return 2 * float(betaincinv(mean * strength, (1 - mean) * strength, level)) - 1

    return end(_FOR, _AGAINST, ALPHA / 2), end(_AGAINST, _FOR, 1 - ALPHA / 2)
