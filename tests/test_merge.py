"""Packs and sheets coming back."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import pytest
from labelling import BARE, FAIL, FULL, fill, stored_labels
from review_scene import by_text, rulings, waiting_cases
from samples import write_answers, write_rubric
from tui_driver import running

from judgekit.review.cases import Cases
from judgekit.review.labelling import Sitting
from judgekit.review.ruling import rule_on_answer, withdraw
from judgekit.store.answers import stored_answer
from judgekit.store.database import Store
from judgekit.store.labels import Exposure, add_exposures, add_label, exposures
from judgekit.store.rulings import standing_rulings
from judgekit.store.runs import find_run
from judgekit.store.samples import drawable, latest_sample

ANSWERS = [
    {"question_id": "Q1", "system": system, "trial": trial, "answer": text}
    for system, texts in (
        ("old", ["doubtful", "wrong", "the same"]),
        ("new", ["doubtful too", "right", "the same"]),
    )
    for trial, text in enumerate(texts, 1)
]


@pytest.fixture
def packed(grade, server, cli):
    server.script = by_text
    grade(ANSWERS)

    def pack(path, *options):
        ran = cli("pack", "--output", path, *(options or ["--size", 6]))
        assert ran.code == 0, ran.err
        return path

    return pack


@pytest.fixture
def merge(cli):
    def run(*arguments, code=0):
        ran = cli("merge", *arguments, "--format", "json")
        assert ran.code == code, ran.err
        return ran.err if code == 2 else ran.json

    return run


@contextmanager
def sitting_in(path, rater="ana"):
    with Store(path) as store:
        yield Sitting(store, latest_sample(store), rater)


def label(path, count, rater="ana"):
    with sitting_in(path, rater) as sitting:
        for _ in range(count):
            sitting.form.decide(False)
            sitting.save()
    return path


def rule(path, rater, awards, place=0):
    """On the first or second doubtful answer. No awards takes the ruling back."""
    with Store(path) as store:
        cases = Cases(store).several([item.item_id for item in drawable(store, find_run(store).id)])
        case = [each for each in cases if "doubtful" in each.answers[0].answer][place]
        rule_on_answer(store, case, rater, awards, f"{rater} says") if awards else withdraw(
            store, case, rater
        )
    return path


def in_force():
    with Store("judgekit.db") as store:
        return [(each.rater, each.outcome.total) for each in standing_rulings(store).values()]


def dump():
    with closing(sqlite3.connect("judgekit.db")) as connection:
        return list(connection.iterdump())


def figures(result, place=0):
    return {name: count for name, count in result["files"][place].items() if type(count) is int and count}


def test_labels_from_the_app_reach_their_real_answers_once(packed, merge, cli):
    with running("label", db=packed("pack.db"), rater="ana") as ui:
        for _ in range(6):
            ui.press(*(["n"] if "wrong" in ui.text else ["y", "y", "y", "enter"]))
    sent, beside = Path("pack.db").read_bytes(), set(Path().glob("pack.db*"))
    assert figures(merge("pack.db")) == {"added": 6}
    given = {(each.system, each.trial): each.awards for each in stored_labels(blind_only=True)}
    assert given == {
        (row["system"], row["trial"]): FAIL if row["answer"] == "wrong" else FULL for row in ANSWERS
    }
    (judge,) = cli("calibrate", "rubric.yaml", "--format", "json").json["judges"]
    assert (judge["n"], judge["accuracy"]) == (18, 1)
    before = dump()
    assert figures(merge("pack.db")) == {"unchanged": 6}
    assert dump() == before
    assert Path("pack.db").read_bytes() == sent and set(Path().glob("pack.db*")) == beside


def test_pairs_come_back_the_right_way_round(cli, server, merge):
    server.script = lambda call: call.prefers("A=B")
    rows = [
        {"question_id": "Q1", "system": system, "trial": trial, "answer": word}
        for trial in range(1, 9)
        for system, word in (("old", "feeble"), ("new", "strong"))
    ]
    cli("compare", write_rubric(), write_answers(rows), "--systems", "old,new", *server.options)
    cli("pack", "--size", 8, "--output", "pack.db")
    with sitting_in("pack.db") as sitting:
        while not sitting.at_end:
            sitting.form.type_digit(2 if sitting.case.answers[0].answer == "strong" else 4)
            sitting.save()
    merge("pack.db")
    assert [each.verdict_for("new") for each in stored_labels()] == ["A>B"] * 8
    assert {each.system for each in stored_labels()} == {"old", "new"}


def test_a_fuller_pack_brings_its_withdrawals_and_an_old_copy_undoes_nothing(packed, merge):
    shutil.copy(label(packed("pack.db"), 3), "old.db")
    assert figures(merge("pack.db")) == {"added": 3, "empty": 3}
    with sitting_in("pack.db") as sitting:
        sitting.undo()
    assert figures(merge("pack.db")) == {"unchanged": 2, "withdrawn": 1, "empty": 4}
    merge("old.db")
    assert len(stored_labels()) == 2
    assert figures(merge(label("pack.db", 4))) == {"unchanged": 2, "added": 4}


@pytest.mark.parametrize("copied", [False, True])
def test_two_packs_under_one_name_are_joined_only_when_asked(packed, merge, copied):
    first = packed("first.db")
    label(shutil.copy(first, "second.db") if copied else packed("second.db"), 2)
    label(first, 2)
    assert "may be another person" in merge("first.db", "second.db", code=2)
    assert stored_labels() == []
    merge("first.db")
    assert "--rater 'ana 2'" in merge("second.db", code=2)
    merge("second.db", "--rater", "Ana Berg")
    merge(label("second.db", 1), label("first.db", 2))
    assert sorted(each.rater for each in stored_labels()) == ["Ana Berg"] * 3 + ["ana"] * 4


def test_confirming_one_name_renames_nobody_else(packed, merge):
    files = [label(packed(f"{number}.db"), 1, name) for number, name in enumerate(["ana", "ana", "bo"])]
    merge(*files, "--rater", "ana")
    assert sorted(each.rater for each in stored_labels()) == ["ana", "bo"]


def test_a_pack_made_for_a_person_is_known_to_be_theirs(packed, merge):
    merge(label(packed("first.db"), 2))
    assert figures(merge(label(packed("rest.db", "--rater", "ana"), 4))) == {"added": 4}


def test_one_of_two_people_in_a_pack_can_be_renamed(packed, merge):
    label(label(packed("pack.db"), 1), 1, "bo")
    assert "OLD=NEW" in merge("pack.db", "--rater", "cy", code=2)
    merge("pack.db", "--rater", "bo=cy")
    assert sorted(each.rater for each in stored_labels()) == ["ana", "cy"]


def test_a_verdict_seen_in_a_review_pack_spoils_a_label_whichever_comes_back_first(packed, merge):
    packed("labels.db")
    with running("review", db=packed("queue.db", "--review"), rater="ana") as ui:
        assert "doubtful" in ui.text
    merge(label("labels.db", 6))
    assert len(stored_labels(blind_only=True)) == 6
    merge("queue.db")
    assert len(stored_labels(blind_only=True)) == 5
    assert figures(merge("labels.db")) == {"unchanged": 6, "not_blind": 1}
    before = dump()
    merge("queue.db")
    assert dump() == before


def test_a_slow_clock_does_not_make_a_label_blind(packed, merge):
    with Store("judgekit.db") as store:
        add_exposures(store, [Exposure(item.seen, "ana") for item in drawable(store, find_run(store).id)])
    with sitting_in(packed("pack.db")) as sitting:
        add_label(
            sitting.store, replace(sitting.form.label, awards=FAIL, created_at="2001-01-01T00:00:00+00:00")
        )
    assert figures(merge("pack.db"))["not_blind"] == 1


def test_stale_work_is_kept_and_reported(packed, merge, grade, cli):
    label(packed("pack.db"), 6)
    grade([row | {"answer": "regenerated"} if row["system"] == "old" else row for row in ANSWERS])
    assert figures(merge("pack.db")) == {"added": 3, "stale": 3}
    assert len(stored_labels()) == 6
    assert cli("calibrate", "rubric.yaml", "--format", "json").json["judges"][0]["n"] == 9
    assert "3 stale" in cli("merge", "pack.db").out


def test_rulings_change_the_report_and_can_be_taken_back(packed, merge, cli):
    with running("review", db=packed("queue.db", "--review"), rater="ana") as ui:
        ui.press("1", "enter")
        ui.type("Damp is not enough")
        ui.press("enter", "u")
    assert figures(merge("queue.db")) == {"added": 2}
    means = {each["system"]: each["mean"] for each in cli("report", "--format", "json").json["systems"]}
    assert means == pytest.approx({"old": 10 / 3, "new": 10})
    with Store("judgekit.db") as store:
        assert waiting_cases(store) == [] and len(exposures(store)) == 2
    assert figures(merge(rule("queue.db", "ana", None))) == {"withdrawn": 1, "unchanged": 1, "empty": 1}
    assert in_force() == [("ana", 10)]


def test_conflicting_rulings_are_shown_and_neither_is_chosen(packed, merge, cli):
    rule(rule(packed("ana.db", "--review"), "ana", FAIL), "ana", BARE, place=1)
    rule(packed("bo.db", "--review"), "bo", FULL)
    ran = cli("merge", "ana.db", "bo.db")
    assert ran.code == 1 and "--keep" in ran.err
    assert "ana (ana.db): 0/10 (C1 0, C2 0, C3 0). ana says" in ran.out and "bo (bo.db): 10/10" in ran.out
    assert in_force() == [("ana", 3)]
    assert "Did you mean 'ana'" in merge("ana.db", "bo.db", "--keep", "anna", code=2)
    (conflict,) = merge("ana.db", "bo.db", code=1)["conflicts"]
    assert figures(merge("ana.db", "bo.db", "--keep", f"{conflict['id']}=ana"), 1)["overruled"] == 1
    assert sorted(in_force()) == [("ana", 0), ("ana", 3)] and len(rulings()) == 3
    before = dump()
    merge("bo.db", "ana.db")
    assert dump() == before


@pytest.mark.parametrize(
    ("who", "stands"), [("store", ("lead", 3)), ("ana.db", ("ana", 0)), ("lead", ("lead", 3))]
)
def test_a_conflict_with_the_store_is_settled_either_way(packed, merge, who, stands):
    rule(packed("ana.db", "--review"), "ana", FAIL)
    rule("judgekit.db", "lead", BARE)
    assert figures(merge("ana.db", code=1))["conflicting"] == 1
    assert in_force() == [("lead", 3)]
    merge("ana.db", "--keep", who)
    merge("ana.db")
    assert in_force() == [stands]


def test_a_change_of_mind_overrides_only_ones_own_ruling(packed, merge):
    packed("bo.db", "--review")
    merge(rule(packed("ana.db", "--review"), "ana", FULL))
    assert figures(merge(rule("ana.db", "ana", BARE)))["replaced"] == 1
    merge(rule(rule("bo.db", "bo", FAIL), "bo", BARE))
    merge(rule("bo.db", "bo", FAIL), code=1)
    merge(rule("bo.db", "bo", None))
    assert in_force() == [("ana", 3)]


def test_one_review_pack_sent_to_two_people_can_conflict(packed, merge):
    shutil.copy(packed("ana.db", "--review"), "bo.db")
    merge(rule("ana.db", "ana", FAIL))
    merge(rule("bo.db", "bo", FULL), code=1)
    assert in_force() == [("ana", 0)]


def test_at_a_terminal_it_asks_about_the_name_and_the_conflict(packed):
    pty = pytest.importorskip("pty")
    rule(packed("first.db", "--review"), "ana", FAIL)
    rule(packed("second.db", "--review"), "ana", BARE)
    ours, theirs = pty.openpty()
    os.write(ours, b"n\nAna Berg\n7\n2\n")
    command = [sys.executable, "-m", "judgekit", "merge", "first.db", "second.db"]
    ran = subprocess.run(command, stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, timeout=60)
    asked = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    assert ran.returncode == 0 and "same person?" in asked and "2. Ana Berg (second.db): 3/10" in asked
    assert in_force() == [("Ana Berg", 3)] and len(rulings()) == 2


def test_a_sheet_merges_beside_a_pack_and_one_bad_file_stops_all(packed, merge, cli):
    label(packed("pack.db"), 2)
    cli("sample", "--size", 6, "--rater", "bo", "--output", "sheet.csv")
    before = dump()
    assert "filled.csv:" in merge("pack.db", fill(lambda *_: {"C1": 2}), code=2)
    assert dump() == before
    unsigned = fill(lambda *_: {"C1": 0, "rater": ""})
    assert "by itself" in merge("pack.db", unsigned, "--rater", "ana", code=2)
    assert figures(merge("pack.db", fill(lambda *_: {"C1": 0}), "--rater", "ana"), 1) == {"added": 6}
    assert sorted(each.rater for each in stored_labels()) == ["ana"] * 2 + ["bo"] * 6


def test_files_that_cannot_be_merged_are_named_with_the_cause(packed, merge, grade):
    whole = Path(label(packed("pack.db"), 2)).read_bytes()
    Path("cut.db").write_bytes(whole[: len(whole) // 2])
    Path("newer.db").write_bytes(whole[:60] + (99).to_bytes(4) + whole[64:])
    grade(["another answer"], "--db", "other.db")
    with sitting_in(shutil.copy("pack.db", "edited.db")) as sitting:
        add_label(sitting.store, replace(sitting.form.label, awards={"C1": 3, "C3": 9}))
    before = dump()
    causes = {
        "cut.db": "cut short",
        "newer.db": "newer judgekit",
        "other.db": "not a pack",
        "judgekit.db": "the store itself",
        "edited.db": "C3 earns 0 to 4, not 9",
        "absent.db": "No such file",
    }
    for name, cause in causes.items():
        error = merge("pack.db", name, code=2)
        assert error.startswith(name) and cause in error
    assert dump() == before and not Path("absent.db").exists()
    assert "not packed from other.db" in merge("pack.db", "--db", "other.db", code=2)


def test_two_answers_with_one_text_keep_their_own_labels(packed, merge):
    with sitting_in(packed("pack.db")) as sitting:
        place = next(
            at
            for at, item in enumerate(sitting.items)
            if stored_answer(sitting.store, item.answer_id).answer == "the same"
        )
        sitting.go(place)
        sitting.form.decide(False)
        sitting.save()
    merge("pack.db")
    with sitting_in("judgekit.db") as sitting:
        assert list(sitting.labels) == [sitting.items[place].seen]
