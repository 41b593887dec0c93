"""The Label screen, by its keys and the mouse."""

import re
import threading
from dataclasses import replace

import pytest
from review_scene import by_text, compare_with_a_flip, opened
from samples import GENERAL, RUBRIC, numbered, write_answers, write_rubric
from tui_driver import running

from judgekit.review.labelling import Sitting
from judgekit.store.answers import stored_answer
from judgekit.store.database import StoreFailed
from judgekit.store.labels import (
    Exposure,
    add_exposures,
    add_label,
    exposures,
    label_history,
    standing_labels,
)
from judgekit.store.samples import drawable, latest_sample, sample_items

ALL_OR_NOTHING = RUBRIC.replace("points: 4,", "points: 4, binary: true,")
FULL, FAIL = {"C1": 3, "C2": 3, "C3": 4}, {"C1": 0, "C2": 0, "C3": 0}


def rubric_with(*components, head=""):
    listed = "".join(f"      - {{{each}, credit_if: Says so.}}\n" for each in components)
    return f"name: kilns\n{head}questions:\n  - id: Q1\n    question: Why?\n    components:\n{listed}"


@pytest.fixture
def drawn(grade, cli):
    def draw(answers=3, rubric=RUBRIC):
        answers = numbered(answers) if isinstance(answers, int) else answers
        graded = grade(answers, rubric=rubric)
        assert cli("sample", "--size", len(answers)).code == 0, graded.err
        with opened() as store:
            return sample_items(store, latest_sample(store))

    return draw


def labels(**options):
    with opened() as store:
        return standing_labels(store, **options)


def awards():
    return [label.awards for label in labels()]


def labelling(**options):
    return running("label", **{"rater": "ana"} | options)


def test_four_keys_label_three_components_and_one_fails_the_gate(drawn):
    items = drawn(rubric=ALL_OR_NOTHING)
    with labelling() as ui:
        ui.press("y", "n", "y")
        assert labels() == []
        ui.press("enter")
        (label,) = labels()
        assert (label.seen, label.rater, label.blind) == (items[0].seen, "ana", True)
        assert (label.system, label.trial) == ("answers", items[0].trial)
        assert label.awards == {"C1": 3, "C2": 0, "C3": 4}
        assert f"answer {items[1].trial - 1}" in ui.text
        ui.press("n")
        assert awards()[1] == FAIL
        assert "Label 3 of 3" in ui.text and "2 labelled, 1 to go" in ui.text


def test_nothing_is_saved_half_marked_or_out_of_range(drawn):
    drawn()
    with labelling() as ui:
        ui.press("enter", "2", "y", "y", "enter", "7")
        assert labels() == []
        assert ui.messages == [
            "Mark C1, C2, C3 first.",
            "C1 is all or nothing: press y or n.",
            "Mark C3 first.",
            "C3 earns 0 to 4.",
        ]
        ui.press("2", "enter")
        assert awards() == [{"C1": 3, "C2": 3, "C3": 2}]


def test_a_gate_that_is_listed_last_still_fails_in_one_key(drawn):
    drawn(rubric=rubric_with("id: A, points: 6", "id: G, points: 4, gate: true"))
    with labelling() as ui:
        ui.press("n", "y", "5", "enter")
    assert awards() == [{"A": 0, "G": 0}, {"A": 5, "G": 4}]


def test_twelve_components_and_awards_of_two_digits(drawn):
    parts = [f"id: P{number}, points: 1" for number in range(11)]
    drawn(rubric=rubric_with("id: BIG, points: 15", *parts, head="gated: false\ntotal: 26\n"))
    with labelling() as ui:
        ui.press("1", "2", *"ny" * 5)
        assert "▸ P10" in ui.text
        ui.press("y", "enter")
        ui.press("1", "enter", *"n" * 11, "enter")
    first, second = awards()
    assert first == {"BIG": 12} | {f"P{number}": number % 2 for number in range(10)} | {"P10": 1}
    assert sum(second.values()) == second["BIG"] == 1


def test_a_general_rubric_shows_the_question_reference_and_context(drawn):
    row = {"question_id": "x", "answer": "Oslo", "question": "Capital?", "reference": "The fjord city"}
    drawn([row | {"context": "An atlas page"}], GENERAL)
    with labelling() as ui:
        assert all(words in ui.text for words in ("Capital?", "The fjord city", "An atlas page"))
        ui.press("y")
    assert awards() == [{"H": 10}]


def test_no_screen_shows_a_system_verdict_flag_or_another_label(drawn, server):
    server.script = by_text
    rows = [
        {"question_id": "Q1", "system": f"zeta{number}", "model": "omega", "answer": text}
        for number, text in enumerate(["doubtful", "garbled", "wrong"])
    ]
    drawn([*rows, {"question_id": "Q1", "system": "zeta9", "error": "agent"}])
    with labelling(rater="bodil") as ui:
        ui.press("c")
        ui.type("private remark")
        ui.press("enter", "n")
    with labelling(size=(200, 50)) as ui:
        for key in ("s", "?", "escape", "m", "m", "s", "c", "escape", "s", "s", "enter", *"nnnn", "p", "s"):
            assert not re.search("zeta|omega|damp|About|bodil|private|[uU]nscored|agent|scripted", ui.text)
            ui.press(key)
        assert "All 4 are labelled" in ui.text and "kappa" not in ui.text
    with opened() as store:
        assert exposures(store) == []


def test_skip_go_back_relabel_and_undo(drawn):
    items = drawn()
    with labelling() as ui:
        ui.press("s", "n", "n")
        assert "You skipped 1 of the 3" in ui.text
        ui.press("p", "y", "y", "y", "enter")
        assert {label.seen: label.awards for label in labels()} == {items[1].seen: FAIL, items[2].seen: FULL}
        ui.press("z")
        assert awards() == [FAIL, FAIL] and "Label 3 of 3" in ui.text
        ui.press("z", "y", "z")
        assert [label.seen for label in labels()] == [items[1].seen] and "[Yes]" not in ui.text
        ui.press("s", "enter")
        assert "Label 1 of 3" in ui.text
    with opened() as store:
        assert len(label_history(store)) == 5


def test_a_note_goes_with_the_label_before_or_after_it(drawn):
    drawn()
    with labelling() as ui:
        ui.press("c")
        ui.type("[bold]thin")
        ui.press("enter")
        assert "[bold]thin" in ui.text
        ui.press("n", "n", "p", "c")
        ui.type("later")
        ui.press("enter")
        assert [(label.note, label.awards) for label in labels()] == [("[bold]thin", FAIL), ("later", FAIL)]


def test_leaving_asks_only_when_marks_would_be_lost(drawn):
    drawn()
    with labelling() as ui:
        ui.press("y", "s", "escape")
        assert "number 1 are not saved" in ui.text
        ui.press("n", "p", "y", "y", "enter", "escape")
        ui.wait_for("2 labels still to give")
    assert awards() == [FULL]


def test_quitting_asks_before_a_note_on_a_skipped_answer_is_lost(drawn):
    drawn()
    with labelling() as ui:
        ui.press("c", *"odd", "enter", "s", "ctrl+q")
        assert "number 1 are not saved" in ui.text and "n No" not in ui.text
        ui.press("n", "p", "n")
    assert [label.note for label in labels()] == ["odd"]


def test_the_mouse_alone_gives_a_label(drawn):
    drawn()
    with labelling() as ui:
        ui.click_on("Yes   No")
        ui.click_on("Yes   No")
        row, line = next((row, line) for row, line in enumerate(ui.text.split("\n")) if "2   3   4" in line)
        ui.click(offset=(line.index("3"), row))
        ui.click_on("enter Save")
        assert awards() == [{"C1": 3, "C2": 3, "C3": 3}]
        ui.click_on("No    ")
        assert awards()[1] == FAIL


def test_reopening_resumes_and_knows_the_pace(drawn):
    drawn(10)
    with opened() as store:
        sitting = Sitting(store, latest_sample(store), "ana")
        # A minute each, and lunch.
        for time in ("09:00", "09:01", "09:02", "13:00"):
            add_label(
                store, replace(sitting.form.label, awards=FAIL, created_at=f"2020-01-01T{time}:00+00:00")
            )
            sitting.go(1)
    with labelling() as ui:
        assert "Label 5 of 10" in ui.text and "4 labelled, 6 to go, about 6 min" in ui.text


def test_the_agreement_ends_blindness(drawn, server):
    server.script = by_text
    items = drawn(["right", "wrong", "also right", "also wrong"])
    with labelling() as ui:
        for item in items:
            ui.press(*(["y", "y", "y", "enter"] if item.trial == 1 else ["n"]))
        assert "agrees with you on" not in ui.text
        ui.press("a")
        ui.wait_for("The judge agrees with you on 9 of 12 marks, or 75%.")
        blind = labels(blind_only=True)
        ui.press("p", "z")
        assert "so it stays" in ui.messages[-1]
        ui.press("y", "n", "1", "enter")
        assert {"C1": 3, "C2": 0, "C3": 1} in awards()
        assert labels(blind_only=True) == blind and len(blind) == 4


def test_a_label_after_seeing_the_verdict_is_not_blind(drawn):
    items = drawn(2)
    with opened() as store:
        add_exposures(store, [Exposure(items[0].seen, "ana"), Exposure(items[1].seen, "someone else")])
    with labelling() as ui:
        assert "not counted" in ui.text
        ui.press("n")
        assert "not counted" not in ui.text
        ui.press("n", "a")
        ui.wait_for("Not counted: 1 label given after seeing a verdict.")
    assert [label.blind for label in labels()] == [False, True]


def test_with_no_set_it_offers_to_draw_one_and_then_more(grade):
    grade(numbered(22))
    with labelling(rater=None) as ui:
        ui.type("ana")
        ui.press("enter")
        assert "no calibration set" in ui.text
        ui.press("enter", "enter", *"n" * 20, "d")
        assert "2 answers" in ui.text
        ui.press("enter")
        assert "Label 21 of 22" in ui.text
    assert len(labels(blind_only=True)) == 20


def test_with_no_store_it_says_so():
    with labelling() as ui:
        ui.press("y", "enter", "z")
        assert "Nothing has been graded" in ui.text


def test_pairs_map_back_from_their_random_sides(cli, server):
    server.script = lambda call: call.prefers("A>B" if "strong" in call.answer else "B>A")
    rows = [
        {"question_id": "Q1", "system": system, "trial": trial, "answer": f"{word} {trial}"}
        for trial in range(1, 9)
        for system, word in (("old", "feeble"), ("new", "strong"))
    ]
    cli("compare", write_rubric(), write_answers(rows), "--systems", "old,new", *server.options)
    cli("sample", "--size", 8)
    sides = []
    with labelling() as ui:
        for number in range(8):
            assert not re.search(r"\b(old|new)\b", ui.text)
            sides.append(first := ui.text.index("strong") < ui.text.index("feeble"))
            by_gates, by_preference = ("yn", "yy2") if first else ("ny", "yy4")
            ui.press(*(by_gates if number % 2 else by_preference))
        ui.press("a")
        ui.wait_for("8 of 8 pairs")
        ui.press("p", "n", "1")
        assert "must win" in ui.messages[-1]
        ui.press("n")
    assert set(sides) == {True, False}
    assert [label.verdict_for("new") for label in labels(blind_only=True)] == ["A>B", "A>>B"] * 4
    assert labels()[-1].verdict == "A=B"


def test_a_verdict_seen_on_one_answer_spoils_a_pair_drawn_later(grade, cli, server):
    grade([{"question_id": "Q1", "system": "old", "answer": "The old answer."}])
    with opened() as store:
        add_exposures(store, [Exposure(item.seen, "ana") for item in drawable(store, 1)])
    compare_with_a_flip(cli, server)
    cli("sample", "--size", 1)
    with labelling() as ui:
        ui.press("3")
    assert [(label.verdict, label.blind) for label in labels()] == [("A=B", False)]


def test_nobody_is_asked_to_label_a_text_that_has_since_been_replaced(drawn, grade):
    drawn(["old one", "kept", "old two"])
    grade(["new one", "kept", "new two"])
    with labelling() as ui:
        assert "Label 1 of 1" in ui.text and "kept" in ui.text
    grade(["new one", "replaced too", "new two"])
    with labelling() as ui:
        assert "Draw a set from the latest run" in ui.text


def test_a_second_set_follows_the_first(drawn):
    drawn(1)
    drawn(["another rubric's"], RUBRIC.replace("kilns", "ovens"))
    with labelling() as ui:
        ui.press("n")
        assert "another set" in ui.text
        ui.press("enter", "n")
        assert "another set" not in ui.text
    assert [label.rubric for label in labels()] == ["ovens", "kilns"]


def test_a_label_that_cannot_be_written_keeps_its_answer_in_view(drawn, monkeypatch):
    drawn()

    def full_disk(*_):
        raise StoreFailed("The disk is full.")

    with labelling() as ui:
        with monkeypatch.context() as patch:
            patch.setattr("judgekit.review.labelling.add_label", full_disk)
            ui.press("n")
        assert ui.messages == ["The disk is full."] and "Label 1 of 3" in ui.text
        ui.press("enter")
    assert awards() == [FAIL]


def test_labels_are_stored_while_a_grade_writes(drawn, server, spawn):
    drawn(12)
    labelled = threading.Semaphore(20)
    server.script = lambda call: labelled.acquire(timeout=60) and call.marks()
    more = write_answers([f"later {number}" for number in range(260)], "later.jsonl")
    grading = spawn("grade", "rubric.yaml", more, *server.options, "--concurrency", 4)
    with labelling() as ui:
        ui.wait_for(lambda: len(server.calls) > 30)
        for count in range(1, 13):
            labelled.release(20)
            ui.press("n")
            assert len(labels()) == count
    assert grading.wait(60) == 0
    assert len(labels()) == 12


def test_odd_and_long_text_is_shown_as_text_and_scrolls(drawn):
    (item,) = drawn(["[bold]鉱床[/] \x1b[2J " + "word " * 10_000 + "THE END"])
    with labelling() as ui, opened() as store:
        assert len(stored_answer(store, item.answer_id).answer) > 50_000
        assert "[bold]鉱床[/] \\x1b[2J" in ui.text
        ui.press("space")
        assert "鉱床" not in ui.text
        ui.press("m", "end")
        ui.wait_for("THE END")
        ui.press("n")
    assert awards() == [FAIL]
