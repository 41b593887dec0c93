import math

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import accuracy_score, cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa

from judgekit.stats.agreement import NO_CELLS, ONE_CLASS, agreement, answers_to_settle
from judgekit.stats.errors import Rate, gate_errors, total_errors
from judgekit.stats.raters import NO_OVERLAP, Ceiling, ceiling, held_out, majority


def noisy_ratings(seed, cells=60, raters=4, classes=3, slips=0.3):
    rng = np.random.default_rng(seed)
    truth, guesses = rng.integers(0, classes, (cells, 1)), rng.integers(0, classes, (cells, raters))
    return np.where(rng.random((cells, raters)) < slips, guesses, truth).astype(float)


@pytest.mark.parametrize("seed", range(8))
def test_random_tables_match_the_libraries(seed):
    ratings = noisy_ratings(seed, raters=2 + seed % 3, classes=2 + seed)
    judge, truth = ratings.T[:2]
    result = agreement(judge, truth)
    assert result.accuracy == pytest.approx(accuracy_score(truth, judge))
    assert result.kappa == pytest.approx(cohen_kappa_score(truth, judge))
    weighted = cohen_kappa_score(truth, judge, labels=range(11), weights="quadratic")
    assert total_errors(judge, truth).weighted_kappa == pytest.approx(weighted)
    assert ceiling(ratings).fleiss_kappa == pytest.approx(fleiss_kappa(aggregate_raters(ratings)[0]))
    ratings[np.random.default_rng(seed).random(ratings.shape) < 0.3] = np.nan
    alpha = krippendorff.alpha(ratings.T, level_of_measurement="nominal")
    assert ceiling(ratings).krippendorff_alpha == pytest.approx(alpha)


def test_on_many_cells_the_kappa_interval_is_statsmodels():
    judge, truth = noisy_ratings(0, cells=20_000, raters=2).T
    expected = cohens_kappa(np.histogram2d(judge, truth, bins=3)[0])
    assert agreement(judge, truth).kappa_ci == pytest.approx(
        (expected.kappa_low, expected.kappa_upp), abs=2e-4
    )


def test_copies_of_a_cell_within_an_answer_add_no_certainty():
    judge, truth = noisy_ratings(1, raters=2).T
    once = agreement(judge, truth)
    copied = agreement(judge.repeat(5), truth.repeat(5), [("Q", cell // 5) for cell in range(300)])
    assert (copied.n, copied.answers) == (300, 60)
    assert copied.kappa_ci == pytest.approx(once.kappa_ci)
    assert copied.accuracy_ci == pytest.approx(once.accuracy_ci)


def test_perfect_agreement_on_few_answers_proves_little():
    few, many = (agreement([0, 1] * pairs, [0, 1] * pairs) for pairs in (3, 100))
    assert few.kappa == few.kappa_ci[1] == 1
    assert few.kappa_ci[0] < 0.3 < 0.9 < many.kappa_ci[0] < 1


def test_tiny_tables_give_ordered_finite_intervals_or_a_reason():
    rng = np.random.default_rng(2)
    for _ in range(500):
        judge, truth, answers = rng.integers(0, rng.integers(2, 4), (3, rng.integers(1, 7)))
        result = agreement(judge, truth, answers)
        assert 0 <= result.accuracy_ci[0] <= result.accuracy <= result.accuracy_ci[1] <= 1
        assert result.reason or -1 <= result.kappa_ci[0] <= result.kappa <= result.kappa_ci[1] <= 1


def test_what_cannot_be_known_has_its_reason():
    assert agreement([], []).reason == agreement([1, None], [None, 0], "ab").reason == NO_CELLS
    one_class = agreement([1, 1], [1, 1])
    assert (one_class.accuracy, one_class.kappa, one_class.reason) == (1, None, ONE_CLASS)
    assert agreement([1, 1], [1, 0]).kappa == 0
    assert ceiling([]) == ceiling([[1], [0]]) == Ceiling(0, None, None, NO_OVERLAP)
    assert ceiling([[1, 1], [0, None]]) == Ceiling(1, None, None, ONE_CLASS)
    assert held_out([1, 0], [[1], [0]]) is held_out([], []) is held_out([None], [[1, 1]]) is None
    assert total_errors([None], [3]) is None
    assert total_errors([10 / 3] * 7, [10 / 3] * 7).weighted_kappa is None


def test_the_answers_asked_for_do_settle_it():
    judge, truth = [1] * 9 + [0] * 9 + [1, 0], [1] * 9 + [0] * 9 + [0, 1]
    copies = math.ceil(answers_to_settle(judge, truth, None, 0.7) / 20)
    assert agreement(judge * copies, truth * copies).kappa_ci[0] <= 0.7
    assert agreement(judge * (copies + 1), truth * (copies + 1)).kappa_ci[0] > 0.7
    assert answers_to_settle(judge, truth, None, 0.1) == 0
    assert answers_to_settle(judge, truth, None, 0.8) is None
    assert answers_to_settle([], [], [], 0.6) is answers_to_settle([1], [1], None, 0.6) is None


def test_a_majority_is_more_than_half():
    ratings = [[1, 1, 0, None], [1, 0, 1, 0], [0, 0.5, 1, 1], [None, 0, None, None], [None] * 4]
    assert majority(ratings) == [1, None, None, 0, None]
    assert majority([]) == []
    assert majority([[]]) == majority([[None]]) == [None]


def test_a_held_out_person_never_votes_on_their_own_label():
    result = held_out([1, 1], [[1, 1, 0], [0, 0, 0]])
    assert (result.judge.n, result.judge.accuracy, result.person.accuracy, result.gap) == (
        4,
        0.25,
        0.75,
        -0.5,
    )


def test_a_judge_like_the_people_is_level_with_them_and_a_worse_one_is_not():
    ratings = noisy_ratings(3, cells=1000)
    lower, upper = held_out(ratings[:, 0], ratings[:, 1:]).gap_ci
    assert lower < 0 < upper
    assert held_out(np.where(np.arange(1000) % 4, ratings[:, 0], 0), ratings[:, 1:]).gap_ci[1] < 0


def test_gate_errors_and_lean():
    errors = gate_errors([True, True, False, False, None], [False, True, True, True, False])
    assert (errors.false_passes.count, errors.false_passes.of) == (1, 1)
    assert (errors.false_fails.count, errors.false_fails.of) == (2, 3)
    assert gate_errors([1], [1]).false_passes == Rate(0, 0, None, None)
    totals = total_errors([10, 4, None], [7, 5, 0])
    assert (totals.n, totals.mean_error, totals.lean) == (2, 2, 1)
