from pathlib import Path

import pytest
from review_scene import FULL, by_text, opened, waiting_cases
from samples import GENERAL, RUBRIC, SECOND_QUESTION, write_rubric

from judgekit import load_rubric
from judgekit.errors import InputError
from judgekit.review.cases import Cases
from judgekit.review.ruling import rule_on_answer, uphold
from judgekit.review.teach import NotItsRubric, open_rubric_of, propose
from judgekit.rubric.document import ChangedOnDisk

TWO = "# Kept by the pottery.\n" + RUBRIC + SECOND_QUESTION
ANSWERS = ["doubtful\n  key: [odd] # text", "fine", " ", {"question_id": "Q2", "answer": "fine"}]
FILE = Path("rubric.yaml")


@pytest.fixture
def teach(grade, server):
    server.script = by_text
    grade(ANSWERS, rubric=TWO)
    with opened() as store:
        rule_on_answer(store, Cases(store)[1], "ana", FULL | {"C3": 2}, "One remedy.")
        case = Cases(store)[1]
        yield lambda *lesson: propose(store, case, open_rubric_of(case, FILE), *lesson)


@pytest.mark.parametrize("lesson", [("accept", "Damp is wet."), ("do_not_credit", "Frost."), ("fixtures",)])
def test_the_count_shown_is_what_the_next_grading_asks(teach, grade, server, lesson):
    proposed = teach(*lesson)
    assert FILE.read_text() == TWO
    proposed.save()
    taught = FILE.read_text()
    assert taught != TWO and set(TWO.splitlines()) <= set(taught.splitlines())
    server.calls.clear()
    report = grade(ANSWERS, rubric=taught)
    assert len(server.calls) == proposed.regrades == (0 if lesson == ("fixtures",) else 2)
    assert report.system["flagged"] == 0
    with pytest.raises(InputError, match="already"):
        teach(*lesson)


def test_a_fixture_holds_the_answer_and_the_ruling(teach):
    teach("fixtures").save()
    (fixture,) = load_rubric(FILE).question("Q1").fixtures
    assert (fixture.answer, fixture.awards, fixture.note) == (ANSWERS[0], FULL | {"C3": 2}, "One remedy.")


def test_a_file_changed_after_the_preview_is_left_alone(teach):
    proposed = teach("accept", "Damp is wet.")
    write_rubric(TWO + "# Later.\n")
    with pytest.raises(ChangedOnDisk):
        proposed.save()
    assert FILE.read_text() == TWO + "# Later.\n"


def test_another_rubric_or_a_changed_question_is_not_taught(teach):
    write_rubric(TWO.replace("kilns", "ovens"))
    with pytest.raises(NotItsRubric):
        teach("accept", "Damp is wet.")
    write_rubric(TWO.replace("steam expands", "ice expands"))
    with pytest.raises(InputError, match="has changed since"):
        teach("fixtures")


def test_a_general_rubrics_fixture_brings_its_question(grade, server):
    server.script = by_text
    grade([{"question_id": "a", "question": "Why?", "answer": "doubtful"}], rubric=GENERAL)
    with opened() as store:
        uphold(store, waiting_cases(store)[0], "ana")
        case = Cases(store)[1]
        propose(store, case, open_rubric_of(case, FILE), "fixtures").save()
    assert load_rubric(FILE).fixtures[0].question == "Why?"
