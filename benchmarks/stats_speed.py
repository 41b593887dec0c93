"""Seconds that the statistics take at the sizes of large reports and calibrations.

python benchmarks/stats_speed.py
"""

import timeit

import numpy as np

from judgekit.stats.agreement import agreement, answers_to_settle
from judgekit.stats.bias import length_bias, system_bias
from judgekit.stats.corrected import corrected_mean
from judgekit.stats.gaps import paired_gaps, standings
from judgekit.stats.raters import ceiling, held_out, majority
from judgekit.stats.resolution import resolution
from judgekit.stats.sequential import WinRateSequence
from judgekit.stats.thresholds import cross_validated

rng = np.random.default_rng(0)


def report(systems, questions):
    scores = rng.integers(0, 11, (systems, questions))
    return standings(systems, paired_gaps(scores)), resolution(scores).gap


def calibrate(judges, answers, cells, systems):
    ratings, names = rng.integers(0, 2, (cells, 4)), (np.arange(cells) % answers).tolist()
    truth, _ = majority(ratings), ceiling(ratings)
    for judge in rng.integers(0, 2, (judges, cells)):
        (
            agreement(judge, truth, names),
            held_out(judge, ratings, names),
            answers_to_settle(judge, truth, names, 0.6),
        )
        errors = rng.normal(size=answers)
        length_bias(errors, rng.random(answers)), system_bias(errors, np.arange(answers) % systems)


def thresholds(components, cells):
    rows = np.arange(cells)
    return cross_validated(
        rng.random(cells), rows % 3 > 0, (rows % components).tolist(), (rows // 10).tolist()
    )


def sequence(questions):
    running = WinRateSequence()
    for question in range(questions):
        running.update(question % 2)
    return running.interval


def corrected(answers):
    judge = rng.integers(0, 11, answers)
    return corrected_mean(judge, np.where(np.arange(answers) < 50, judge, np.nan))


JOBS = {
    "gaps, standings and resolution: 25 systems, 100 questions": lambda: report(25, 100),
    "the same: 25 systems, 4,000 questions": lambda: report(25, 4000),
    "agreement, ceiling and biases: 1 judge, 26,400 cells": lambda: calibrate(1, 2500, 26_400, 25),
    "the same: 15 judges, 800 cells": lambda: calibrate(15, 800, 800, 1),
    "cross-validated thresholds: 20 components, 200 labels": lambda: thresholds(20, 200),
    "the same: 1,056 components, 26,400 labels": lambda: thresholds(1056, 26_400),
    "corrected mean: 100,000 answers": lambda: corrected(100_000),
    "confidence sequence: 10,000 updates": lambda: sequence(10_000),
}

if __name__ == "__main__":
    print("| Work | Seconds, best of 3 |\n|---|---|")
    for name, job in JOBS.items():
        print(f"| {name} | {min(timeit.repeat(job, number=1, repeat=3)):.3f} |")
