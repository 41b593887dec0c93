import pytest
from labelling import FAIL, FULL, fill, merge, number_of, saved_by_libreoffice, write_rows
from samples import numbered

from judgekit.calibrate.corrected import corrected_scores
from judgekit.outcome import Award, Scored
from judgekit.store.database import Store
from judgekit.store.labels import Exposure, add_exposures
from judgekit.store.results import results
from judgekit.store.rulings import Ruling, add_ruling
from judgekit.store.runs import find_run

ANSWERS = numbered(100)


def truth(_, row):
    """People pass 40 of the 100."""
    return FULL if number_of(row["answer"]) % 10 < 4 else {"C1": "no"}


def corrected():
    with Store("judgekit.db") as store:
        run = find_run(store)
        return corrected_scores(store, run, list(results(store, run))).get("answers")


@pytest.fixture(autouse=True)
def _a_judge_that_passes_seventy(grade, server):
    server.script = lambda call: call.marks(FULL if number_of(call.answer) % 10 < 7 else FAIL)
    grade(ANSWERS)


@pytest.fixture
def label(cli):
    def run(size, marks=truth, *options):
        cli("sample", "--size", size, "-o", "sheet.csv", *options)
        merge(fill(marks), "one")
        return corrected()

    return run


def test_the_whole_loop_through_libreoffice(cli):
    cli("sample", "--size", 60, "-o", "sheet.csv")
    merged = cli("merge", saved_by_libreoffice(fill(truth), "xlsx"), "--rater", "one")
    assert merged.code == 0, merged.err
    (judge,) = cli("calibrate", "rubric.yaml", "--format", "json").json["judges"]
    assert (
        judge["answers"] == 60
        and judge["gate"]["false_passes"]["count"] > 0 == judge["gate"]["false_fails"]["count"]
    )
    system = cli("report", "--format", "json").system
    low, high = system["corrected"]["ci"]
    assert low < 4 < high < system["mean"] == 7 and system["corrected"]["labels"] == 60


def test_labelling_everything_gives_the_peoples_mean(label):
    score = label(100)
    assert (score.mean, *score.ci) == pytest.approx((4, 4, 4))


def test_a_sheet_filled_half_way_is_a_sample_of_half_the_size(label):
    half = label(60, lambda number, row: truth(number, row) if number < 30 else None)
    assert (half.labels, half.skipped) == (30, 0)
    assert label(30) == half


def test_skipped_answers_may_be_anything(label):
    # Passing over the judge's errors would otherwise show a perfect judge, and a mean near 7.
    score = label(
        60, lambda number, row: None if 4 <= number_of(row["answer"]) % 10 < 7 else truth(number, row)
    )
    assert score.skipped > 10 and score.ci[0] < 4 < score.mean and score.worth < score.labels


def test_two_people_working_from_either_end_skip_nothing(label):
    assert label(60, lambda number, row: None if 20 <= number < 45 else truth(number, row)).skipped == 0


def test_two_samples_are_pooled(label):
    label(20)
    score = label(20, truth, "--seed", 1)
    assert 30 < score.labels <= 40 and score.skipped == 0


def test_picked_answers_model_labels_and_unblind_labels_correct_nothing(cli, label):
    picked = [{"question_id": "Q1", "trial": trial, "rater": "two", **FAIL} for trial in range(1, 20)]
    merge(write_rows(picked))
    assert corrected() is None
    drawn = {item["trial"] for item in cli("sample", "--size", 30, "--format", "json").json["items"]}
    assert corrected().labels == len(drawn & set(range(1, 20)))
    before = corrected()
    assert label(30, lambda *_: FULL | {"kind": "model"}) == before
    with Store("judgekit.db") as store:
        add_exposures(store, [Exposure(row.seen, "one") for row in results(store, find_run(store))])
    assert label(30) == before


def test_rulings_change_nothing(label):
    before = label(30)
    with Store("judgekit.db") as store:
        zero = Scored.of([Award(id="C1", awarded=0, maximum=10, reason="")], "C1")
        for row in list(results(store, find_run(store))):
            names = {name: getattr(row, name) for name in ("seen", "question_id", "system", "trial")}
            add_ruling(store, Ruling(**names, rubric="kilns", rater="two", outcome=zero))
    assert corrected() == before


def test_labels_serve_another_judges_run_and_its_unscored_answers(label, grade, server):
    label(60)
    server.script = lambda call: call.marks(FAIL) if number_of(call.answer) % 10 >= 4 else "Looks fine."
    assert grade(ANSWERS, "--fresh").system["mean"] == 0
    assert (corrected().labels, corrected().mean) == (60, pytest.approx(4))


def test_rewritten_answers_are_beyond_what_old_labels_speak_for(label, grade):
    label(100)
    grade([f"{text} again" for text in ANSWERS[:10]] + ANSWERS[10:])
    score = corrected()
    assert (score.labels, score.unrepresented, score.ci) == (90, 10, pytest.approx((3.6, 4.6)))
    grade([f"{text} again" for text in ANSWERS[:90]] + ANSWERS[90:])
    assert corrected() is None
