import numpy as np
import pytest
from scipy.special import expit, logit

from judgekit.stats.thresholds import cross_validated, fit_thresholds


def leaning(leans, each, seed=0):
    """Probabilities, labels and components for a judge whose true thresholds are `leans`, in log-odds."""
    rng = np.random.default_rng(seed)
    components = np.repeat(range(len(leans)), each)
    signal = rng.normal(0, 4, components.size)
    return (
        expit(signal + np.take(leans, components)),
        rng.random(signal.size) < expit(signal),
        components.tolist(),
    )


def test_without_labels_the_default_stands():
    assert fit_thresholds([], [], [], default=0.7).of("C1") == 0.7
    assert cross_validated([], [], [], []) == []
    assert cross_validated([0.6, 0.8], [True, False], ["C1", "C2"], ["a", "a"], default=0.7) == [False, True]


def test_a_shared_lean_reaches_components_without_labels():
    assert logit(fit_thresholds(*leaning([3] * 20, 10)).of("unseen")) == pytest.approx(3, abs=0.6)


def test_components_part_from_the_pool_as_their_labels_grow():
    leans = [-3, 0, 3, 6]
    fit = fit_thresholds(*leaning(leans, 300))
    assert logit(list(fit.components.values())) == pytest.approx(leans, abs=0.7)


def test_one_confident_miss_barely_moves_a_threshold():
    probabilities, labels, components = leaning([0] * 10, 10)
    before = fit_thresholds(probabilities, labels, components).of(0)
    after = fit_thresholds([*probabilities, 1.0], [*labels, False], [*components, 0]).of(0)
    assert after == pytest.approx(before, abs=0.05)


@pytest.mark.parametrize("labels", [[True, False], [True, True], [False, False], [False, True]])
@pytest.mark.parametrize("copies", [1, 2000])
def test_saturated_probabilities_give_a_usable_threshold(labels, copies):
    assert 0 < fit_thresholds([1.0, 0.0] * copies, labels * copies, ["C1"] * 2 * copies).of("C1") < 1


def test_no_label_of_an_answer_reaches_its_own_decisions():
    probabilities, labels, components = leaning([2] * 2, 30)
    probabilities[:20] = 0.8
    answers = [0] * 20 + list(range(1, 41))
    said_yes, said_no = (np.append([label] * 20, labels[20:]) for label in (True, False))
    assert fit_thresholds(probabilities, said_yes, components).of(0) < 0.8
    assert fit_thresholds(probabilities, said_no, components).of(0) > 0.8
    yes, no = (cross_validated(probabilities, said, components, answers) for said in (said_yes, said_no))
    assert yes[:20] == no[:20]


def test_fitting_beats_the_default_on_unseen_labels():
    probabilities, labels, components = leaning([4] * 20, 10)
    decisions = cross_validated(probabilities, labels, components, range(200))
    assert np.mean(decisions == labels) > np.mean((probabilities >= 0.5) == labels) + 0.1
