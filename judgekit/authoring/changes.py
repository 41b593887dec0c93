"""One question changed while vetting. It can be taken back even after others have been added or edited."""

from dataclasses import dataclass

from judgekit.errors import InputError
from judgekit.rubric import edits
from judgekit.rubric.model import Question, Rubric
from judgekit.rubric.places import with_value


@dataclass(frozen=True)
class Change:
    index: int
    before: Question | None
    """None for a new draft."""
    after: Question | None
    """None for one that was rejected."""

    def undone(self, rubric: Rubric) -> tuple[Rubric, int]:
        """And where the question now stands. Raises InputError if later work on it would be lost."""
        if self.after is None:
            assert self.before
            return _restored(rubric, self.before, self.index)
        index = position_of(self.after, rubric)
        if index is None:
            raise InputError(f"{self.after.id} has been edited since, so that cannot be undone here.")
        if self.before is None:
            return edits.remove(rubric, ("questions", index)), index
        return with_value(rubric, ("questions", index), self.before), index


def position_of(question: Question, rubric: Rubric) -> int | None:
    """None once it has been edited, vetted or removed. What `author` notes in its record does not count."""

    def state(each: Question) -> object:
        return each.unvetted, each.model_dump(exclude={"drafted"})

    alike = (index for index, each in enumerate(rubric.questions) if each.id == question.id)
    return next((index for index in alike if state(rubric.questions[index]) == state(question)), None)


def without_blank(rubric: Rubric) -> Rubric:
    """An editor keeps one blank question in a rubric that has no other. A draft takes its place."""
    emptied = with_value(rubric, ("questions",), [])
    is_blank = len(rubric.questions) == 1 and rubric.questions[0].model_dump() == (
        edits.add(emptied, ("questions", 0)).questions[0].model_dump()
    )
    return emptied if is_blank else rubric


def next_unvetted(rubric: Rubric, start: int) -> int | None:
    """From this index on, and round to the first."""
    waiting = [index for index, question in enumerate(rubric.questions) if question.unvetted]
    return min(waiting, key=lambda index: index < start, default=None)


def _restored(rubric: Rubric, question: Question, index: int) -> tuple[Rubric, int]:
    rubric = without_blank(rubric)
    rubric = with_value(
        rubric, ("rejected",), [text for text in rubric.rejected if text != question.question]
    )
    at = ("questions", index := min(index, len(rubric.questions)))
    is_free = all(other.id != question.id for other in rubric.questions)
    rubric = edits.add(rubric, at, question)
    return with_value(rubric, at, question) if is_free else rubric, index
