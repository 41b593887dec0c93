from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from judgekit.tui.paragraphs import line_spans
from review_scene import by_text, rulings, set_aside_for_labels, trials_shown_to
from rich.cells import cell_len
from samples import RUBRIC, numbered, write_answers, write_rubric
from tui_driver import running


def test_from_nothing_to_graded_example(server, cli):
    with running(server=server) as ui:
        ui.click_on("Copy a small rubric")
        ui.wait_for("3 questions, no problems")
        assert not Path("judgekit.db").exists()
        ui.press("g", "enter")
        ui.wait_for("Grade 6 answers?")
        assert server.calls == []
        ui.press("y")
        ui.wait_for("with-notes")
    assert [each["scored"] for each in cli("report", "--format", "json").json["systems"]] == [3, 3]


def test_bad_answers_are_named_before_anything_is_spent(server):
    write_rubric()
    write_answers([{"question_id": "Q9", "answer": "x"}])
    with running(server=server) as ui:
        ui.press("g", "enter")
        ui.wait_for("answers.jsonl:1")
    assert server.calls == []


def test_escape_stops_grading_and_keeps_what_finished(server, cli):
    write_rubric()
    write_answers(numbered(3))
    server.script = lambda call: call.marks() if call.answer == "answer 0" else server.hang()
    with running(server=server) as ui:
        ui.press("g", "enter")
        ui.wait_for("Grade 3 answers?")
        ui.press("y")
        ui.wait_for("1 of 3 done")
        ui.press("escape")
        ui.wait_for("You stopped it.")
    assert cli("report", "--format", "json").system["scored"] == 1


def test_it_shows_what_waits_and_no_verdict(grade, server):
    server.script = by_text
    grade(["doubtful", "garbled", "doubtful too", "fine"])
    set_aside_for_labels(3, 4)
    write_rubric(RUBRIC.replace("points: 4", "points: 5"))
    with running(rater="ana") as ui:
        ui.wait_for("1 flagged, 1 unscored")
        assert "2 labels still to give" in ui.text and "the points sum to 11" in ui.text
        write_rubric()
        ui.wait_for(lambda: "sum to 11" not in ui.text)
    assert trials_shown_to("ana") == []


def test_the_name_is_asked_when_needed_and_only_once(grade, server):
    server.script = by_text
    grade(["doubtful one", "doubtful two", "doubtful three"])
    with running() as ui:
        ui.press("r", "escape")
        ui.wait_for("3 flagged")
        ui.press("r", "enter", *"Ana", "enter", "u", "ctrl+t")
    with running("review", rater="Bo") as ui:
        ui.press("u")
    with running("review") as ui:
        ui.press("u")
        assert not ui.app.current_theme.dark
    assert [each.rater for each in rulings()] == ["Ana", "Bo", "Ana"]


@pytest.mark.parametrize(
    ("start", "words"), [("home", "Write a rubric"), ("review", "Press u"), ("results", "A run is")]
)
def test_every_screen_has_help_even_with_no_store(start, words):
    with running(start) as ui:
        ui.press("question_mark")
        assert words in ui.text
    assert not Path("judgekit.db").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tui", "absent.yaml"], "no such file"),
        (["review", "--db", "absent.db"], "no store"),
        (["tui", "--db", "rubric.yaml"], "not a judgekit store"),
        (["tui"], "needs a terminal"),
    ],
)
def test_the_command_explains_what_it_cannot_open(cli, arguments, message):
    write_rubric()
    ran = cli(*arguments)
    assert ran.code == 2 and message in ran.err


@pytest.mark.parametrize(
    ("kind", "words"), [("--review", "1 flagged"), ("--size=2", "2 labels still to give")]
)
def test_a_pack_opens_with_no_rubric_file(grade, cli, server, kind, words):
    server.script = by_text
    grade(["doubtful", "fine"])
    assert cli("pack", kind, "--output", "pack.db").code == 0
    Path("rubric.yaml").unlink()
    with running(db="pack.db", rater="ana") as ui:
        ui.wait_for(words)
        ui.press("enter")
        ui.wait_for("Why did the pot crack")
        ui.press("escape", "s")
        ui.wait_for("last used")
        ui.press("enter")
        ui.wait_for("95% interval")


def test_a_file_that_is_no_store_is_explained_and_left_alone():
    Path("judgekit.db").write_text("my notes")
    with running() as ui:
        ui.press("r")
        assert "not a judgekit store" in ui.messages[-1] and "Label" in ui.text
    assert Path("judgekit.db").read_text() == "my notes"


@given(st.text("ab 鉱é\u0301👍\n"), st.integers(2, 12))
def test_wrapping_loses_nothing_and_overflows_nowhere(text, width):
    lines = [text[start:end] for start, end in line_spans(text, width)]
    assert "".join(lines) == text.replace("\n", "")
    assert all(cell_len(line.rstrip(" ")) <= width for line in lines)
