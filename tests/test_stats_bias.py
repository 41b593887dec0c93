import numpy as np
import pytest
from scipy import stats

from judgekit.stats.bias import length_bias, position_bias, system_bias


@pytest.mark.parametrize("seed", range(3))
def test_length_bias_is_scipys_spearman(seed):
    errors, lengths = np.random.default_rng(seed).integers(-3, 4, (2, 50))
    result = length_bias(errors, lengths)
    assert (result.correlation, result.p) == pytest.approx(tuple(stats.spearmanr(errors, lengths)))


def test_favouring_long_answers_is_found_but_a_hard_long_question_is_not():
    rng = np.random.default_rng(3)
    questions = np.repeat([0, 1], 50)
    lengths, noise = 500 * questions + rng.integers(0, 100, 100), rng.normal(0, 1, 100)
    assert length_bias(noise + 3 * questions, lengths).found
    assert not length_bias(noise + 3 * questions, lengths, questions).found
    result = length_bias(noise + lengths % 500 / 30, lengths, questions)
    assert result.found
    assert result.longer > result.shorter


def test_system_bias_is_close_to_scipys_anova_on_normal_errors():
    errors = np.random.default_rng(4).normal([[0], [0.2], [0.3]], 1, (3, 40))
    result = system_bias(errors.ravel(), np.repeat(list("abc"), 40))
    assert result.p == pytest.approx(stats.f_oneway(*errors).pvalue, abs=0.04)


def test_a_favoured_system_is_named_but_one_stray_error_is_no_bias():
    result = system_bias([0] * 40 + [2] * 40 + [None], ["a"] * 40 + ["b"] * 40 + ["c"])
    assert result.found
    assert [(lean.system, lean.n, lean.lean) for lean in result.systems] == [("b", 40, 2), ("a", 40, 0)]
    assert not system_bias([10] + [0] * 30, ["a"] * 2 + ["b"] * 29).found
    assert system_bias([0, 0], ["a", "b"]).p == 1


def test_position_bias():
    fair, biased = position_bias([1] * 30, [1] * 30), position_bias([1] * 20 + [2] * 20, [1] * 20 + [0] * 20)
    assert (fair.n, fair.first_rate, fair.found) == (60, 0.5, False)
    assert (biased.first_rate, biased.found) == (0.75, True)
    assert biased.ci[0] > 0.5


def test_nothing_to_test():
    assert length_bias([], []) is length_bias([1, 2], [3, 4]) is length_bias([0] * 9, range(9)) is None
    assert length_bias([None] * 3, [1, 2, 3], "abc") is length_bias(range(9), [5] * 9) is None
    assert system_bias([], []) is system_bias([1, 2], ["a", "a"]) is None
    assert position_bias([], []) is position_bias([0], [0]) is None
