import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from judgekit.stats.intervals import mean_interval
from judgekit.stats.sequential import WinRateSequence
from judgekit.stats.winrate import sign_test, win_rate


def test_the_interval_is_students_on_the_padded_sample():
    values = np.random.default_rng(0).integers(0, 11, 40)
    expected = stats.ttest_1samp([*values, 0, 10], 0).confidence_interval()
    assert mean_interval(values) == pytest.approx(expected)


def test_no_values_give_no_interval_and_one_gives_the_whole_scale():
    assert mean_interval([]) is None
    assert win_rate([]) is None
    assert mean_interval([10]) == (0, 10)


@pytest.mark.parametrize("size", [1, 2, 10, 500])
@pytest.mark.parametrize("value", [0, 0.1, 9.9, 10])
def test_equal_scores_keep_a_width_around_their_mean(size, value):
    lower, upper = mean_interval([value] * size)
    assert 0 <= lower <= value <= upper <= 10
    assert lower < upper


@pytest.mark.parametrize("size", [10, 20, 50, 500])
def test_exact_coverage_on_gates(size):
    lower, upper = np.array([mean_interval(np.arange(size) < k, 0, 1) for k in range(size + 1)]).T
    for rate in np.linspace(0.05, 0.95, 91):
        assert stats.binom.pmf(range(size + 1), size, rate) @ ((lower <= rate) & (rate <= upper)) >= 0.93


@pytest.mark.parametrize(("wins", "losses"), [(9, 1), (3, 12), (5, 5), (6, 0), (60, 41)])
def test_the_sign_test_is_scipys(wins, losses):
    margins = np.repeat([0.5, -0.5, 0], [wins, losses, 7])
    assert sign_test(margins) == pytest.approx(stats.binomtest(wins, wins + losses).pvalue)


def test_a_fixed_run_never_errs_over_5_percent_and_its_interval_agrees():
    for size in range(1, 80):
        results = [win_rate(np.arange(size) < wins) for wins in range(size + 1)]
        decided = [result.decision != "indistinguishable" for result in results]
        assert decided == [not result.ci[0] <= 0.5 <= result.ci[1] for result in results]
        assert stats.binom.pmf(range(size + 1), size, 0.5) @ decided <= 0.05


@pytest.mark.parametrize(
    ("outcomes", "decision"), [([1] * 6, "a"), ([0] * 6, "b"), ([0.5] * 99, "indistinguishable")]
)
def test_fixed_decisions(outcomes, decision):
    assert win_rate(outcomes).decision == decision


def fed(outcomes):
    sequence = WinRateSequence()
    for outcome in outcomes:
        sequence.update(outcome)
    return sequence


def test_a_sequence_starts_knowing_nothing_and_ties_decide_nothing():
    assert (fed([]).decision, fed([]).interval) == (None, (0, 1))
    assert fed([0.5] * 500).decision is None


def test_a_decision_sticks_and_its_interval_with_it():
    a, b = fed([1] * 12 + [0] * 60), fed([0] * 12 + [1] * 60)
    assert (a.decision, b.decision) == ("a", "b")
    assert b.interval[0] <= b.interval[1] < 0.5 < a.interval[0] <= a.interval[1]


def test_the_sequence_interval_agrees_with_the_decision_at_every_look():
    sequence = WinRateSequence()
    for outcome in np.random.default_rng(1).choice([1, 0.5, 0.25, 0], 200, p=[0.55, 0.15, 0.1, 0.2]):
        sequence.update(outcome)
        lower, upper = sequence.interval
        assert (sequence.decision is None) == (lower <= 0.5 <= upper)
    assert sequence.decision == "a"
    assert lower < 0.65 < upper


def test_looking_after_every_question_rarely_splits_equal_systems():
    runs = np.random.default_rng(2).integers(0, 2, (200, 200)).tolist()
    assert sum(fed(run).decision is not None for run in runs) <= 10


@pytest.mark.parametrize("outcome", [-0.1, 2, float("nan")])
def test_an_outcome_off_the_scale_is_refused(outcome):
    with pytest.raises(ValueError, match="from 0 to 1"):
        fed([outcome])


def test_importing_the_statistics_leaves_scipy_alone():
    program = """
import importlib, pkgutil, sys, judgekit.stats as package
for module in pkgutil.iter_modules(package.__path__, "judgekit.stats."):
    importlib.import_module(module.name)
print("scipy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
