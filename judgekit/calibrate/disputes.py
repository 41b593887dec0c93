"""Where a judge disagrees with people most, which is usually where the rubric is unclear."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from judgekit.calibrate.cells import Cells
from judgekit.stats.intervals import Floats

_PLACES, _EXAMPLES = 10, 3


@dataclass(frozen=True)
class Example:
    question_id: str
    systems: tuple[str, ...]
    trial: int
    component: str
    judge: float
    people: float
    """Both in points; for a pair, 1, a half or 0 for its first system."""
    answers: list[str]


@dataclass(frozen=True)
class Dispute:
    question_id: str
    """A star under a general rubric, whose components are the same for every question."""
    component: str | None
    """None for a whole question."""
    cells: int
    too_high: int
    too_low: int
    people_split: int
    """Of the cells that the judge got wrong, those on which people also differed."""
    read: list[Example]


def disputes(cells: Cells, given: Floats, *, by_component: bool) -> list[Dispute]:
    """The most errors first. The answers to read are those on which people were surest."""
    groups = defaultdict(list)
    for cell in np.flatnonzero(~np.isnan(given + cells.majority)).tolist():
        subject = cells.subjects[cells.owners[cell]]
        key = (subject.question.id, cells.components[cell]) if by_component else (subject.question_id, None)
        groups[key].append(cell)
    errors = (given - cells.majority).tolist()
    wrong = {key: missed for key, own in groups.items() if (missed := [cell for cell in own if errors[cell]])}
    worst = sorted(wrong, key=lambda key: (-len(wrong[key]), len(groups[key])))[:_PLACES]
    dissent = (abs(cells.ratings - cells.majority[:, None]) > 0).sum(axis=1)
    return [
        Dispute(
            question_id=key[0],
            component=key[1],
            cells=len(groups[key]),
            too_high=sum(errors[cell] > 0 for cell in wrong[key]),
            too_low=sum(errors[cell] < 0 for cell in wrong[key]),
            people_split=int(np.count_nonzero(dissent[wrong[key]])),
            read=[
                _example(cells, given, cell)
                for cell in sorted(wrong[key], key=lambda cell: dissent[cell])[:_EXAMPLES]
            ],
        )
        for key in worst
    ]


def _example(cells: Cells, given: Floats, cell: int) -> Example:
    owner, component = cells.owners[cell], cells.components[cell]
    subject = cells.subjects[owner]
    points = (
        1
        if cells.pairs
        else next(each.points for each in subject.question.components if each.id == component)
    )
    judge, people = (round(float(share[cell]) * points, 1) for share in (given, cells.majority))
    return Example(
        subject.question_id, subject.systems, subject.trial, component, judge, people, cells.texts[owner]
    )
