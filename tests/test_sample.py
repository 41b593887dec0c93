from collections import Counter
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from labelling import fill, merge, read_rows, saved_by_libreoffice, stored_labels
from samples import RUBRIC, numbered, write_answers, write_rubric

from judgekit.calibrate.sampling import draw
from judgekit.store.samples import Drawn

AWKWARD = ["=1+1", "3/4", "007", "Größe 鉱床", 'a "b",\nc', "\x1b[31mred", "12", "-5"]


def population(**sizes):
    return [
        Drawn(0, f"{system}{trial}", "Q1", system, None, trial, 0, None)
        for system, size in sizes.items()
        for trial in range(size)
    ]


def two_systems(count):
    return [
        {"question_id": "Q1", "system": system, "trial": trial, "answer": f"{word} {trial}"}
        for system, word in (("alpha", "good"), ("beta", "poor"))
        for trial in range(count)
    ]


def test_each_system_gets_its_share_and_a_small_one_gets_a_place():
    drawn = draw(population(large=300, medium=100, tiny=2), 41, 0)
    shares = Counter(item.system for item in drawn)
    assert shares["tiny"] == 1 and abs(shares["large"] - 30) <= 1 and abs(shares["medium"] - 10) <= 1
    assert {item.chance for item in drawn if item.system == "medium"} == {shares["medium"] / 100}


def test_recorded_chances_are_true():
    answers, weighted = population(a=12, b=5), Counter()
    for seed in range(1500):
        for item in draw(answers, 6, seed):
            weighted[item.seen] += 1 / item.chance / 1500
    assert list(weighted.values()) == pytest.approx([1] * 17, abs=0.12)


def test_a_larger_sample_starts_with_the_smaller_and_row_order_plays_no_part():
    answers = population(a=40, b=25)
    small, large = ([item.seen for item in draw(*given, 3)] for given in ((answers, 10), (answers[::-1], 30)))
    assert large[:10] == small
    assert small != [item.seen for item in draw(answers, 10, 4)]


def test_a_rows_position_does_not_tell_its_system():
    odd_rows = [item.system for item in draw(population(a=500, b=501), 600, 0)[::2]]
    assert 0.4 < odd_rows.count("a") / len(odd_rows) < 0.6


def test_the_order_of_systems_cannot_be_worked_out_from_their_names_and_sizes():
    real = population(a=30, b=30)
    guessed = [replace(item, seen=f"another text {item.seen}") for item in real]
    assert [item.system for item in draw(real, 40, 0)] != [item.system for item in draw(guessed, 40, 0)]


def test_the_sheet_is_blind_and_unscored_answers_are_drawn(grade, cli, server):
    server.script = lambda call: "Looks fine." if call.answer == "poor 1" else call.marks()
    grade(two_systems(3))
    ran = cli("sample", "--size", 99, "-o", "sheet.csv", "--format", "json")
    assert ran.json["size"] == 6 and {item["chance"] for item in ran.json["items"]} == {1}
    text = Path("sheet.csv").read_text(encoding="utf-8")
    assert text.startswith("\ufeff") and "poor 1" in text and "Says that steam expands." in text
    assert not any(word in text for word in ("alpha", "beta", "About C1", "scripted", "nscored"))
    assert {row[name] for row in read_rows() for name in ("C1", "C2", "C3")} == {""}


def test_a_filled_sheet_is_never_overwritten(grade, cli):
    grade(numbered(3))
    assert cli("sample", "-o", "sheet.csv").code == cli("sample", "-o", "sheet.csv").code == 0
    before = Path(fill(lambda *_: {"C1": "no"}, to="sheet.csv")).read_bytes()
    ran = cli("sample", "-o", "sheet.csv")
    assert (ran.code, Path("sheet.csv").read_bytes()) == (2, before)


def test_an_enlarged_sheet_leaves_off_what_its_rater_has_done(grade, cli):
    grade(numbered(9))
    cli("sample", "--size", 3, "--rater", "one", "-o", "sheet.csv")
    merge(fill(lambda *_: {"C1": "no"}))
    cli("sample", "--size", 5, "--rater", "one", "-o", "more.csv")
    assert merge(fill(lambda *_: {"C1": "no"}, "more.csv"), "one").added == len(read_rows("more.csv")) == 2


@pytest.mark.parametrize("options", [["--size", 0], ["-o", "sheet.docx"], ["-o", "judgekit.db"], ["nowhere"]])
def test_bad_usage(grade, cli, options):
    grade(["wet"])
    assert cli("sample", *options).code == 2


def test_pairs_come_in_either_order_and_verdicts_go_to_the_right_system(cli, server):
    server.script = lambda call: call.prefers("A=B")
    cli("compare", write_rubric(), write_answers(two_systems(30)), "--systems", "beta,alpha", *server.options)
    cli("sample", "-o", "sheet.csv")
    assert 5 < sum(row["answer_a"].startswith("good") for row in read_rows()) < 25
    merge(fill(lambda _, row: {"verdict": "a > b" if row["answer_a"].startswith("good") else "B"}), "one")
    assert [label.verdict_for("alpha") for label in stored_labels()] == ["A>B"] * 30


def test_a_text_too_long_for_a_cell_carries_on_in_the_next(grade, cli):
    text = "word " * 9600 + "7"
    grade([text])
    cli("sample", "-o", "sheet.xlsx")
    headings, cells = openpyxl.load_workbook("sheet.xlsx").active.values
    assert "".join(cell for name, cell in zip(headings, cells, strict=True) if "answer" in name) == text
    assert merge("sheet.xlsx").empty == 1


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_libreoffice_shows_each_answer_as_it_is_and_the_sheet_comes_back(grade, cli, name):
    answers = [{"question_id": "1.10", "trial": trial, "answer": text} for trial, text in enumerate(AWKWARD)]
    grade(answers, rubric=RUBRIC.replace("Q1", "1.10"))
    cli("sample", "-o", name)
    saved = saved_by_libreoffice(name, "csv")
    shown = {row["answer"].removeprefix("'") for row in read_rows(saved)}
    assert shown == {text.replace("\x1b", r"\x1b") for text in AWKWARD}
    assert merge(fill(lambda *_: {"C1": "no"}, saved), "one").added == len(AWKWARD)
