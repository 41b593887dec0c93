import json
import random
from pathlib import Path

import krippendorff
import numpy as np
import pytest
from labelling import BARE, FAIL, FULL, fill, merge, number_of, write_rows
from samples import GENERAL, RUBRIC, numbered, write_answers, write_rubric
from sklearn.metrics import accuracy_score, cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from judgekit.calibrate.measure import calibrate_run
from judgekit.outcome import Unscored
from judgekit.store.database import Store
from judgekit.store.labels import Exposure, add_exposures
from judgekit.store.results import results
from judgekit.store.rulings import Ruling, add_ruling
from judgekit.store.runs import find_run


def rows(rater, marks, kind="human", **names):
    names = {"question_id": "Q1", "system": "answers"} | names
    return [
        names | {"trial": trial, "rater": rater, "kind": kind} | each for trial, each in enumerate(marks, 1)
    ]


@pytest.fixture
def calibrate(cli):
    def run(labels=None, *options, rubric=RUBRIC, format="json"):
        files = ["--labels", write_rows(labels)] if labels else []
        return cli("calibrate", write_rubric(rubric), *files, "--format", format, *options)

    return run


def by_name(ran):
    return {judge["rater"]: judge for judge in ran.json["judges"]}


@pytest.mark.parametrize("seed", range(5))
def test_random_tables_match_the_reference_libraries(calibrate, seed):
    rng = np.random.default_rng(seed)
    points = np.array([3, 3, 4])
    truth = rng.integers(0, [2, 2, 5], (60, 3)) * [3, 3, 1]
    noise = rng.integers(0, [2, 2, 5], (4, 60, 3)) * [3, 3, 1]
    tables = np.where(rng.random((4, 60, 3)) < 0.3, noise, truth)
    tables[tables[:, :, 0] == 0] = 0
    labels = [
        row
        for number, table in enumerate(tables)
        for row in rows(
            f"r{number}",
            [dict(zip(FULL, each, strict=True)) for each in table],
            "human" if number else "model",
        )
    ]
    found = calibrate(labels).json

    judge, *people = (tables / points * 4).astype(int).reshape(4, -1)
    first, second, third = people
    decided = (first == second) | (first == third) | (second == third)
    majority = np.where(second == third, second, first)[decided]
    assert found["humans"]["raters"] == 3 and found["humans"]["no_majority"] == (~decided).sum()
    assert found["humans"]["fleiss_kappa"] == pytest.approx(
        fleiss_kappa(aggregate_raters(np.transpose(people))[0])
    )
    assert found["humans"]["krippendorff_alpha"] == pytest.approx(
        krippendorff.alpha(people, level_of_measurement="nominal")
    )
    (measured,) = found["judges"]
    assert measured["n"] == decided.sum()
    assert measured["accuracy"] == pytest.approx(accuracy_score(majority, judge[decided]))
    assert measured["kappa"] == pytest.approx(cohen_kappa_score(majority, judge[decided]))
    totals = np.median(tables[1:], axis=0).sum(axis=1).astype(int), tables[0].sum(axis=1)
    weighted = cohen_kappa_score(*totals, labels=range(11), weights="quadratic")
    assert measured["totals"]["weighted_kappa"] == pytest.approx(weighted)
    assert not list(Path().glob("judgekit.db*"))


def test_the_gate_totals_and_disputes_by_hand(calibrate):
    people = rows("one", [FULL, FULL, {"C1": 0}, FAIL, {"C2": 3}])
    (judge,) = calibrate(people + rows("m", [FULL, FAIL, BARE, FAIL, BARE], "model")).json["judges"]
    assert (judge["n"], judge["accuracy"]) == (11, pytest.approx(6 / 11))
    assert [(rate["count"], rate["of"]) for rate in judge["gate"].values()] == [(1, 2), (1, 2)]
    assert [judge["totals"][name] for name in ("n", "mean_error", "lean")] == [4, 13 / 4, -7 / 4]
    worst = judge["components"][0]
    assert (worst["component"], worst["too_high"], worst["too_low"]) == ("C1", 1, 1)
    assert [each["trial"] for each in worst["read"]] == [2, 3]


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        (rows("one", [FULL] * 3) + rows("m", [FULL] * 3, "model"), "one class"),
        (rows("other", [FULL, FAIL], "model") + rows("m", [FULL, FAIL], "model"), "no person"),
        (
            rows("one", [{"total": 0}, {"total": 10}]) + rows("m", [FAIL, FULL], "model"),
            "weighted kappa is 1.00",
        ),
        (rows("one", [FULL, FAIL]) + rows("m", [FULL], "model", system="other"), "no cell has both"),
    ],
)
def test_an_unknown_kappa_is_null_with_its_reason_and_passes_no_check(calibrate, labels, reason):
    ran = calibrate(labels, "--fail-under", 0)
    judge = by_name(ran)["m"]
    assert (ran.code, judge["kappa"], judge["kappa_ci"], ran.json["humans"]["fleiss_kappa"]) == (
        1,
        None,
        None,
        None,
    )
    assert reason in judge["reason"] and reason in judge["sentence"]
    for format in ("table", "md", "html"):
        assert "no telling" in calibrate(labels, format=format).out


def test_the_sentence_and_the_bar(calibrate):
    truth = [FULL, FAIL] * 50
    judges = {"right": truth, "coin": [FULL, FULL, FAIL, FAIL] * 25, "brief": truth[:4]}
    labels = rows("one", truth) + [
        row for name, marks in judges.items() for row in rows(name, marks, "model")
    ]
    found = by_name(calibrate(labels))
    assert {name: judge["trusted"] for name, judge in found.items()} == {
        "right": "yes",
        "coin": "no",
        "brief": "unsure",
    }
    assert f"about {found['brief']['more_labels']} more labelled answers" in found["brief"]["sentence"]
    failed = calibrate(labels, "--fail-under", 0.8)
    assert failed.code == 1 and failed.err.startswith("coin has a kappa of 0.0000")
    assert calibrate(labels, "--fail-under", 0.8, "--judge", "right").code == 0
    assert calibrate(labels, "--fail-under", 80).code == calibrate(labels, "--judge", "nobody").code == 2


def test_a_model_stands_in_for_people_only_when_asked_and_is_never_called_one(calibrate):
    labels = rows("large", [FULL, FAIL] * 30, "model") + rows("small", [FULL, FAIL] * 30, "model")
    ran = calibrate(labels, "--against", "large")
    (judge,) = ran.json["judges"]
    assert (ran.json["humans"]["raters"], judge["rater"], judge["kappa"], judge["trusted"]) == (
        0,
        "small",
        1,
        "unknown",
    )


def test_biases_of_length_and_system_are_found_and_random_errors_are_not_one(calibrate):
    rng, answers, labels = random.Random(0), [], []
    for trial in range(600):
        good, system = rng.random() < 0.5, "ab"[trial % 2]
        length = rng.randrange(10, 100) + 100 * good
        names = {"question_id": "Q1", "system": system, "trial": trial}
        answers.append(names | {"answer": "x" * length})
        said = {
            "one": good,
            "wordy": good or length > 70,
            "partial": good or system == "a",
            "noisy": good != (rng.random() < 0.3),
        }
        labels += [
            names
            | {"rater": rater, "kind": "human" if rater == "one" else "model"}
            | (FULL if passed else FAIL)
            for rater, passed in said.items()
        ]
    found = by_name(calibrate(labels, "--answers", write_answers(answers)))
    biased = {
        name: [kind for kind in ("length", "system") if judge["biases"][kind]["found"]]
        for name, judge in found.items()
    }
    assert biased == {"wordy": ["length"], "partial": ["system"], "noisy": []}
    assert (
        "favours longer" in found["wordy"]["sentence"] and "favours a over b" in found["partial"]["sentence"]
    )
    assert "--answers" in by_name(calibrate(labels))["wordy"]["biases"]["reasons"]["length"]


def test_an_answer_to_read_is_listed_once_with_all_its_differences(calibrate):
    labels = rows("one", [FAIL, FULL]) + rows("judge", [FULL, FULL], "model")
    text = calibrate(labels, "--answers", write_answers(["lucky", "sound"]), format="table").out
    assert text.count("lucky") == 1 and all(f"on {name}" in " ".join(text.split()) for name in FULL)


def test_one_run_is_measured_on_its_own_answers_and_other_labels_are_not_called_stale(cli, server, calibrate):
    answers = write_answers([{"question_id": "Q1", "system": name, "answer": name} for name in "xyz"])
    cli("grade", write_rubric(), answers, *server.options)
    merge(write_rows([row for name in "xyz" for row in rows("one", [FULL], system=name)]))
    server.script = lambda call: call.prefers("A=B")
    cli("compare", "rubric.yaml", answers, "--systems", "x,y", "--run", "pairs", *server.options)
    found = calibrate(None, "--run", "pairs").json
    assert (found["kind"], found["left_out"]["stale"]) == ("pairwise", 0)


def test_one_disagreement_is_no_length_bias(calibrate):
    # The only two wrong answers are the shortest and the longest, and the judge passes the longer.
    people = [FAIL, *[FULL] * 18, FAIL]
    labels = rows("one", people) + rows("judge", [FAIL, *[FULL] * 19], "model")
    answers = write_answers(["x" * length for length in range(1, 21)])
    (judge,) = calibrate(labels, "--answers", answers).json["judges"]
    assert "longer" not in judge["sentence"] and judge["biases"]["length"]["p"] > 0.5


def test_position_bias_from_one_order_is_not_mistaken_for_where_the_better_answer_sits(calibrate):
    rng, labels = random.Random(0), []
    for number in range(400):
        names = {"question_id": f"q{number}", "system_a": "x", "system_b": "y"}
        truth = "A" if number % 5 else "B"
        noisy = truth if rng.random() < 0.7 else "AB".replace(truth, "")
        labels += [names | {"rater": "one", "verdict": truth}]
        labels += [
            names | {"rater": name, "kind": "model", "verdict": said}
            for name, said in (("first", "A"), ("noisy", noisy))
        ]
    found = by_name(calibrate(labels, rubric=GENERAL))
    assert {name: judge["biases"]["position"]["found"] for name, judge in found.items()} == {
        "first": True,
        "noisy": False,
    }


def test_a_pairwise_run_against_a_filled_sheet(cli, server, calibrate):
    answers = [
        {"question_id": f"q{number}", "question": "Why?", "system": system, "answer": f"{system} {number}"}
        for number in range(30)
        for system in "yx"
    ]
    server.script = lambda call: call.prefers("A>B")
    cli("compare", write_rubric(GENERAL), write_answers(answers), "--systems", "y,x", *server.options)
    cli("sample", "-o", "sheet.csv")
    fill(lambda _, row: {"verdict": "A>B" if row["answer_a"].startswith("x") else "B>A"})
    ran = calibrate(None, "--labels", "filled.csv", rubric=GENERAL)
    (judge,) = ran.json["judges"]
    position = judge["biases"]["position"]
    assert (ran.json["kind"], judge["n"], judge["accuracy"]) == ("pairwise", 30, 0)
    assert (position["found"], position["first_rate"], position["flips"]) == (True, 1, 30)
    assert (
        "the judge says a tie, the labels x"
        in calibrate(None, "--labels", "filled.csv", rubric=GENERAL, format="md").out
    )


def test_a_panel_its_members_and_the_stronger_judge_are_each_measured(grade, server, calibrate):
    passes = {
        "scripted": lambda n: n % 2 == 0,
        "lax": lambda n: n % 2 == 0 or n < 4,
        "strong": lambda n: False,
    }
    server.script = lambda call: call.marks(
        FULL if passes[call.body["model"]](number_of(call.answer)) else FAIL
    )
    grade(numbered(10), "--judge", "lax", "--escalate-to", "strong")
    found = by_name(calibrate(rows("one", [FULL, FAIL] * 5)))
    assert {
        name: (judge["answers"], judge["accuracy"], judge["unscored"]) for name, judge in found.items()
    } == {
        "scripted + lax, then strong": (10, 1, 0),
        "scripted + lax": (8, 1, 2),
        "scripted": (10, 1, 0),
        "lax": (10, 0.8, 0),
        "strong (escalated only)": (2, 1, 0),
    }
    assert calibrate(rows("one", [FULL, FAIL] * 5), "--fail-under", 0.9).code == 0


def test_rulings_neither_count_as_labels_nor_hide_the_judges_errors(grade, calibrate):
    grade(numbered(2))
    with Store("judgekit.db") as store:
        for result in list(results(store, find_run(store))):
            names = {name: getattr(result, name) for name in ("seen", "question_id", "system", "trial")}
            add_ruling(
                store,
                Ruling(**names, rubric="kilns", rater="two", outcome=Unscored(cause="panel", detail="")),
            )
    assert calibrate().json["humans"]["raters"] == 0
    assert by_name(calibrate(rows("one", [FULL, FAIL])))["scripted"]["accuracy"] == 0.5


def test_a_label_given_after_seeing_the_verdict_is_not_counted(grade, cli, calibrate):
    grade(numbered(2))
    with Store("judgekit.db") as store:
        add_exposures(store, [Exposure(next(results(store, find_run(store))).seen, "one")])
    merge(write_rows(rows("one", [FULL, FAIL])))
    for ran in (calibrate(), calibrate(rows("one", [FULL, FAIL]))):
        assert (ran.json["left_out"]["not_blind"], ran.json["humans"]["answers"]) == (1, 1)
    with Store("judgekit.db") as store:
        assert calibrate_run(store, find_run(store)).judges[0].agreement.accuracy == 0


def test_only_a_change_to_the_answer_question_or_components_makes_a_label_stale(grade, calibrate):
    grade(["first", "second"])
    merge(write_rows(rows("one", [FULL, FAIL])))

    def counted(*options, **rubric):
        found = calibrate(None, *options, **rubric).json
        return found["humans"]["answers"], found["left_out"]["stale"]

    assert counted(rubric=RUBRIC + "    accept: [Damp is water.]\n") == (2, 0)
    assert (
        counted(rubric=RUBRIC.replace("steam", "air"))
        == counted(rubric=RUBRIC.replace("pot", "jug"))
        == (0, 2)
    )
    grade(["first", "rewritten"])
    assert counted() == (1, 1)
    assert counted("--run", "kilns-1") == (2, 0)


def test_an_export_calibrates_alike_with_no_store(grade, cli, calibrate):
    grade(numbered(4))
    merge(write_rows(rows("one", [FULL, FAIL, BARE, FULL]) + rows("m", [FULL, FAIL, FULL, FULL], "model")))
    cli("export", "--labels", "-o", "out.csv")
    expected = by_name(calibrate())["m"]["kappa"]
    by_names = write_rows(rows("n", [FULL, FAIL, FULL, FULL], "model"), "names.csv")
    for options in ([], ["--answers", "answers.jsonl"]):
        found = by_name(
            calibrate(None, "--db", "none.db", "--labels", by_names, "--labels", "out.csv", *options)
        )
        assert found["m"]["kappa"] == found["n"]["kappa"] == expected < 1
    assert not Path("none.db").exists()


def test_an_unknown_answer_is_an_error_with_its_line(calibrate):
    ran = calibrate(rows("one", [FULL, FAIL]), "--answers", write_answers(["only one"]))
    assert ran.code == 2 and ran.err.startswith("labels.csv:3: error: there is no answer")


def test_pages_hold_no_answer_unless_asked_and_keep_it_as_text(calibrate):
    labels = rows("one", [FULL, FAIL]) + rows("<b>m", [FAIL, FAIL], "model")
    options = ["--answers", write_answers(["<script>secret", "dry"])]
    for format in ("html", "md", "json"):
        assert "secret" not in calibrate(labels, *options, format=format).out
        assert "secret" in calibrate(labels, *options, "--with-answers", format=format).out
    page = calibrate(labels, *options, "--with-answers", format="html").out
    assert "<svg" in page and "<script>secret" not in page and "<b>m" not in page


def test_the_example_label_set(cli):
    root = Path(__file__).parents[1]
    example, labels = root / "rubrics/dairy", root / "calibration"
    answers = ["--answers", example / "answers.jsonl", "--answers", labels / "dairy_near_misses.jsonl"]
    files = [part for path in sorted(labels.glob("*.csv")) for part in ("--labels", path)]
    found = cli("calibrate", example / "rubric.yaml", *answers, *files, "--format", "json").json
    assert (found["humans"]["raters"], [judge["rater"] for judge in found["judges"]]) == (
        0,
        ["model-labelled"],
    )


def test_khan_figures(cli, public_data):
    khan = public_data / "khan_saq"
    files = ["--labels", khan / "labels_human.csv", "--labels", khan / "labels_models.csv"]
    ran = cli("calibrate", khan / "rubric.yaml", *files, "--format", "json")
    humans, judges = ran.json["humans"], by_name(ran)
    assert (humans["fleiss_kappa"], humans["krippendorff_alpha"]) == pytest.approx(
        (0.88146, 0.88151), abs=5e-6
    )
    published = {
        "GPT-4o": (800, 0.9538, 0.9074),
        "GPT-4o mini": (800, 0.9025, 0.8043),
        "Llama 3.1 8b": (800, 0.8200, 0.6408),
        "Claude 3.5 Haiku": (797, 0.9297, 0.8595),
    }
    for name, figures in published.items():
        assert [judges[name][key] for key in ("n", "accuracy", "kappa")] == pytest.approx(figures, abs=5.1e-5)
    assert (humans["raters"], len(judges)) == (3, 15)


def test_realsumm_figures(cli, public_data):
    data = public_data / "realsumm"
    humans = cli(
        "calibrate", data / "rubric.yaml", "--labels", data / "labels_human.csv", "--format", "json"
    ).json["humans"]
    assert (humans["cells"], humans["krippendorff_alpha"]) == (26_400, pytest.approx(0.7195, abs=5e-5))


@pytest.mark.parametrize(
    ("subset", "published"),
    [
        ("Natural", (95.5, 95.0, 40, 55, 5)),
        ("Neighbor", (78.7, 93.3, 67, 58, 9)),
        ("GPTInst", (86.4, 94.6, 46, 41, 5)),
        ("GPTOut", (77.7, 93.6, 26, 18, 3)),
        ("Manual", (80.4, 82.6, 17, 21, 8)),
    ],
)
def test_llmbar_figures(calibrate, public_data, subset, published):
    labels = []
    with (public_data / "llmbar/pairs.jsonl").open(encoding="utf-8") as file:
        pairs = [pair for pair in map(json.loads, file) if pair["subset"] == subset]
    for pair in pairs:
        said = pair["recorded"]["GPT-4"]
        for rater, kind, a, winner in [
            ("gold", "human", 1, pair["gold"]),
            ("GPT-4", "model", 1, said["as_given"]),
            ("GPT-4", "model", 2, said["swapped"]),
        ]:
            names = {"question_id": pair["id"], "system_a": a, "system_b": 3 - a}
            labels.append(names | {"rater": rater, "kind": kind, "verdict": "A>B" if winner == a else "B>A"})
    (judge,) = calibrate(labels, rubric=GENERAL).json["judges"]
    position = judge["biases"]["position"]
    rates = [round(100 * position[name], 1) for name in ("accuracy_by_order", "orders_agree")]
    assert (*rates, judge["wins"]["1"], judge["wins"]["2"], position["flips"]) == published
