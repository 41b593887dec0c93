"""What a drafted question's tests found, and an expert's decision on it. Nothing here calls a model."""

from datetime import UTC, datetime

from judgekit.errors import InputError
from judgekit.hashing import digest
from judgekit.rubric import edits
from judgekit.rubric.model import DraftTestName, Question, Rubric
from judgekit.rubric.places import with_value

_MARKS: dict[DraftTestName, str] = {
    "closed_book": "a model passed the gate without the documents, so it may measure recall",
    "reference": "the reference answer missed full marks",
    "full_answer": "the full answer in other words missed full marks",
    "bare_pass": "the bare pass did not earn the gate alone",
    "near_miss": "the near miss passed the gate",
}


def tested_digest(question: Question) -> str:
    """Changes with anything that the tests read."""
    read = {"question", "reference", "principle", "components", "accept", "do_not_credit", "fixtures"}
    return digest(question.model_dump(include=read, exclude_defaults=True))[:8]


def edited_since_tests(question: Question) -> bool:
    record = question.drafted
    return record is not None and bool(record.tests) and record.tested != tested_digest(question)


def concerns(question: Question) -> list[str]:
    """What the tests found wrong or could not decide, each as a clause."""
    return [
        _MARKS[test.name]
        if test.result == "marked"
        else f"the {test.name.replace('_', ' ')} test is unscored"
        for test in (question.drafted.tests if question.drafted else [])
        if test.result != "ok"
    ]


def has_unscored_tests(question: Question) -> bool:
    return question.drafted is not None and any(test.result == "unscored" for test in question.drafted.tests)


def unvetted(rubric: Rubric) -> list[Question]:
    return [question for question in rubric.questions if question.unvetted]


def accept(rubric: Rubric, index: int, expert: str, when: datetime | None = None) -> Rubric:
    """Records who vetted the question at this index. It stays marked as model-written."""
    record = rubric.questions[index].drafted
    if record is None:
        raise InputError(f"No model drafted {rubric.questions[index].id}, so it needs no vetting.")
    if not expert.strip():
        raise InputError("Vetting needs the name of the person who did it.")
    at = (when or datetime.now(UTC)).isoformat(timespec="seconds")
    vetted = record.model_copy(update={"vetted_by": expert.strip(), "vetted_at": at})
    return with_value(rubric, ("questions", index, "drafted"), vetted)


def reject(rubric: Rubric, index: int) -> Rubric:
    """Removes the question, and keeps its text so that it is not drafted again."""
    rubric = with_value(rubric, ("rejected",), [*rubric.rejected, rubric.questions[index].question])
    return edits.remove(rubric, ("questions", index))
