"""Vetting drafted questions, by the keys. The drafts come from the real `author`, on a scripted model."""

import threading
from pathlib import Path

import pytest
from author_scene import TOPICS, but, drafting, step, task, topic, write_handbook
from samples import RUBRIC, write_rubric
from scripted import refusal
from tui_driver import running

from judgekit.authoring.vetting import edited_since_tests
from judgekit.rubric.document import RubricDocument
from judgekit.rubric.load import load_rubric, read_rubric
from judgekit.rubric.model import Evidence
from judgekit.rubric.places import with_value

REWORDED = but(
    "question",
    lambda call: "Question: A night shift finds {1} on the {2} of one {0}. What next?".format(*topic(call)),
    lambda call: "Make it a case" in task(call),
)


@pytest.fixture
def author(cli, server):
    def run(*options):
        server.script = drafting
        model = "--model", "scripted", "--api-base", server.url
        assert cli("author", write_handbook(), "--out", "rubric.yaml", *model, *options).code == 0
        server.calls.clear()
        return load_rubric("rubric.yaml").questions

    return run


@pytest.fixture
def drafts(author):
    return author("-n", 3)


def questions():
    return read_rubric(Path("rubric.yaml")).rubric.questions


def vetters():
    return [(each.id, each.drafted.vetted_by) for each in questions()]


def replace_in(name, old, new):
    text = Path(name).read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def marks(ui):
    """What the source pane has marked."""
    paragraphs = ui.app.screen.query_one("_Source")._paragraphs
    return [each.text[start:end] for each in paragraphs for start, end, look in each.spans if look == "mark"]


def held(script):
    """The model waits until the event is set."""
    release = threading.Event()
    return release, lambda call: release.wait(20) and script(call)


def test_a_draft_is_shown_with_its_source_and_tests(drafts):
    with running("write", size=(200, 50)) as ui:
        ui.wait_for("Spares are")
        assert marks(ui) == [drafts[0].evidence[0].quote]
        for words in (
            "Model-written, not yet vetted",
            "no documents missed",
            "Perhaps it is old.",
            "Worn bearings",
        ):
            assert words in ui.text


def test_words_that_stand_in_many_places_are_shown_where_the_locator_says(drafts):
    document = RubricDocument(Path("rubric.yaml"))
    common = Evidence(source="handbook.md", locator="the winch", quote="Spares are in the shed.")
    document.save(with_value(document.rubric, ("questions", 0, "evidence"), [common]))
    with running("write") as ui:
        ui.wait_for("Every winch")


def test_one_key_accepts_and_the_file_has_it_before_the_next(drafts):
    with running("write") as ui:
        ui.press("a", *"ana", "enter")
        assert (vetters(), "Vet: Q2" in ui.text) == ([("Q1", "ana"), ("Q2", None), ("Q3", None)], True)
        ui.press("n", "a")
        assert "Vet: Q2" in ui.text
        ui.press("a")
        assert "Every draft is vetted" in ui.text
        ui.press("z")
        assert vetters() == [("Q1", "ana"), ("Q2", None), ("Q3", "ana")]


def test_quick_keys_each_decide_one_question(drafts):
    with running("write", rater="ana") as ui:
        ui.burst(*"axa")
    assert vetters() == [("Q1", "ana"), ("Q3", "ana")]


def test_rejecting_them_all_can_be_undone(drafts):
    with running("write") as ui:
        ui.press("x", "x", "x")
        assert read_rubric(Path("rubric.yaml")).rubric.rejected == [each.question for each in drafts]
        assert "no drafted question" in ui.text
        ui.press("a", "n", "z", "z", "z")
    assert (questions(), load_rubric("rubric.yaml").rejected) == (drafts, [])


def test_an_edit_hides_the_results_until_they_are_run_again(drafts, server):
    with running("write", size=(200, 50), server=server, rater="ana") as ui:
        ui.press("e")
        assert "Model-written   not yet vetted" in ui.text
        ui.type(" Say why.")
        ui.press("escape")
        assert ("out of date" in ui.text, "✓" in ui.text, "Perhaps it is old" in ui.text) == (
            True,
            False,
            False,
        )
        server.script = but("closed_book", "Trapped heat, surely.")
        ui.press("t")
        ui.wait_for("may only test recall")
        ui.press("a")
    first = questions()[0]
    assert (first.question, first.drafted.vetted_by) == (drafts[0].question + " Say why.", "ana")
    assert (edited_since_tests(first), first.drafted.tests[0].result) == (False, "marked")


def test_an_unscored_test_is_not_called_passed(drafts):
    replace_in("rubric.yaml", "result: ok\n          score: 4", "result: unscored")
    with running("write") as ui:
        assert ("Bare pass: the judge gave no verdict" in ui.text, "Tests passed" in ui.text) == (True, False)


def test_a_redraft_goes_on_while_others_are_vetted_and_can_be_undone(drafts, server):
    release, server.script = held(REWORDED)
    with running("write", server=server, rater="ana") as ui:
        ui.press("r")
        ui.type("Make it a case")
        ui.press("enter", "a")
        assert "Redrafting Q1 is under way" in ui.messages[-1]
        ui.press("n", "a")
        release.set()
        ui.wait_for("Q1 has been redrafted")
        assert "Vet: Q3" in ui.text
        assert questions()[0].question.startswith("A night shift")
        assert vetters() == [("Q1", None), ("Q2", "ana"), ("Q3", None)]
        ui.press("z")
    assert (questions()[0], vetters()[1]) == (drafts[0], ("Q2", "ana"))


def test_a_redraft_never_overwrites_an_edit_made_meanwhile(drafts, server):
    release, server.script = held(REWORDED)
    with running("write", server=server) as ui:
        ui.press("r")
        ui.type("Make it a case")
        ui.press("enter", "n", "e", "pageup", "tab")
        ui.type(" Mine.")
        release.set()
        ui.wait_for(lambda: "Q4 is the new draft. Q1 was edited meanwhile, and is kept." in ui.messages)
        assert questions() == drafts
        ui.type(" Still.")
        ui.press("ctrl+s")
    assert questions()[0].question == drafts[0].question + " Mine. Still."
    assert questions()[3].question.startswith("A night shift")


def test_a_redraft_can_be_stopped(drafts, server):
    server.script = lambda call: server.hang()
    with running("write", server=server) as ui:
        ui.press("r", "x", "enter")
        ui.wait_for(lambda: server.calls)
        ui.press("ctrl+q")
        assert "Redrafting Q1 is under way" in ui.text
        ui.press("n", "escape")
        assert "Stopped" in ui.text
    assert questions() == drafts


@pytest.mark.parametrize(("reply", "said"), [("Hmm.", "was unfit"), (refusal(401), "Redrafting Q1 failed")])
def test_a_failed_redraft_changes_nothing_and_keeps_the_comment(drafts, server, reply, said):
    server.script = lambda call: reply
    with running("write", server=server, size=(200, 50)) as ui:
        ui.press("r", *"harder", "enter")
        ui.wait_for(said)
        ui.press("r")
        assert "harder" in ui.text
    assert questions() == drafts


def test_documents_do_not_go_to_a_default_judge(drafts, server):
    Path("judgekit.toml").write_text(
        f'default_judge = "x"\n[judges.x]\nmodel = "m"\napi_base = "{server.url}"\n'
    )
    with running("write") as ui:
        ui.press("r")
        assert "The model local gets" in ui.text


def test_drafts_that_author_adds_meanwhile_are_kept(drafts, author):
    with running("write", rater="ana") as ui:
        ui.press("x")
        author("-n", 1, "--add")
        ui.press("a", "z", "z")
        ui.wait_for("of 4")
    assert vetters() == [(f"Q{number}", None) for number in range(1, 5)]


def test_a_question_changed_on_disk_is_not_accepted_unread(drafts):
    with running("write", rater="ana") as ui:
        ui.call(lambda: [timer.stop() for timer in ui.app.screen._timers])
        replace_in("rubric.yaml", drafts[0].question, "Something else?")
        ui.press("a")
        assert ("Read it again" in ui.messages[-1], "Something else?" in ui.text) == (True, True)
    assert vetters()[0] == ("Q1", None)


def test_a_quote_that_is_not_in_its_source_is_shown_and_asked_about(drafts):
    replace_in("handbook.md", "must then relieve", "must never relieve")
    with running("write", rater="ana", size=(200, 50)) as ui:
        ui.wait_for("The nearest text")
        assert "never relieve" in marks(ui)[0]
        ui.press("a")
        assert "Q1 has 1 error" in ui.text
        ui.press("n")
        assert vetters()[0] == ("Q1", None)
        ui.press("a", "y")
    assert vetters()[0] == ("Q1", "ana")


def test_the_form_checks_quotes_as_they_are_typed_and_reads_the_document_once(drafts, monkeypatch):
    from judgekit.sources import library

    readers, read = [], library.read_document
    monkeypatch.setattr(
        library, "read_document", lambda path: readers.append(threading.current_thread()) or read(path)
    )
    with running("write", size=(200, 90)) as ui:
        ui.press("e")
        ui.click_on("Quote  ")
        ui.type(" Not so.")
        ui.wait_for("This quote is not in handbook.md")
        ui.press("ctrl+z")
        ui.wait_for("ready to grade")
        ui.press("pagedown", "ctrl+f")
        ui.wait_for("8 passages")
    assert len(readers) == 1
    assert readers[0] is not threading.main_thread()


def test_the_mouse_vets(drafts):
    with running("write", rater="ana", size=(200, 50)) as ui:
        ui.click_on("Q3: Why")
        ui.click_on("Accept  ")
        ui.click_on("Rubric")
        ui.click("Editor")
        ui.wait_for("Vet: Q1")
    assert vetters() == [("Q1", None), ("Q2", None), ("Q3", "ana")]


@pytest.mark.parametrize(
    ("keys", "start", "end"), [(["down", "a"], "Spares", "shed."), (["w"], "Every", "shed.")]
)
def test_a_passage_is_found_and_attached(drafts, cli, keys, start, end):
    with running("write", rater="ana") as ui:
        ui.press("s")
        ui.wait_for("8 passages")
        ui.type("drums")
        ui.press("enter", *keys)
        ui.wait_for("Attached")
        ui.press("a")
    evidence = questions()[0].evidence[-1]
    assert (evidence.source, evidence.locator) == ("handbook.md", "The winch")
    assert (evidence.quote.startswith(start), evidence.quote.endswith(end)) == (True, True)
    assert cli("check", "rubric.yaml").code == 0


def test_the_mouse_picks_a_passage_and_a_sentence(drafts):
    with running("write", rater="ana", size=(200, 50)) as ui:
        ui.click_on("Sources")
        ui.wait_for("8 passages")
        for _ in range(3):
            ui.click_on("The winch  ")
        assert "Attach the sentence" in ui.text
        ui.click_on("Spares are in the shed.  ")
        ui.click_on("Attach the sentence")
        ui.click_on("Accept  ")
    assert [(each.locator, each.quote[:6]) for each in questions()[0].evidence[1:]] == [
        ("The winch", "Spares")
    ]


def test_a_decision_never_overwrites_a_changed_file_unasked(drafts):
    with running("write", rater="ana") as ui:
        ui.press("p", "e", "!", "escape")
        write_rubric()
        ui.press("a")
        assert "The file has changed" in ui.text
        ui.press("down", "down", "enter")
        assert "no drafted question" in ui.text
        ui.press("escape")
        assert "Why did the pot crack" in ui.text
    assert Path("rubric.yaml").read_text() == RUBRIC


def test_a_new_rubric_is_given_a_source_and_drafts_from_it(server, cli):
    server.script = drafting
    write_handbook("docs/handbook.md")
    Path("kit").mkdir()
    with running("write", rubric="kit/rubric.yaml", server=server, rater="ana") as ui:
        ui.press("ctrl+f")
        ui.type("docs")
        ui.press("enter")
        ui.wait_for("8 passages")
        ui.type("lathe")
        ui.press("enter", "d", "down", "down", "enter")
        ui.wait_for("Model-written, not yet vetted")
        ui.press("a")
    rubric = load_rubric("kit/rubric.yaml")
    (only,) = rubric.questions
    assert (rubric.sources, only.id, only.difficulty) == (["../docs/handbook.md"], "Q1", "hard")
    assert (only.drafted.vetted_by, topic(server.calls[0]), step(server.calls[0])) == (
        "ana",
        TOPICS[5],
        "question",
    )
    assert cli("check", "kit/rubric.yaml").code == 0
    assert "author_question" in cli("costs", "--format", "json").out


def test_a_document_is_shown_as_text_and_a_bad_one_is_named():
    Path("a.txt").write_text("Mark [bold]it[/INST] \x9b2J with 鉱床 oxide. " * 3, encoding="utf-8")
    Path("b.pdf").write_text("no PDF")
    with running("write", size=(200, 50)) as ui:
        ui.press("ctrl+f", "down", "enter")
        ui.wait_for(lambda: ui.messages and "b.pdf" in ui.messages[-1])
        ui.press("ctrl+n", "enter")
        ui.wait_for("[bold]it[/INST] \\x9b2J with 鉱床")
        ui.type('"oxide (*')
        ui.press("enter", "a", "enter", "ctrl+s")
    rubric = read_rubric(Path("rubric.yaml")).rubric
    assert (rubric.sources, "[bold]it[/INST]" in rubric.questions[0].evidence[0].quote) == (["a.txt"], True)


def test_home_counts_the_drafts_that_wait(drafts):
    with running(rater="ana") as ui:
        ui.wait_for("3 drafts to vet")
        ui.press("enter", "a", "escape", "escape")
        ui.wait_for("2 drafts to vet")


def test_quitting_from_vet_asks_about_unsaved_edits(drafts):
    with running("write") as ui:
        ui.press("e", "!", "escape", "ctrl+q")
        assert "Save your changes?" in ui.text
        ui.press("enter")
    assert questions()[0].question.endswith("!")
