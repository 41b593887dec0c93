from pathlib import Path

import pytest
from review_scene import (
    FULL,
    by_text,
    compare_with_a_flip,
    opened,
    rulings,
    set_aside_for_labels,
    trials_shown_to,
)
from samples import RUBRIC, numbered, write_answers
from tui_driver import running

from judgekit import load_rubric
from judgekit.store.labels import Label, add_label, standing_labels


@pytest.fixture(autouse=True)
def _scripted(server):
    server.script = by_text


def note(ui, text):
    ui.press("enter")
    ui.type(text)
    ui.press("enter")


def label(drawn):
    names = {name: getattr(drawn, name) for name in ("seen", "question_id", "system", "trial")}
    with opened() as store:
        add_label(store, Label(rubric="kilns", rater="ana", awards=FULL, **names))
        return [each.blind for each in standing_labels(store)]


def test_one_key_upholds_and_one_takes_it_back(grade):
    grade(["doubtful one", "fine", "misquoted"])
    with running("review", rater="ana") as ui:
        for words in ("Is damp the same as wet?", "Why did the pot crack", "doubtful one", "Says that steam"):
            assert words in ui.text
        ui.press("u")
        assert [(each.trial, each.rater, each.outcome.total) for each in rulings()] == [(1, "ana", 10)]
        assert "Quote not found" in ui.text and "Not in the answer" in ui.text
        ui.press("z")
        assert rulings()[-1].outcome is None and "doubtful one" in ui.text and "2 waiting" in ui.text
        ui.press("n", "u", "u")
        assert "Nothing waits" in ui.text
    assert trials_shown_to("ana") == [1, 3]


def test_changed_marks_change_the_report(grade, cli):
    grade(["doubtful"])
    with running("review", rater="ana") as ui:
        ui.press("2", "down", "left", "left", "u")
        assert rulings() == [] and "3+0+2 = 5/10" in ui.text
        note(ui, "No steam, one remedy.")
    system = cli("report", "--format", "json").system
    assert (system["mean"], system["flagged"]) == (5, 0)
    assert rulings()[0].note == "No steam, one remedy."


def test_keys_that_arrive_all_at_once_keep_their_order(grade):
    grade(["doubtful one", "doubtful two", "doubtful three"])
    with running() as ui:
        ui.burst("r", *"Lu", "enter", "2", "enter", *"unsure", "enter", "u")
    assert [(each.rater, each.outcome.total, each.note) for each in rulings()] == [
        ("Lu", 7, "unsure"),
        ("Lu", 10, None),
    ]


def test_an_unscored_answer_needs_every_component_decided(grade):
    grade(["garbled"])
    with running("review", rater="ana") as ui:
        ui.press("u", "enter", "1", "enter")
        assert rulings() == [] and ui.messages == ["Decide C2, C3 first."]
        ui.press("2", "3")
        note(ui, "All there.")
    assert rulings()[0].outcome.awards == FULL


def test_the_mouse_alone_can_change_a_mark_and_uphold(grade):
    grade(["doubtful"])
    with running("review", rater="ana") as ui:
        ui.click_on("C2")
        ui.click_on("C2")
        assert "3+0+4" in ui.text
        ui.click_on("Back")
        ui.click_on("Uphold")
    assert rulings()[0].outcome.total == 10


def test_changed_marks_survive_a_look_elsewhere_and_leaving_asks(grade):
    grade(["doubtful one", "doubtful two"])
    with running("review", rater="ana") as ui:
        ui.press("2", "n", "escape")
        assert "Leave without saving?" in ui.text
        ui.press("n", "p")
        assert "3+0+4" in ui.text


def test_quitting_asks_before_changed_marks_are_lost(grade):
    grade(["doubtful"])
    with running("review", rater="ana") as ui:
        ui.press("3", "ctrl+q")
        assert "You changed the marks of Q1" in ui.text


def test_space_reaches_the_end_of_a_long_question(grade):
    grade(["doubtful"], rubric=RUBRIC.replace("in the kiln?", "at all? " * 55 + "Be brief."))
    with running("review", rater="ana") as ui:
        assert "brief." not in ui.text
        ui.press("space")
        assert "brief." in ui.text


def test_failing_one_gate_decides_a_pair(cli, server):
    compare_with_a_flip(cli, server)
    with running("review", rater="ana") as ui:
        assert "The old answer." in ui.text and "The new answer." in ui.text
        ui.press("a", "1")
        assert "must win" in ui.messages[0]
        note(ui, "A misses the cause.")
    assert cli("report", "--format", "json").json["b_wins"] == 1
    assert (rulings()[0].outcome.gate_a, rulings()[0].outcome.verdict) == (False, "B>>A")


def test_a_ruling_teaches_the_rubric_only_after_the_preview(grade):
    grade(["doubtful one", "doubtful two", "fine"])
    with running("review", rater="ana") as ui:
        ui.press("u", "v")
        ui.type("Damp means wet.")
        ui.press("enter")
        assert "Damp means wet." in ui.text and "3 answers again" in ui.text
        assert Path("rubric.yaml").read_text() == RUBRIC
        ui.press("y", "f", "n", "f", "y")
    question = load_rubric("rubric.yaml").question("Q1")
    assert question.accept == ["Damp means wet."]
    assert [fixture.answer for fixture in question.fixtures] == ["doubtful one"]


def test_with_no_rubric_file_rulings_work_and_teaching_asks_for_it(grade):
    grade(["doubtful"])
    Path("rubric.yaml").rename("pots.yaml")
    with running("review", rater="ana") as ui:
        ui.press("u", "f")
        assert "Which file holds the rubric kilns?" in ui.text
        ui.press("enter", "y")
    assert load_rubric("pots.yaml").question("Q1").fixtures


def test_an_answer_to_label_stays_hidden_until_it_is_labelled(grade):
    grade(["doubtful secret"])
    (drawn,) = set_aside_for_labels(1)
    with running("review", rater="ana") as ui:
        assert "secret" not in ui.text and "Hidden until you label them" in ui.text
        ui.press("h", "n")
        assert label(drawn) == [True]
        ui.press("escape", "r")
        assert "secret" in ui.text


def test_showing_a_hidden_answer_spoils_its_label(grade):
    grade(["doubtful secret"])
    (drawn,) = set_aside_for_labels(1)
    with running("review", rater="ana") as ui:
        ui.press("h", "y")
        assert "secret" in ui.text
    assert label(drawn) == [False]


def test_any_text_shows_as_text_and_scrolls_to_its_end(grade):
    grade(
        [
            "doubtful [bold]x[/INST] \x1b[31mred\n"
            + "鉱床の大きさ words " * 4000
            + "\nTrapped  Water, the end."
        ]
    )
    with running("review", rater="ana") as ui:
        assert "[bold]x[/INST]" in ui.text and "\\x1b[31mred" in ui.text and "\x1b" not in ui.text
        ui.press("space")
        assert "[bold]" not in ui.text and "鉱床の大きさ" in ui.text
        ui.press("down", "up")
        assert "Water, the end." in ui.text
        answer = ui.app.screen.query_one("#answer")._paragraphs[0]
        assert [answer.text[start:end] for start, end, _ in answer.spans] == ["Trapped  Water"]


@pytest.mark.parametrize("size", [(80, 24), (200, 50)])
def test_the_rubrics_guidance_can_be_read_at_any_size(grade, size):
    grade(["doubtful"], rubric=RUBRIC + "    reference: Water boils.\n    do_not_credit: [Bad luck.]\n")
    with running("review", rater="ana", size=size) as ui:
        ui.press(*["down"] * 8)
        assert "Water boils." in ui.text and "Bad luck." in ui.text


def test_rulings_reach_other_processes_while_a_grade_writes(grade, server, spawn):
    grade([f"doubtful {number}" for number in range(4)], "--run", "first")
    more = write_answers(numbered(300), "more.jsonl")
    with running("review", rater="ana") as ui:
        ui.app.workspace.connect().close()
        before = len(server.calls)
        grading = spawn("grade", "rubric.yaml", more, *server.options, "--concurrency", "2")
        ui.wait_for(lambda: len(server.calls) > before, seconds=60)
        ui.press("u", "u")
        assert grading.wait() == 0
        # The last other process to leave must not take the WAL file with it.
        ui.press("u")
        exported, _ = spawn("show", "first", "--flagged").communicate()
    assert exported.count(b"Flagged") == 1


def test_the_guides_picture_fetches_nothing():
    picture = (Path(__file__).parents[1] / "docs/images/review.svg").read_text(encoding="utf-8")
    assert "<svg" in picture and "@font-face" not in picture and 'url("http' not in picture
