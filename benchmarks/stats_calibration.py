"""Coverage of the agreement intervals, false alarms of the bias tests, and the corrected mean on public data.

JUDGEKIT_DATA=... python benchmarks/stats_calibration.py [SEED]
"""

import csv
import itertools
import os
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from judgekit.stats.agreement import agreement
from judgekit.stats.bias import length_bias, position_bias, system_bias
from judgekit.stats.corrected import corrected_mean
from judgekit.stats.raters import held_out

DRAWS = 1000


def holds(interval, truth):
    return interval[0] <= truth <= interval[1]


def cells_of(rng, answers, cells, rate):
    """Cells that are true at `rate`. In half of the answers they all go together, as behind a gate."""
    together = rng.random((answers, 1)) < 0.5
    return (np.where(together, rng.random((answers, 1)), rng.random((answers, cells))) < rate).ravel()


def agreement_coverage(rng):
    print(
        "| Answers | Kappa: lowest coverage | mean | mean width | Accuracy: lowest | Held-out gap: lowest |"
    )
    print("|---|---|---|---|---|---|")
    for answers in (10, 50, 500):
        rows = []
        for cells, rate, slips in itertools.product((1, 4), (0.05, 0.5, 0.8), (0.02, 0.1, 0.3)):
            said = rate * (1 - slips) + (1 - rate) * slips
            kappa = 1 - slips / (rate * (1 - said) + said * (1 - rate))
            names, runs = np.repeat(range(answers), cells).tolist(), []
            for _ in range(DRAWS):
                truth = cells_of(rng, answers, cells, rate)
                judge, *people = (truth ^ cells_of(rng, answers, cells, slips) for _ in range(4))
                result, beside = agreement(judge, truth, names), held_out(judge, np.transpose(people), names)
                if result.kappa_ci:
                    covered = holds(result.kappa_ci, kappa), holds(result.accuracy_ci, 1 - slips)
                    runs.append([*covered, holds(beside.gap_ci, 0), np.ptp(result.kappa_ci)])
            rows.append(np.mean(runs, axis=0))
        kappas, accuracies, gaps, widths = np.transpose(rows)
        print(
            f"| {answers} | {kappas.min():.1%} | {kappas.mean():.1%} | {widths.mean():.2f} "
            f"| {accuracies.min():.1%} | {gaps.min():.1%} |"
        )


def false_alarms(rng):
    print(
        "\n| Answers | Length bias found in a fair judge | System bias | Position bias |\n|---|---|---|---|"
    )
    for answers in (30, 200):
        found = []
        for _ in range(DRAWS):
            questions, systems = (
                rng.integers(0, 10, answers),
                rng.choice(list("abc"), answers, p=[0.7, 0.2, 0.1]),
            )
            errors = rng.choice([-10, 0, 10], answers, p=[0.03, 0.9, 0.07])
            first = rng.choice([0, 1, 2], answers, p=[0.15, 0.7, 0.15])
            results = (
                length_bias(errors, rng.lognormal(questions / 3), questions),
                system_bias(errors, systems),
                position_bias(first, 2 - first),
            )
            found.append([bool(result and result.found) for result in results])
        print(f"| {answers} |", " | ".join(f"{rate:.1%}" for rate in np.mean(found, axis=0)), "|")


def coverage_over_questions(rng):
    print("\n| Questions | Corrected interval over questions: lowest coverage | mean |\n|---|---|---|")
    for questions in (10, 50, 500):
        covered = []
        for rate in (0.05, 0.5, 0.95):
            names, runs = np.repeat(range(questions), 4).tolist(), []
            for _ in range(DRAWS):
                truth = cells_of(rng, questions, 4, rate)
                judge = truth ^ cells_of(rng, questions, 4, 0.1)
                labels = np.where(rng.permutation(truth.size) < 30, truth, np.nan)
                runs.append(
                    holds(corrected_mean(judge, labels, questions=names, high=1).ci_over_questions, rate)
                )
            covered.append(np.mean(runs))
        print(f"| {questions} | {min(covered):.1%} | {np.mean(covered):.1%} |")


def totals(path):
    """{(question, system, trial): {rater: total from 0 to 10}}. Components here weigh the same."""
    found = defaultdict(dict)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if marks := [float(mark) > 0 for column, mark in row.items() if column.startswith("C") and mark]:
                found[row["question_id"], row["system"], row.get("trial")][row["rater"]] = 10 * np.mean(marks)
    return found


def cases(rng, data):
    """A name, and the populations to draw from in turn: a judge's totals, people's, and relative chances."""
    people, models = (totals(data / "khan_saq" / f"labels_{kind}.csv") for kind in ("human", "models"))
    truth = np.array([np.median(list(votes.values())) for votes in people.values()])
    for name in ("GPT-4o", "Llama 3.1 8b"):
        judge, other = (np.array([models[key][rater] for key in people]) for rater in (name, "GPT-4o mini"))
        yield f"Khan, {name}", [(judge, truth, None)]
    yield "the same, a tenth unscored", [(np.where(rng.random(judge.size) < 0.1, np.nan, judge), truth, None)]
    yield "the same, disputed answers thrice as likely", [(judge, truth, np.where(judge == other, 1, 3))]

    votes = totals(data / "realsumm" / "labels_human.csv")
    truth = np.array([np.mean(list(marks.values())) for marks in votes.values()])
    noisy = np.clip(truth + rng.normal(1, 1.5, truth.size), 0, 10)
    systems = np.array([system for _, system, _ in votes])
    yield "REALSumm, noisy judge, all 2,500", [(noisy, truth, None)]
    yield (
        "the same, a system's 100",
        [(noisy[systems == s], truth[systems == s], None) for s in np.unique(systems)],
    )
    first, rest = np.array([(m[0], np.mean(m[1:])) for m in (list(v.values()) for v in votes.values())]).T
    yield "REALSumm, one vote judging for the rest", [(first, rest, None)]


def corrected_coverage(rng, data):
    print("\n| Data and judge | Labels | Covers | Mean width | Worth: mean | median | Textbook covers |")
    print("|---|---|---|---|---|---|---|")
    for (name, populations), labels in itertools.product(list(cases(rng, data)), (50, 30)):
        rows = []
        for judge, truth, odds in itertools.islice(itertools.cycle(populations), DRAWS):
            chances = None if odds is None else labels * odds / odds.sum()
            drawn = rng.permutation(truth.size) < labels if odds is None else rng.random(truth.size) < chances
            result = corrected_mean(judge, np.where(drawn, truth, np.nan), chances)
            errors = (truth - judge)[drawn]
            textbook = abs(judge.mean() + errors.mean() - truth.mean()) <= 1.96 * errors.std() / labels**0.5
            rows.append([holds(result.ci, truth.mean()), np.ptp(result.ci), result.worth, textbook])
        covered, width, worth, textbook = np.transpose(rows)
        comparable = odds is None and not np.isnan(judge).any()
        print(
            f"| {name} | {labels} | {covered.mean():.1%} | {width.mean():.2f} | {worth.mean():.0f} "
            f"| {np.median(worth):.0f} | {f'{textbook.mean():.1%}' if comparable else ''} |"
        )


if __name__ == "__main__":
    seed = int(sys.argv[1]) if sys.argv[1:] else 2027
    agreement_coverage(np.random.default_rng(seed))
    false_alarms(np.random.default_rng(seed))
    coverage_over_questions(np.random.default_rng(seed))
    if folder := os.environ.get("JUDGEKIT_DATA"):
        corrected_coverage(np.random.default_rng(seed), Path(folder))
    else:
        print("\nSkipped the corrected mean: JUDGEKIT_DATA does not name the folder of public data.")
