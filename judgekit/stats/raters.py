"""Several people on the same cells: their majority, how well they agree, and a judge set beside them.

`ratings` is always a table with a row for each cell and a column for each rater, holding classes as
`agreement` takes them, and None or NaN where that rater gave no label.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from judgekit.stats.agreement import ONE_CLASS, Agreement, agreement
from judgekit.stats.groups import Names, group_codes, grouped_interval
from judgekit.stats.intervals import Floats, Interval

NO_OVERLAP = "no cell has labels from two people"


@dataclass(frozen=True)
class Ceiling:
    n: int
    """Cells with two labels or more. The others say nothing of agreement."""
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    reason: str | None
    """Why both are None, as a clause to print."""


@dataclass(frozen=True)
class HeldOut:
    """Each person in turn is held out. They and the judge both face the majority of the others.

    Both figures pool those turns over the very same cells, so `n` counts a cell once for each turn.
    """

    judge: Agreement
    person: Agreement
    gap: float
    """The judge's accuracy minus the person's."""
    gap_ci: Interval
    """95%. Below 0 throughout, the judge is worse than a person; holding 0, these labels cannot tell."""


def majority(ratings: ArrayLike) -> list[float | None]:
    """Each cell's class with more than half of its labels, or None. A lone label is a majority."""
    winners = _winner(*_votes(_table(ratings)))
    return [None if math.isnan(winner) else winner for winner in winners.tolist()]


def ceiling(ratings: ArrayLike) -> Ceiling:
    """Fleiss' kappa and Krippendorff's alpha, both for unordered classes.

    Where cells have different numbers of labels, Fleiss' kappa weighs each cell the same and Krippendorff's
    alpha each label.
    """
    _, votes = _votes(_table(ratings))
    votes = votes[votes.sum(axis=1) > 1]
    if len(votes) == 0:
        return Ceiling(0, None, None, NO_OVERLAP)
    labels, by_class = votes.sum(axis=1), votes.sum(axis=0)
    if np.count_nonzero(by_class) < 2:
        return Ceiling(len(votes), None, None, ONE_CLASS)
    discord = 1 - (votes * (votes - 1)).sum(axis=1) / (labels * (labels - 1))
    shares, total = (votes / labels[:, None]).mean(axis=0), labels.sum()
    kappa = 1 - discord.mean() / (1 - shares @ shares)
    alpha = 1 - (total - 1) * (labels @ discord) / (total**2 - by_class @ by_class)
    return Ceiling(len(votes), float(kappa), float(alpha), None)


def held_out(judge: ArrayLike, ratings: ArrayLike, answers: Names | None = None) -> HeldOut | None:
    """The judge against one person, like for like. `judge` and `answers` have an entry for each cell.

    Agreement with a majority is easier than with a person, so a judge's kappa and the people's Fleiss' kappa
    are not comparable; these two are. None when the judge labelled no cell that two people did.
    """
    given, table = np.asarray(judge, dtype=float), _table(ratings)
    classes, votes = _votes(table)
    cells, raters = np.nonzero(~np.isnan(table) & ~np.isnan(given)[:, None])
    person = table[cells, raters]
    others = _winner(classes, votes[cells] - (person[:, None] == classes))
    decided = ~np.isnan(others)
    if not decided.any():
        return None
    cells, person, others = cells[decided], person[decided], others[decided]
    groups = group_codes(answers, given.size)[cells]
    ahead = (given[cells] == others).astype(float) - (person == others)
    return HeldOut(
        judge=agreement(given[cells], others, groups),
        person=agreement(person, others, groups),
        gap=float(ahead.mean()),
        gap_ci=grouped_interval(ahead, groups, -1, 1),
    )


def _table(ratings: ArrayLike) -> Floats:
    table = np.asarray(ratings, dtype=float)
    return table if table.size else table.reshape(len(table), 0)


def _votes(table: Floats) -> tuple[Floats, Floats]:
    """The classes in use, and each cell's count of labels in each."""
    cells, raters = np.nonzero(~np.isnan(table))
    classes, codes = np.unique(table[cells, raters], return_inverse=True)
    votes = np.zeros((len(table), len(classes)))
    np.add.at(votes, (cells, codes), 1)
    return classes, votes


def _winner(classes: Floats, votes: Floats) -> Floats:
    winners = np.full(len(votes), np.nan)
    cells, codes = np.nonzero(2 * votes > votes.sum(axis=1, keepdims=True))
    winners[cells] = classes[codes]
    return winners
