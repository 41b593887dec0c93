from pathlib import Path

import pytest
from samples import RUBRIC, SECOND_QUESTION, write_rubric

from judgekit.answers.model import Answer
from judgekit.authoring import vetting
from judgekit.compiler.question import CompiledQuestion
from judgekit.errors import InputError
from judgekit.rubric import edits
from judgekit.rubric.document import RubricDocument
from judgekit.rubric.load import load_rubric
from judgekit.rubric.model import Drafted, DraftTest
from judgekit.rubric.places import with_value


@pytest.fixture
def document():
    document = RubricDocument(Path(write_rubric("# mine\n" + RUBRIC + SECOND_QUESTION)))
    record = Drafted(
        by_model="some-writer",
        tests=[
            DraftTest(name="closed_book", result="marked", score=3, answer="Water."),
            DraftTest(name="reference", result="ok", score=10),
            DraftTest(name="near_miss", result="unscored"),
        ],
        tested=vetting.tested_digest(document.rubric.questions[0]),
    )
    document.save(with_value(document.rubric, ("questions", 0, "drafted"), record))
    return document


def test_a_draft_is_unvetted_until_someone_accepts_it(document):
    assert [question.id for question in vetting.unvetted(load_rubric(document.path))] == ["Q1"]
    document.save(vetting.accept(document.rubric, 0, "vetter"))
    saved = load_rubric(document.path)
    record = saved.questions[0].drafted
    assert (vetting.unvetted(saved), record.vetted_by, record.by_model) == ([], "vetter", "some-writer")
    assert record.vetted_at.startswith("20")
    assert document.text.startswith("# mine\n")


@pytest.mark.parametrize(("index", "name"), [(1, "vetter"), (0, " ")])
def test_accepting_needs_a_draft_and_a_name(document, index, name):
    with pytest.raises(InputError):
        vetting.accept(document.rubric, index, name)


def test_the_record_changes_no_prompt_key_or_seen(document):
    plain, drafted = (
        load_rubric(write_rubric(name="plain.yaml")),
        vetting.accept(document.rubric, 0, "vetter"),
    )
    before, after = (CompiledQuestion(rubric.question("Q1")) for rubric in (plain, drafted))
    assert (before.digest, before.pairwise_instructions) == (after.digest, after.pairwise_instructions)
    answer = Answer(question_id="Q1", answer="Water.", system="s")
    assert answer.seen(plain) == answer.seen(drafted)


def test_an_edit_keeps_the_record_and_dates_its_tests(document):
    question = load_rubric(document.path).questions[0]
    assert not vetting.edited_since_tests(question)
    assert [concern[:18] for concern in vetting.concerns(question)] == [
        "a model passed the",
        "the near miss test",
    ]
    document.save(edits.change(document.rubric, ("questions", 0, "components", 0, "credit_if"), "Steam."))
    edited = load_rubric(document.path).questions[0]
    assert edited.drafted == question.drafted
    assert vetting.edited_since_tests(edited)


def test_a_rejected_question_is_removed_and_remembered(document):
    document.save(vetting.reject(document.rubric, 0))
    saved = load_rubric(document.path)
    assert ([*saved.by_id], saved.rejected) == (["Q2"], ["Why did the pot crack in the kiln?"])
