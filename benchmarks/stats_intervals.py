"""Coverage and width of the intervals of means, gaps and win rates; false differences; early stopping.

python benchmarks/stats_intervals.py [SEED]
"""

import itertools
import sys

import numpy as np
from scipy import stats

from judgekit.stats.gaps import paired_gaps
from judgekit.stats.intervals import mean_interval
from judgekit.stats.resolution import resolution
from judgekit.stats.sequential import WinRateSequence
from judgekit.stats.winrate import win_rate

SIZES = (10, 50, 500)
RATES = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)
RUNS = 4000


def gates(rng, rate, shape):
    return 10.0 * (rng.random(shape) < rate)


def means_of_gates(rng, rate, size):
    runs = gates(rng, rate, (RUNS, size))
    return runs, map(mean_interval, runs), 10 * rate


def means_with_partial_credit(rng, rate, size):
    runs = gates(rng, rate, (RUNS, size)) * rng.integers(3, 11, (RUNS, size)) / 10
    return runs, map(mean_interval, runs), 6.5 * rate


def gaps_between_unrelated_systems(rng, rate, size):
    runs = gates(rng, np.c_[[rate, 0.8 * rate]], (RUNS, 2, size))
    return runs[:, 0] - runs[:, 1], (paired_gaps(run)[0].ci for run in runs), 2 * rate


def gaps_after_losing_a_tenth_of_passes(rng, rate, size):
    before = gates(rng, rate, (RUNS, size))
    after = before * (rng.random(before.shape) > 0.1)
    return before - after, (paired_gaps(run)[0].ci for run in zip(before, after, strict=True)), rate


def win_rates(rng, rate, size):
    runs = gates(rng, rate, (RUNS, size)) / 10
    return runs, (win_rate(run).ci for run in runs), rate


def win_rates_with_half_tied(rng, rate, size):
    runs = np.where(rng.random((RUNS, size)) < 0.5, 0.5, gates(rng, rate, (RUNS, size)) / 10)
    return runs, (win_rate(run).ci for run in runs), 0.25 + rate / 2


def coverage(rng):
    print("| Interval | Questions | Lowest coverage | Mean coverage | Mean width | Plain t: lowest | width |")
    print("|---|---|---|---|---|---|---|")
    kinds = (
        means_of_gates,
        means_with_partial_credit,
        gaps_between_unrelated_systems,
        gaps_after_losing_a_tenth_of_passes,
        win_rates,
        win_rates_with_half_tied,
    )
    for kind, size in itertools.product(kinds, SIZES):
        rows = []
        for rate in RATES:
            runs, intervals, truth = kind(rng, rate, size)
            lower, upper = np.array(list(intervals)).T
            margin = stats.t.ppf(0.975, size - 1) * stats.sem(runs, axis=1)
            covered, plain = (lower <= truth) & (truth <= upper), abs(runs.mean(axis=1) - truth) <= margin
            rows.append(np.mean([covered, upper - lower, plain, 2 * margin], axis=1))
        covered, width, plain, plain_width = np.transpose(rows)
        print(
            f"| {kind.__name__.replace('_', ' ')} | {size} | {covered.min():.1%} | {covered.mean():.1%} "
            f"| {width.mean():.2f} | {plain.min():.1%} | {plain_width.mean():.2f} |"
        )


def two_systems_error(size, rate):
    """The exact chance that two unrelated systems with one pass rate are called different."""
    discord = 2 * rate * (1 - rate)
    chance = 0.0
    for split in range(1, size + 1):
        # The fewest of the `split` questions that the first system must take to be called better.
        for taken in range(split // 2 + 1, split + 1):
            first = np.repeat([10, 0, 0], [taken, split - taken, size - split])
            second = np.repeat([0, 10, 0], [taken, split - taken, size - split])
            if paired_gaps([first, second])[0].different:
                chance += stats.binom.pmf(split, size, discord) * 2 * stats.binom.sf(taken - 1, split, 0.5)
                break
    return chance


def fixed_pairwise_error(size, ties):
    """The exact chance that a comparison of equal systems names a winner."""
    chance = 0.0
    for decided in range(1, size + 1):
        for wins in range(decided // 2 + 1, decided + 1):
            if win_rate(np.repeat([1, 0, 0.5], [wins, decided - wins, size - decided])).decision == "a":
                chance += (
                    stats.binom.pmf(decided, size, 1 - ties) * 2 * stats.binom.sf(wins - 1, decided, 0.5)
                )
                break
    return chance


def stop(outcomes):
    """The sequence at the first decision or the last outcome, and how many outcomes it took."""
    sequence, used = WinRateSequence(), 0
    while used < len(outcomes) and sequence.decision is None:
        sequence.update(outcomes[used])
        used += 1
    return sequence, used


def false_differences(rng):
    def many_systems(size):
        runs = gates(rng, 0.5, (RUNS // 4, 25, size))
        return np.mean([any(gap.different for gap in paired_gaps(run)) for run in runs])

    stops = [stop(run) for run in rng.integers(0, 2, (RUNS, max(SIZES))).tolist()]
    rows = {
        "two systems, worst pass rate (exact)": lambda n: max(
            two_systems_error(n, rate) for rate in RATES[:6]
        ),
        "any of the 300 pairs of 25 systems": many_systems,
        "pairwise, worst share of ties (exact)": lambda n: max(
            fixed_pairwise_error(n, ties) for ties in (0, 0.1, 0.25, 0.5, 0.9)
        ),
        "pairwise, stopping early, no ties": lambda n: np.mean(
            [bool(s.decision) and at <= n for s, at in stops]
        ),
    }
    print("\n| Equal systems called different | 10 questions | 50 | 500 |\n|---|---|---|---|")
    for name, rate in rows.items():
        print(f"| {name} |", " | ".join(f"{rate(size):.1%}" for size in SIZES), "|")


def early_stopping(rng):
    print("\n| Wins, ties, losses | Calls used of 500 pairs | A named | Interval at the stop covers |")
    print("|---|---|---|---|")
    for shares in ([0.8, 0.1, 0.1], [0.5, 0.25, 0.25], [0.45, 0.25, 0.3]):
        stops = [stop(run) for run in rng.choice([1, 0.5, 0], (RUNS // 4, 500), p=shares).tolist()]
        truth = shares[0] + shares[1] / 2
        rows = [(at / 500, s.decision == "a", s.interval[0] <= truth <= s.interval[1]) for s, at in stops]
        print("|", ", ".join(f"{share:.0%}" for share in shares), end=" | ")
        print(" | ".join(f"{figure:.1%}" for figure in np.mean(rows, axis=0)), "|")


def power(rng):
    print("\n| Questions | Resolution at a 50% pass rate | A gap of that size is seen |\n|---|---|---|")
    for size in SIZES:
        gap = np.median([resolution(run).gap or 10 for run in gates(rng, 0.5, (101, 2, size))])
        runs = gates(rng, np.c_[[0.5 + gap / 20, 0.5 - gap / 20]], (RUNS, 2, size))
        print(f"| {size} | {gap:.2f} | {np.mean([paired_gaps(run)[0].different for run in runs]):.1%} |")


if __name__ == "__main__":
    for measure in (coverage, false_differences, early_stopping, power):
        measure(np.random.default_rng(int(sys.argv[1]) if sys.argv[1:] else 2027))
