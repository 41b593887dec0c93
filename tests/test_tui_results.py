import threading

import pytest
from review_scene import by_text, compare_with_a_flip, rulings, set_aside_for_labels, trials_shown_to
from samples import RUBRIC, SECOND_QUESTION, numbered, write_answers, write_rubric
from tui_driver import running


@pytest.fixture(autouse=True)
def _scripted(server):
    server.script = by_text


def walk(ui, *steps):
    """Each key, then words to wait for."""
    ui.wait_for("last used")
    for key, words in steps:
        ui.press(key)
        ui.wait_for(words)


def search(ui, words, expected):
    ui.press("slash")
    ui.type(words)
    ui.press("enter")
    ui.wait_for(expected)


def test_from_a_run_down_to_each_attempt(grade):
    grade(["fine", "garbled"], "--price", "1,10", rubric=RUBRIC + SECOND_QUESTION)
    with running("results", rater="ana") as ui:
        walk(ui, ("enter", "95% interval"), ("enter", "Why has the glaze"))
        assert trials_shown_to("ana") == []
        walk_on = [("enter", "garbled"), ("down", "2 answers"), ("enter", "Unscored"), ("i", "Attempt 3")]
        for key, words in walk_on:
            ui.press(key)
            ui.wait_for(words)
        assert ui.text.count("Looks fine to me.") == ui.text.count("$0.0015") == 3


def test_a_ruling_given_here_changes_the_figures_on_the_way_back(grade):
    grade(["fine", "wrong"])
    with running("results", rater="ana") as ui:
        walk(ui, ("enter", " 5.0 "), ("a", "2 answers"), ("enter", "Not flagged"))
        ui.press("0", "enter", "x", "enter", "escape")
        ui.wait_for("ruled")
        ui.press("escape")
        ui.wait_for("answers   0.0")
    assert rulings()[0].outcome.total == 0


def test_filter_and_search(grade):
    grade(["fine", "doubtful [red]", "wrong about 鉱床"])
    with running("results", rater="ana") as ui:
        walk(ui, ("enter", "95% interval"))
        search(ui, "鉱床", '1 answer with "鉱床"')
        assert "wrong about" in ui.text and trials_shown_to("ana") == [3]
        ui.press("slash", "backspace", "enter", "f", "down", "enter")
        ui.wait_for("1 answer (flagged)")
        assert "doubtful [red]" in ui.text and "wrong" not in ui.text


def test_only_the_rows_in_view_count_as_seen(grade):
    grade(numbered(100))
    with running("results", rater="ana") as ui:
        walk(ui, ("enter", "95% interval"), ("a", "answer 0"))
        assert trials_shown_to("ana") == list(range(1, ui.text.count("10/10") + 1))
        ui.press("end")
        assert "answer 99" in ui.text
        assert 100 in trials_shown_to("ana") and 50 not in trials_shown_to("ana")


def test_answers_to_label_are_hidden_from_lists_and_from_means(grade):
    grade(
        ["wrong secret", {"question_id": "Q2", "trial": 2, "answer": "fine"}], rubric=RUBRIC + SECOND_QUESTION
    )
    set_aside_for_labels(1)
    with running("results", rater="ana") as ui:
        walk(ui, ("enter", "95% interval"), ("enter", "Why has the glaze"))
        assert "gate failed" not in ui.text and " 0.0" not in ui.text
        search(ui, "secret", "0 answers")
        assert trials_shown_to("ana") == [2]
        ui.press("h", "y")
        ui.wait_for("wrong secret")
    assert trials_shown_to("ana") == [1, 2]


def test_a_system_whose_answers_wait_for_labels_shows_no_figures(grade):
    grade(["wrong", {"question_id": "Q1", "system": "other", "trial": 2, "answer": "fine"}])
    set_aside_for_labels(1)
    with running("results") as ui:
        walk(ui, ("enter", "95% interval"))
        row = next(line for line in ui.text.split("\n") if line.startswith("│ answers"))
        assert row.strip("│ ").split() == ["answers", "hidden"] and "10.0" in ui.text


def test_a_comparison_shows_its_figures_and_pairs(cli, server):
    compare_with_a_flip(cli, server)
    with running("results", rater="ana") as ui:
        walk(ui, ("enter", "1 flipped"), ("enter", "The old answer."))
        assert "Tie" in ui.text and "flagged" in ui.text


def test_a_run_that_is_going_updates_by_itself(server, spawn):
    go_on = threading.Event()
    server.script = lambda call: (call.answer == "answer 0" or go_on.wait(60)) and call.marks()
    grading = spawn("grade", write_rubric(), write_answers(numbered(3)), *server.options)
    with running("results", rater="ana") as ui:
        ui.wait_for("1/3", seconds=60)
        ui.press("enter")
        ui.wait_for("Unfinished")
        go_on.set()
        ui.wait_for("3 calls")
        ui.wait_for(lambda: "Unfinished" not in ui.text)
    assert grading.wait() == 0
