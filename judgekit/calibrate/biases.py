"""Whether a judge's errors follow an answer's length, its system or its position."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Literal

import numpy as np

from judgekit.calibrate.cells import Cells, share_of_first
from judgekit.calibrate.length import length_finding
from judgekit.calibrate.sampling import shown_first
from judgekit.outcome import MARGINS
from judgekit.stats.bias import LengthBias, SystemBias, position_bias, system_bias
from judgekit.stats.intervals import Floats, Interval
from judgekit.store.labels import Label

_TOO_FEW = "too few answers, or no errors"


@dataclass(frozen=True)
class Position:
    of: Literal["choices", "errors"]
    """Its choices where it saw pairs in both orders, or else its errors, on pairs balanced by who won."""
    n: int
    first_rate: float
    """The share that went to the answer shown first."""
    ci: Interval
    found: bool
    orders_agree: float | None = None
    flips: int | None = None
    accuracy_by_order: float | None = None
    """Of each order's verdict taken alone."""


@dataclass(frozen=True)
class Biases:
    length: LengthBias | None = None
    """Whether it is more generous than people to longer answers."""
    length_of_error: LengthBias | None = None
    """Whether it errs more, either way, on longer answers."""
    system: SystemBias | None = None
    position: Position | None = None
    reasons: dict[str, str] = field(default_factory=dict)
    """Why each of those that apply is None."""

    @property
    def found(self) -> list[str]:
        """As clauses that follow "it"."""
        clauses = []
        if self.length and self.length.found:
            clauses.append(f"favours {'longer' if self.length.correlation > 0 else 'shorter'} answers")
        elif self.length_of_error and self.length_of_error.found:
            clauses.append(
                f"errs more on {'longer' if self.length_of_error.correlation > 0 else 'shorter'} answers"
            )
        if self.system and self.system.found:
            clauses.append(f"favours {self.system.systems[0].system} over {self.system.systems[-1].system}")
        if self.position and self.position.found:
            clauses.append(
                f"favours the answer shown {'first' if self.position.first_rate > 0.5 else 'second'}"
            )
        return clauses


def biases_of(cells: Cells, errors: Floats, orders: Mapping[str, Sequence[Label]]) -> Biases:
    """`errors` has the judge's score minus the people's, for each of `cells.subjects`."""
    lengths = np.array([[len(text) for text in texts] or [0, 0][: 1 + cells.pairs] for texts in cells.texts])
    lengths = lengths.reshape(len(errors), 1 + cells.pairs)
    sides = np.zeros(len(errors), dtype=int)
    position, reasons, scale = None, {}, 1 if cells.pairs else 10
    if cells.pairs:
        position = _in_both_orders(cells, orders) or _in_one_order(cells, orders)
        # Each pair speaks once, for a side chosen by its hash.
        sides = np.array(
            [each.systems.index(shown_first(each.seen, each.systems)) for each in cells.subjects], dtype=int
        )
        signs = 1 - 2 * sides
        errors = errors * signs
        alike = np.nan_to_num(signs * (cells.majority - 0.5)).tolist()
        length = length_finding(errors, signs * (lengths[:, 0] - lengths[:, 1]), alike, scale)
        size = length_finding(abs(errors), lengths.sum(axis=1), None, scale)
        if position is None:
            reasons["position"] = "it needs pairs in both orders, or errors on pairs that each side won"
    else:
        length, size = (
            length_finding(each, lengths[:, 0], _as_good(cells), scale) for each in (errors, abs(errors))
        )
    systems = [subject.systems[side] for subject, side in zip(cells.subjects, sides, strict=True)]
    named = np.array([bool(system) for system in systems], dtype=bool)
    system = system_bias(np.where(named, errors, np.nan), systems, scale)
    if length is None:
        reasons["length"] = _TOO_FEW if any(cells.texts) else "it needs the answers: give --answers"
    if system is None:
        reasons["system"] = "it needs labelled answers from two systems"
    return Biases(length, size, system, position, reasons)


def _as_good(cells: Cells) -> list[tuple[str | None, float]]:
    """Groups of answers that people marked alike, to one question where there are several.

    A wrong answer can only be overrated. Where wrong answers are short, even random errors would favour them.
    """
    marks = np.nan_to_num(cells.people_scores).round().tolist()
    groups = [(subject.question_id, mark) for subject, mark in zip(cells.subjects, marks, strict=True)]
    sizes = Counter(groups)
    return [group if sizes[group] > 1 else (None, group[1]) for group in groups]


def _in_both_orders(cells: Cells, orders: Mapping[str, Sequence[Label]]) -> Position | None:
    firsts: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    agree, flips, right = [], 0, []
    for subject, truth in zip(cells.subjects, cells.majority, strict=True):
        if len(given := orders.get(subject.seen, ())) < 2:
            continue
        margins = [MARGINS[label.verdict] for label in given if label.verdict]
        firsts[subject.question_id] += sum(margin > 0 for margin in margins)
        seconds[subject.question_id] += sum(margin < 0 for margin in margins)
        shares = [share_of_first(subject, label) for label in given]
        for one, other in zip(shares[::2], shares[1::2], strict=True):
            agree.append(one == other)
            flips += abs(one - other) == 1
        right += [] if np.isnan(truth) else [share == truth for share in shares]
    if (found := position_bias([*firsts.values()], [*seconds.values()])) is None:
        return None
    figures = fmean(agree), flips, fmean(right) if right else None
    return Position("choices", found.n, found.first_rate, found.ci, found.found, *figures)


def _in_one_order(cells: Cells, orders: Mapping[str, Sequence[Label]]) -> Position | None:
    """If the better answer were mostly shown first, a fair judge's errors would mostly go to the second."""
    missed: dict[bool, list[tuple[str, bool]]] = {True: [], False: []}
    for subject, truth in zip(cells.subjects, cells.majority, strict=True):
        if truth in (0, 1) and len(given := orders.get(subject.seen, ())) == 1:
            first_won = (given[0].system == subject.systems[0]) == (truth == 1)
            missed[bool(first_won)].append((subject.seen, share_of_first(subject, given[0]) == 1 - truth))
    count = min(map(len, missed.values()))
    to_first, to_second = ([wrong for _, wrong in sorted(missed[won])[:count]] for won in (False, True))
    found = position_bias(to_first + [0] * count, [0] * count + to_second)
    return Position("errors", found.n, found.first_rate, found.ci, found.found) if found else None
