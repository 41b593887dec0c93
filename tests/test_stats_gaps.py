from itertools import combinations
from math import comb

import numpy as np
import pytest
from scipy import stats

from judgekit.stats.gaps import Gap, baseline_gaps, paired_gaps, standings
from judgekit.stats.reliability import pass_at_k, pass_hat_k
from judgekit.stats.resolution import resolution


def test_gaps_are_scipys_paired_t_with_padding_and_bonferroni():
    scores = np.random.default_rng(0).integers(0, 11, (4, 30))
    gaps = paired_gaps(scores)
    assert [(gap.first, gap.second) for gap in gaps] == list(combinations(range(4), 2))
    for gap in gaps:
        test = stats.ttest_rel([*scores[gap.first], 0, 10], [*scores[gap.second], 10, 0])
        assert gap.ci == pytest.approx(test.confidence_interval(1 - 0.05 / 6))


def test_only_shared_questions_count():
    (gap,) = paired_gaps([[10, 8, 0, None], [None, 5, 1, None], [None, None, None, 3]])
    assert (gap.first, gap.second, gap.questions, gap.gap, gap.different) == (0, 1, 2, 1, False)


def test_nothing_to_compare():
    assert paired_gaps([]) == paired_gaps([[1, 2]]) == standings(0, []) == []
    assert resolution([]) is resolution([[5], [7]]) is resolution([[None, None]]) is None


def test_pairing_sees_a_steady_gap_that_the_means_hide():
    weaker = np.random.default_rng(1).choice([0, 9], 60)
    assert paired_gaps([weaker + 1, weaker])[0].different


def test_a_baseline_finds_the_system_that_dropped():
    steady, dropped = baseline_gaps([[8] * 30, [None] * 30, [3] * 30], [[8] * 30] * 3)
    assert (steady.first, steady.different) == (0, False)
    assert (dropped.first, dropped.gap) == (2, -5)
    assert dropped.ci[1] < 0


def test_clear_gaps_make_tiers():
    places = standings(4, paired_gaps([[5] * 40, [10] * 40, [0] * 40, [5] * 40]))
    assert [(place.tier, place.ranks) for place in places] == [
        (2, (2, 3)),
        (1, (1, 1)),
        (3, (4, 4)),
        (2, (2, 3)),
    ]
    assert (places[0].beats, places[0].beaten_by) == ((2,), (1,))


def test_systems_within_the_noise_are_never_ranked():
    rng = np.random.default_rng(2)
    for _ in range(300):
        # Any pattern of verdicts can arise when systems answered different questions.
        cis = [[(1, 2), (-1, 1), (-2, -1)][kind] for kind in rng.choice(3, 15, p=[0.75, 0.2, 0.05])]
        gaps = [
            Gap(*pair, 9, np.mean(ci), ci) for pair, ci in zip(combinations(range(6), 2), cis, strict=True)
        ]
        places = standings(6, gaps)
        for gap in gaps:
            first, second = places[gap.first], places[gap.second]
            if not gap.different:
                assert first.tier == second.tier
                assert max(first.ranks[0], second.ranks[0]) <= min(first.ranks[1], second.ranks[1])


@pytest.mark.parametrize("questions", [20, 200])
def test_a_gap_of_the_resolution_is_seen_four_times_in_five(questions):
    rng = np.random.default_rng(3)
    gap = resolution(np.tile([[0, 0, 10, 10], [0, 10, 0, 10]], questions // 4)).gap
    runs = 10 * (rng.random((500, 2, questions)) < [[0.5 + gap / 20], [0.5 - gap / 20]])
    assert 0.72 < np.mean([paired_gaps(run)[0].different for run in runs]) < 0.92


def test_resolution_and_questions_needed_are_inverses():
    scores = np.random.default_rng(4).integers(0, 11, (5, 80))
    seen = resolution(scores)
    assert seen.questions_for(seen.gap) == 80
    assert 3.3 < seen.questions_for(seen.gap / 2) / 80 < 4.1
    assert resolution(scores[:2]).gap < seen.gap
    with pytest.raises(ValueError, match="above 0"):
        seen.questions_for(0)


def test_few_questions_see_nothing_and_full_marks_do_not_see_everything():
    assert resolution([[0, 10, 10]]).gap is None
    assert resolution([[10] * 10]).gap > 5


def test_pass_k_is_the_binomial_formula():
    trials, successes = [5, 4, 7, 4], [2, 4, 1, 0]
    questions = list(zip(trials, successes, strict=True))
    any_of = {k: np.mean([1 - comb(n - c, k) / comb(n, k) for n, c in questions]) for k in range(1, 5)}
    all_of = {k: np.mean([comb(c, k) / comb(n, k) for n, c in questions]) for k in range(1, 5)}
    assert pass_at_k(trials, successes) == pytest.approx(any_of)
    assert pass_hat_k(trials, successes) == pytest.approx(all_of)


def test_a_question_without_trials_is_no_failure():
    assert pass_at_k([2, 0], [2, 0]) == pass_hat_k([2, 0], [2, 0]) == {1: 1, 2: 1}
    assert pass_at_k([], []) == pass_hat_k([0], [0]) == {}


def test_pass_at_1_and_pass_hat_1_are_the_same_number():
    assert pass_at_k([10, 3], [1, 1])[1] == pass_hat_k([10, 3], [1, 1])[1]
