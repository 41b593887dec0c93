import numpy as np
import pytest
from scipy import stats

from judgekit.stats.corrected import corrected_mean


def test_no_label_corrects_nothing():
    assert corrected_mean([], []) is corrected_mean([10, 0], [None, None]) is None


def test_with_every_answer_labelled_only_the_questions_are_in_doubt():
    result = corrected_mean([0, 0, 0, None], [10, 10, 10, 0], [1] * 4, questions="aaab")
    assert (result.mean, *result.ci) == pytest.approx((5, 5, 5))
    assert (result.labels, result.worth, result.ci_over_questions) == (4, 4, (0, 10))
    assert corrected_mean([0, 0], [10, 0], weights=[3, 1]).mean == 7.5


def test_each_verdict_is_corrected_by_its_own_labels():
    judge = [10] * 60 + [0] * 30 + [None] * 10
    human = [10, 10, 10, 0] + [None] * 56 + [0, 0] + [None] * 28 + [10] + [None] * 9
    result = corrected_mean(judge, human)
    assert result.mean == pytest.approx(0.6 * 7.5 + 0.3 * 0 + 0.1 * 10)
    assert result == corrected_mean(judge, human)


def test_one_stratum_gives_jeffreys_interval():
    human = [1] * 18 + [0] * 2 + [None] * 50_000
    expected = stats.beta.interval(0.95, 18.5, 2.5)
    assert corrected_mean([1] * len(human), human, high=1).ci == pytest.approx(expected, abs=0.01)


def test_a_judge_not_yet_caught_out_is_worth_more_labels_but_is_not_certain():
    judge = [0, 10] * 400
    result = corrected_mean(judge, judge[:50] + [None] * 750)
    assert result.mean == pytest.approx(5)
    assert result.ci[0] < 4.8 < 5.2 < result.ci[1]
    assert 200 < result.worth < 800


def test_unscored_answers_without_a_label_could_be_anything():
    lower, upper = corrected_mean([10] * 50 + [None] * 50, [10] * 50 + [None] * 50).ci
    assert lower < 5.1 < 9.9 < upper


def test_unequal_chances_do_not_bias_it():
    rng = np.random.default_rng(0)
    doubtful = np.arange(1000) < 200
    truth = 10.0 * (rng.random(1000) < np.where(doubtful, 0.3, 0.9))
    chances = np.where(doubtful, 0.2, 0.04)
    samples = np.where(rng.random((200, 1000)) < chances, truth, np.nan)
    results = [corrected_mean(np.full(1000, 10), sample, chances) for sample in samples]
    assert np.mean([result.mean for result in results]) == pytest.approx(truth.mean(), abs=0.12)
    assert np.mean([result.ci[0] <= truth.mean() <= result.ci[1] for result in results]) >= 0.9


def test_tiny_samples_give_ordered_finite_intervals():
    rng = np.random.default_rng(1)
    for _ in range(300):
        judge, human = rng.choice([0, 3, 10, np.nan], (2, rng.integers(1, 8)))
        human[0] = rng.choice([0, 10])
        chances, questions = rng.choice([0.01, 0.5, 1], judge.size), rng.integers(0, 3, judge.size)
        result = corrected_mean(judge, human, chances, questions=questions)
        assert 0 <= result.ci[0] <= result.mean <= result.ci[1] <= 10
        assert result.ci_over_questions[0] <= result.mean <= result.ci_over_questions[1]
        assert 1 <= result.worth <= judge.size


def test_a_label_that_could_not_have_been_drawn_is_refused():
    with pytest.raises(ValueError, match="chance"):
        corrected_mean([10, 10], [10, None], [0, 0.5])
