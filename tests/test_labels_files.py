import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from labelling import BARE, FAIL, FULL, fill, merge, read_rows, stored_labels, write_rows
from samples import RUBRIC, SECOND_QUESTION, numbered

from judgekit.calibrate.spelling import read_seen, seen_cell
from judgekit.errors import FileProblems
from judgekit.store.database import Store
from judgekit.store.labels import Exposure, add_exposures, label_history


def row(trial=1, **cells):
    return {"question_id": "Q1", "system": "answers", "trial": trial, "rater": "one"} | cells


@pytest.fixture
def graded(grade):
    grade([*numbered(4), {"question_id": "Q2", "answer": "It shrank."}], rubric=RUBRIC + SECOND_QUESTION)


@pytest.fixture
def sheet(graded, cli):
    cli("sample", "--size", 5, "-o", "sheet.csv")


def failing(number, _):
    return {"C1": 0}


@pytest.mark.parametrize(
    ("cells", "awards", "total"),
    [
        ({"C1": "Yes", "C2": " no ", "C3": "2,0"}, {"C1": 3, "C2": 0, "C3": 2}, None),
        ({"c1": "TRUE", "C2": "", "C3": "n/a", "comment": "hard"}, {"C1": 3}, None),
        ({"C1": "0", "C2": "yes"}, {"C1": 0, "C2": 0}, None),
        ({"total": "7"}, None, 7),
        (FULL | {"total": 10}, FULL, None),
    ],
)
def test_cells_as_people_type_them(graded, cells, awards, total):
    merge(write_rows([row(**cells)]))
    (label,) = stored_labels()
    assert (label.awards, label.total, label.kind) == (awards, total, "human")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"question_id": "Q9"}, "question called 'Q9'"),
        ({"system": "answer"}, "Did you mean 'answers'"),
        ({"trial": 9}, "no answer to Q1 from answers in trial 9"),
        ({"C9": 1}, "no component 'C9'"),
        ({"question_id": "Q2", "trial": 1, "C1": 6, "C3": 2}, "no component 'C3'"),
        ({"C3": 5}, "C3 earns 0 to 4, not 5"),
        ({"C1": 0, "C3": -1}, "C3 earns 0 to 4, not -1"),
        ({"C2": 1}, "C2 earns 0 or 3, not 1"),
        ({"C3": 2.5}, "not a whole number"),
        ({"C3": "maybe"}, "Give 0 to 4 points"),
        ({"total": 11}, "0 to 10, not 11"),
        (FULL | {"total": 7}, "come to 10"),
        ({"kind": "robot"}, "human or model"),
        ({"seen": "1.23457E+31"}, "not what judgekit wrote"),
        ({"verdict": "A>B"}, "two different systems"),
        ({"trial": 1, "C1": 0}, "differently on line 2"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_stored(graded, cells, message):
    with pytest.raises(FileProblems, match=rf"labels\.csv:3: error: .*{message}"):
        merge(write_rows([row(**FULL), row(2, C1=3) | cells]))
    assert stored_labels() == []


def test_a_half_filled_sheet_then_the_rest_then_the_same_again(sheet):
    first = merge(fill(lambda number, _: {"C1": 0} if number < 2 else None), "one")
    assert (first.added, first.empty, first.raters) == (2, 3, ("one",))
    second = merge(fill(failing), "one")
    assert (second.added, second.unchanged) == (3, 2)
    assert merge("filled.csv", "one").unchanged == 5
    with Store("judgekit.db") as store:
        assert len(label_history(store)) == 5


def test_an_untouched_sheet_needs_no_name_and_adds_nothing(sheet):
    assert merge("sheet.csv").empty == 5


def test_a_corrected_file_replaces_its_own_labels_and_the_old_copy_does_not_undo_that(graded):
    merge(write_rows([row(**FULL)]))
    assert merge(write_rows([row(**BARE)])).replaced == 1
    assert merge(write_rows([row(**FULL)], "old copy.csv")).unchanged == 1
    assert [label.awards for label in stored_labels()] == [BARE]


@pytest.mark.parametrize(("trial", "name"), [(1, "second.csv"), (2, "second.csv"), (2, "first.csv")])
def test_two_people_are_never_joined_under_one_name_unasked(graded, cli, trial, name):
    merge(write_rows([row(**FULL)], "first.csv"))
    ran = cli("merge", write_rows([row(trial, **FAIL)], name))
    assert ran.code == 2 and f"judgekit merge {name} --rater one" in ran.err
    merge(name, "another")
    assert {label.rater: label.awards for label in stored_labels()} == {"one": FULL, "another": FAIL}


def test_one_person_confirms_a_second_sheet_once(graded, cli):
    files = [write_rows([row(trial, **FULL)], f"{trial}.csv") for trial in (1, 2)]
    assert cli("merge", *files).code == 2 and stored_labels() == []
    assert cli("merge", *files, "--rater", "one").code == 0
    assert merge(write_rows([row(2, **FULL), row(3, **FAIL)], "2.csv")).added == 1


def test_each_name_in_a_shared_file_is_confirmed_or_changed(graded, cli):
    merge(write_rows([row(**FULL), row(rater="two", **FULL)]))
    more = write_rows([row(2, **FAIL), row(2, rater="two", **FAIL)], "more.csv")
    assert "--rater 'two=two 2'" in cli("merge", more, "--rater", "one").err
    assert cli("merge", more, "--rater", "one", "--rater", "two=three").code == 0
    assert sorted(label.rater for label in stored_labels()) == ["one", "one", "three", "two"]


@pytest.mark.parametrize(("first_cell", "message"), [("", "holds totals"), ("Total", "called 'Total'")])
def test_a_row_of_totals_is_named_as_that(graded, cli, first_cell, message):
    ran = cli("merge", write_rows([row(**FULL), row(2, **FULL), {"question_id": first_cell, "C1": 6}]))
    assert ran.code == 2 and "labels.csv:4" in ran.err and message in ran.err and "rater" not in ran.err


def test_another_programs_database_is_named_as_that(graded, cli):
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE notes (text)")
    assert "not a judgekit pack" in cli("merge", "other.db").err


def test_a_sheet_that_comes_after_a_sight_of_the_verdict_says_so(sheet, cli):
    with Store("judgekit.db") as store:
        add_exposures(store, [Exposure(read_seen(read_rows()[0]["seen"]), "one")])
    assert "1 not blind" in cli("merge", fill(failing), "--rater", "one").out


def test_a_sheet_needs_a_name_and_once_is_enough(sheet):
    with pytest.raises(FileProblems, match=r"filled\.csv:2: .*--rater NAME"):
        merge(fill(failing))
    assert merge(fill(lambda number, _: {"C1": 0, "rater": "" if number else "one"})).added == 5
    with pytest.raises(FileProblems, match="`rater` is blank"):
        merge(fill(lambda number, _: {"C1": 0, "rater": {0: "one", 1: "two"}.get(number, "")}))


def test_ids_that_a_spreadsheet_made_numbers_of(grade):
    grade([{"question_id": "1.10", "system": "007", "answer": "wet"}], rubric=RUBRIC.replace("Q1", "1.10"))
    merge(write_rows([row(question_id="1.1", system="7", trial="1.0", **FULL)]))
    assert [(label.question_id, label.system) for label in stored_labels()] == [("1.10", "007")]


@pytest.mark.parametrize("seen", ["0" + "1" * 31, "1" * 29 + "e12"])
def test_a_hash_that_looks_like_a_number_is_written_as_none(seen):
    with pytest.raises(ValueError, match="could not convert"):
        float(seen_cell(seen))
    assert read_seen(seen_cell(seen)) == seen


def test_components_named_like_other_columns(grade, cli):
    rubric = RUBRIC.replace("C1", "answer").replace("C2", "Total").replace("C3", "1.10")
    grade(["wet"], rubric=rubric)
    cli("sample", "-o", "sheet.csv")
    merge(fill(lambda *_: {"award answer": "y", "award Total": "n", "award 1.10": 2}), "one")
    assert stored_labels()[0].awards == {"answer": 3, "Total": 0, "1.10": 2}


def test_two_rubrics_with_one_question_id_never_mix(grade):
    grade(["wet"])
    grade(["wet"], rubric=RUBRIC.replace("kilns", "ovens"))
    with pytest.raises(FileProblems, match="Add a `rubric` column"):
        merge(write_rows([row(**FULL)]))
    merge(write_rows([row(rubric="kilns", **FULL)]))
    assert [label.rubric for label in stored_labels()] == ["kilns"]


def test_a_sheet_for_answers_since_regenerated_is_kept_as_stale(grade, cli):
    grade(["old text", "same text"])
    cli("sample", "-o", "sheet.csv")
    grade(["new text", "same text"])
    merged = merge(fill(failing), "one")
    assert (merged.added, merged.stale, len(stored_labels())) == (1, 1, 2)


def test_a_sheet_from_another_store_is_refused(sheet, grade):
    Path("judgekit.db").unlink()
    grade(["something else"])
    with pytest.raises(FileProblems, match="another store"):
        merge(fill(failing), "one")


def test_a_copied_row_cannot_keep_its_seen(graded, cli):
    merge(write_rows([row(**FULL)]))
    (exported,) = cli("export", "--labels").rows
    with pytest.raises(FileProblems, match="belongs to another answer"):
        merge(write_rows([exported | {"trial": 2}]))


@pytest.mark.parametrize("name", ["out.csv", "out.jsonl"])
def test_an_export_merges_into_another_store_unchanged(graded, grade, cli, name):
    merge(write_rows([row(note="=1+1", **FULL), row(2, total=7, kind="model"), row(3, blind="no", **FAIL)]))
    before = cli("export", "--labels").rows
    cli("export", "--labels", "-o", name)
    assert merge(name).unchanged == 3
    Path("judgekit.db").unlink()
    grade(numbered(4))
    assert merge(name).added == 3
    assert cli("export", "--labels").rows == before
    assert [(each["note"], each["blind"]) for each in before] == [("=1+1", True), (None, True), (None, False)]
    written = (
        read_rows(name)[0] if name.endswith("csv") else json.loads(Path(name).read_text().split("\n")[0])
    )
    assert written["note"] == ("'=1+1" if name.endswith("csv") else "=1+1")
