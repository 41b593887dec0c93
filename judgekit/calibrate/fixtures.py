"""A rubric's fixtures as tests of a judge."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from judgekit.answers.model import Answer
from judgekit.errors import InputError
from judgekit.files.tree import Location
from judgekit.judge.bench import Judges
from judgekit.judge.job import Finished, Job
from judgekit.judge.options import RunOptions
from judgekit.judge.pointwise import pointwise_items
from judgekit.outcome import Scored, Unscored
from judgekit.rubric.model import Fixture, Question, Rubric
from judgekit.store.runs import FIXTURES

Status = Literal["passed", "missed", "unscored", "not_judged"]


@dataclass(frozen=True)
class Tried:
    question_id: str
    number: int
    """Among its question's fixtures, from 1."""
    location: Location
    status: Status
    answer: str
    note: str | None
    expected: dict[str, int]
    given: dict[str, int] | None
    reasons: dict[str, str]
    """The judge's, by component id."""
    detail: str | None
    """Why it is unscored."""


def fixtures_job(rubric: Rubric, judges: Judges, options: RunOptions) -> Job:
    answers = [
        Answer(
            question_id=question.id,
            system=FIXTURES,
            trial=number,
            answer=fixture.answer,
            question=fixture.question if rubric.is_general else None,
            reference=fixture.reference,
            context=fixture.context,
        )
        for question, number, fixture in _fixtures(rubric)
    ]
    if not answers:
        raise InputError(f"{rubric.name} has no fixtures to try a judge on. Add some, or leave out --judge.")
    items = list(pointwise_items(rubric, answers))
    return Job("pointwise", rubric, items, judges, options, FIXTURES, {FIXTURES: True})


def tried_fixtures(rubric: Rubric, finished: Finished) -> Iterator[Tried]:
    """`finished` has kept its outcomes. Every award must match: the same total by another route is a miss."""
    places = {question.id: ("questions", index) for index, question in enumerate(rubric.questions)}
    for position, (question, number, fixture) in enumerate(_fixtures(rubric)):
        outcome = finished.outcomes.get(position)
        expected = {component.id: fixture.awards.get(component.id, 0) for component in question.components}
        marks = outcome if isinstance(outcome, Scored) else None
        unmarked: Status = "unscored" if outcome else "not_judged"
        yield Tried(
            question_id=question.id,
            number=number,
            location=(*places.get(question.id, ()), "fixtures", number - 1),
            status=("passed" if marks.awards == expected else "missed") if marks else unmarked,
            answer=fixture.answer,
            note=fixture.note,
            expected=expected,
            given=marks.awards if marks else None,
            reasons={award.id: award.reason for award in marks.components} if marks else {},
            detail=outcome.detail if isinstance(outcome, Unscored) else None,
        )


def _fixtures(rubric: Rubric) -> Iterator[tuple[Question, int, Fixture]]:
    for question in rubric.by_id.values():
        for number, fixture in enumerate(question.fixtures, 1):
            yield question, number, fixture
