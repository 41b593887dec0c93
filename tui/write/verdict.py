"""A trial's outcome, as text."""

from collections.abc import Iterator

from judgekit.outcome import Scored, Unscored
from judgekit.rubric.model import Marking

from ..paragraphs import Look, Paragraph, one_line, paragraph


def described(outcome: Scored | Unscored, marking: Marking) -> Iterator[Paragraph]:
    if isinstance(outcome, Unscored):
        yield paragraph(
            ("Unscored. ", "warn"), "The judge gave no usable verdict, which is not a score of 0."
        )
        yield paragraph(outcome.detail)
        yield paragraph(("Ctrl+R asks again. To keep it as a fixture, type the points yourself.", "muted"))
        return
    gate = {True: ", gate passed", False: ", gate missed", None: ""}[outcome.gate_passed]
    score = (f"{outcome.total} of {outcome.maximum}{gate}. ", _look(outcome.total, outcome.maximum))
    yield paragraph(score, ("Correct the points if need be. Ctrl+K keeps it.", "muted"))
    for flag in outcome.flags:
        yield paragraph(("Flagged: ", "warn"), flag.note)
    criteria = {component.id: component.credit_if for component in marking.components}
    for award in outcome.components:
        points = (f"{award.id} {award.awarded}/{award.maximum} ", _look(award.awarded, award.maximum))
        yield paragraph(points, (one_line(criteria[award.id]), "muted"), hang=2)
        yield paragraph(award.reason, (f" “{award.quote}”" if award.quote else "", "muted"), indent=2)


def _look(earned: int, most: int) -> Look:
    return "good" if earned == most else "warn" if earned else "bad"
