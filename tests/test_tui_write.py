"""The Write screen, by its keys. Each test ends by reading the file."""

import json
from pathlib import Path

import pytest
from samples import GENERAL, RUBRIC, SECOND_QUESTION, write_rubric
from textual import events
from tui_driver import running

from judgekit.rubric.load import load_rubric, read_rubric

WITH_FIXTURE = RUBRIC + "    fixtures:\n      - {answer: Water., awards: {C1: 3, C2: 3, C3: 1}}\n"
TWO = "# Kiln faults\n" + RUBRIC + "  # glazes\n" + SECOND_QUESTION


def keys(ui, *names):
    """All at once, as they arrive over a slow link."""
    for name in names:
        ui.app.post_message(events.Key(name, name if len(name) == 1 else None))
    ui.settle()
    ui.settle()


def form(ui):
    return ui.app.screen.query_one("Form")


def to(ui, label, nth=1):
    """Tabs to the nth row from here that has this label or text."""
    for _ in range(80):
        row = form(ui).row
        nth -= label in (row.label, row.text)
        if not nth:
            return
        keys(ui, "tab")
    pytest.fail(f"No row {label!r} in:\n{ui.text}")


def fill(ui, label, text):
    to(ui, label)
    ui.type(text)


def saved(ui):
    ui.press("ctrl+s")
    return read_rubric(Path("rubric.yaml")).rubric


def test_a_rubric_from_nothing():
    with running("write") as ui:
        fill(ui, "Name", "kilns")
        ui.press("pagedown")
        fill(ui, "Question", "Why did the pot crack?")
        fill(ui, "Credit if", "Blames water: in the clay.")
        fill(ui, "Points", "6")
        assert "6 of 10 points, 4 to give" in ui.text
        fill(ui, "Near miss", "Blames the glaze.")
        to(ui, "+ Add a component")
        ui.press("enter")
        fill(ui, "Credit if", "Says that steam expands.")
        fill(ui, "Also accept", "Moisture")
        ui.press("enter")
        ui.type("Damp")
        to(ui, "+ Add evidence")
        ui.press("enter")
        fill(ui, "Document", "notes.md")
        to(ui, "+ Add a question")
        ui.press("enter")
        ui.type("Why has it crazed?")
        fill(ui, "Credit if", "Says that the glaze shrank.")
        ui.wait_for("ready to grade")
        ui.press("ctrl+s")
    first, second = load_rubric("rubric.yaml").questions
    assert [(part.id, part.points, part.gate) for part in first.components] == [
        ("C1", 6, True),
        ("C2", 4, False),
    ]
    assert (first.accept, first.gate.fail_examples) == (["Moisture", "Damp"], ["Blames the glaze."])
    assert (first.evidence[0].source, second.id, second.question) == ("notes.md", "Q2", "Why has it crazed?")


def test_a_general_rubric_with_a_coded_check():
    with running("write") as ui:
        to(ui, "Kind")
        ui.press("space")
        to(ui, "Uses a gate")
        ui.press("space")
        to(ui, "Decided by")
        ui.press("space", "down", "down", "down", "enter")
        ui.type("4.5")
        fill(ui, "Give or take", "0,1")
        ui.press("ctrl+s")
    rubric = load_rubric("rubric.yaml")
    assert (rubric.is_general, rubric.gated) == (True, False)
    assert rubric.components[0].check.number.model_dump() == {"value": 4.5, "tolerance": 0.1}


def test_copy_move_delete_undo_and_redo():
    write_rubric(TWO)
    with running("write") as ui:
        ui.press("ctrl+down")
        assert [each.id for each in saved(ui).questions] == ["Q2", "Q1"]
        assert "questions:\n  # glazes\n  - id: Q2" in Path("rubric.yaml").read_text()
        ui.press("ctrl+o", "home", "down", "ctrl+d")
        assert [each.id for each in saved(ui).questions] == ["Q1", "Q3"]
        ui.press("ctrl+z", "ctrl+z", "ctrl+z", "ctrl+y")
        assert [each.id for each in saved(ui).questions] == ["Q2", "Q1"]


def test_fixtures_follow_their_components():
    write_rubric(WITH_FIXTURE)
    with running("write") as ui:
        fill(ui, "Points", "5")
        to(ui, "Id")
        # On the way to C22 it passes through C2, which is taken.
        ui.press("C", "2")
        assert "The id C2 is taken." in ui.text
        ui.press("2", "tab", "ctrl+d")
        assert saved(ui).questions[0].fixtures[0].awards == {"C22": 5, "C3": 1}


def test_moving_the_gate_leaves_one():
    write_rubric()
    with running("write") as ui:
        to(ui, "Is the gate", 2)
        ui.press("space")
        assert [part.gate for part in saved(ui).questions[0].components] == [False, True, False]


def test_lint_is_beside_the_field_and_in_its_words():
    write_rubric(TWO.replace("points: 6", "points: 5"))
    with running("write") as ui:
        ui.press("ctrl+g")
        lines = ui.text.split("\n")
        button = next(row for row, line in enumerate(lines) if "+ Add a component" in line)
        assert "The points sum to 9, not 10" in lines[button + 1]
        assert "`" not in ui.text
        assert "Q2 (2 of 2) · 9 of 10 points" in ui.text


def test_text_that_is_no_number_is_never_saved():
    write_rubric()
    with running("write") as ui:
        fill(ui, "Points", "2.5")
        ui.press("ctrl+s")
        assert "Type a whole number." in ui.text
        assert Path("rubric.yaml").read_text() == RUBRIC
        ui.press("escape")
        assert form(ui).editor.text == "3"


def test_an_entry_left_blank_goes():
    write_rubric(RUBRIC + "    accept: [a, b]\n")
    with running("write") as ui:
        to(ui, "Also accept")
        ui.press("backspace", "tab", "c")
        assert saved(ui).questions[0].accept == ["bc"]


def test_keys_that_arrive_together_keep_their_order():
    write_rubric()
    with running("write") as ui:
        keys(ui, "tab", *"abx", "backspace", "c", "ctrl+j", "?", "enter", *"de")
        question = saved(ui).questions[0]
    assert (question.reference, question.principle) == ("abc\n?", "de")


def test_users_text_is_shown_and_saved_as_text():
    text = "[bold]x[/INST] \x1b[31m 鉱床 " + "word " * 10_000
    write_rubric()
    with running("write", size=(200, 50)) as ui:
        fill(ui, "Reference", text)
        ui.press("tab")
        assert "[bold]x[/INST] \\x1b[31m 鉱床" in ui.text
        fill(ui, "Principle", "\x1b[2J")
        assert "\x1b" not in ui.text
        assert saved(ui).questions[0].reference == text


def test_the_mouse_picks_questions_fields_and_buttons():
    write_rubric(TWO)
    with running("write", size=(200, 50)) as ui:
        ui.click_on("Q2: Why has")
        ui.click_on("Reference ")
        ui.type("It shrank.")
        ui.click_on("+ Add a fixture")
        ui.type("Dunno.")
        ui.wait_for(lambda: "Fill this in" not in ui.text)
        ui.click_on("C1 earns")
        ui.type("0")
        ui.click_on("Save")
    question = load_rubric("rubric.yaml").questions[1]
    assert (question.reference, question.fixtures[0].awards) == ("It shrank.", {"C1": 0, "C2": 0})


def test_the_prompt_shows_unsaved_work():
    write_rubric(GENERAL)
    with running("write", size=(100, 70)) as ui:
        fill(ui, "Do not credit", "Flattery")
        ui.press("ctrl+p")
        assert "Flattery" in ui.app.screen.query_one("TextPane").text


@pytest.mark.parametrize(
    ("downs", "mine_in", "theirs_kept"),
    [(0, "rubric-mine.yaml", True), (1, "rubric.yaml", False), (2, None, True)],
)
def test_a_file_changed_meanwhile(downs, mine_in, theirs_kept):
    write_rubric()
    with running("write") as ui:
        fill(ui, "Reference", "Mine")
        write_rubric(RUBRIC + "# theirs\n")
        ui.press("ctrl+s")
        assert "Mine" not in Path("rubric.yaml").read_text()
        ui.press(*["down"] * downs, "enter")
    assert ("# theirs" in Path("rubric.yaml").read_text()) == theirs_kept
    assert [path.name for path in Path().glob("*.yaml") if "Mine" in path.read_text()] == [mine_in] * bool(
        mine_in
    )


def drafts():
    return list(Path(".config").rglob("drafts/*.json"))


@pytest.mark.parametrize(("answer", "reference"), [(["enter"], "Half a"), (["down", "enter"], None)])
def test_unfinished_work_is_offered_back(answer, reference):
    write_rubric()
    with running("write") as ui:
        fill(ui, "Reference", "Half a")
        # On disk while the app still runs, which is all that a kill leaves.
        ui.wait_for(lambda: drafts() and "Half a" in drafts()[0].read_text())
    with running("write") as ui:
        assert "Unfinished work" in ui.text
    with running("write") as ui:
        ui.press(*answer)
        assert saved(ui).questions[0].reference == reference
    assert not drafts()


def test_recovered_work_does_not_overwrite_later_changes_unasked():
    write_rubric()
    with running("write") as ui:
        fill(ui, "Reference", "Mine")
    write_rubric(TWO)
    with running("write") as ui:
        ui.press("enter", "ctrl+s")
        assert "The file has changed" in ui.text
    assert Path("rubric.yaml").read_text() == TWO


@pytest.mark.parametrize("leave", [["ctrl+q"], ["escape", "escape"]])
@pytest.mark.parametrize(("answer", "reference"), [(["enter"], "Mine"), (["down", "enter"], None)])
def test_leaving_with_unsaved_work_asks(leave, answer, reference):
    write_rubric()
    with running("write") as ui:
        fill(ui, "Reference", "Mine")
        ui.press(*leave)
        assert "Save your changes?" in ui.text
        ui.press(*answer)
    assert load_rubric("rubric.yaml").questions[0].reference == reference
    assert not drafts()


def test_a_groundtruth_key_is_left_alone():
    component = {"id": "C1", "points": 10, "is_gate": True, "credit_if": "Water."}
    question = {"id": "Q1", "question": "Why?", "components": [component]}
    key = json.dumps({"schema_version": "2.0", "benchmark": {"name": "key"}, "questions": [question]})
    with running("write", rubric=write_rubric(key, "key.json")) as ui:
        fill(ui, "Reference", "Mine")
        ui.press("ctrl+s")
    assert Path("key.json").read_text() == key
    assert load_rubric("key-rubric.yaml").questions[0].reference == "Mine"


def test_a_broken_file_is_explained():
    write_rubric("name: x\nquestons: []\n")
    with running("write") as ui:
        assert "rubric.yaml:2" in ui.text
        ui.press("ctrl+s", "escape")
        assert len(ui.app.screen_stack) == 1


def test_a_trial_is_corrected_and_kept(server, cli):
    server.script = lambda call: call.marks(adjudication_required=True, adjudication_note="Unsure.")
    write_rubric()
    with running("write", server=server) as ui:
        fill(ui, "Also accept", "Damp clay")
        ui.press("ctrl+r")
        ui.type("It was wet.")
        ui.press("enter")
        ui.wait_for("10 of 10, gate passed")
        fill(ui, "C3 earns", "5")
        ui.press("ctrl+k")
        assert "C3 earns 0 to 4, not 5" in ui.messages[-1]
        ui.press("backspace", "2", "ctrl+k")
        (fixture,) = saved(ui).questions[0].fixtures
    assert (fixture.answer, fixture.awards) == ("It was wet.", {"C1": 3, "C2": 3, "C3": 2})
    assert "Damp clay" in server.calls[0].instructions
    assert '"try"' in cli("costs", "--format", "json").out
    assert cli("report").code == 2


def test_an_unscored_trial_gives_no_points(server):
    server.script = lambda call: "Looks fine to me."
    write_rubric()
    with running("write", server=server) as ui:
        ui.press("ctrl+r", "x", "enter")
        ui.wait_for("Unscored.")
        ui.press("ctrl+k")
        assert "Say what C1 earns" in ui.messages[-1]
        ui.press("escape")
        assert saved(ui).questions[0].fixtures == []


def test_a_trial_can_be_stopped_and_tried_again(server):
    server.script = lambda call: server.hang() if len(server.calls) == 1 else call.marks()
    write_rubric()
    with running("write", server=server) as ui:
        ui.press("ctrl+r", "x", "enter")
        ui.wait_for(lambda: server.calls)
        ui.press("escape")
        assert "Stopped." in ui.text
        ui.press("enter")
        ui.wait_for("10 of 10")
        ui.press("shift+tab", "y", "ctrl+k")
        assert "Say what C1 earns" in ui.messages[-1]


def test_a_general_rubrics_trial_brings_its_question(server):
    write_rubric(GENERAL)
    with running("write", server=server) as ui:
        ui.press("ctrl+r")
        ui.type("Name a clay.")
        fill(ui, "Answer", "Kaolin.")
        ui.press("enter")
        ui.wait_for("10 of 10")
        ui.press("ctrl+k")
        (fixture,) = saved(ui).fixtures
    assert (fixture.question, fixture.awards) == ("Name a clay.", {"H": 10})


def test_the_bar_says_what_add_would_add():
    write_rubric()
    with running("write") as ui:
        assert "Add question" in ui.text
        to(ui, "Points")
        ui.wait_for("Add component")
        ui.press("ctrl+n", "pagedown", "enter", "escape")
        ui.click_on("+ Add a question")
        rubric = saved(ui)
    assert [part.id for part in rubric.questions[0].components] == ["C1", "C4", "C2", "C3"]
    assert [question.id for question in rubric.questions] == ["Q1", "Q2", "Q3"]


def test_find_goes_to_the_question():
    write_rubric(TWO)
    with running("write") as ui:
        ui.press("slash", *"glaze", "enter", "ctrl+d")
        assert [question.id for question in saved(ui).questions] == ["Q1"]
