"""The embedded judge's kappa on Khan's answers, before and after fitting to ten labels a question.

JUDGEKIT_DATA=DIR python benchmarks/calibrate_thresholds.py STORE [LABELS_A_QUESTION]

STORE holds a run of the embedded judge on Khan's rubric, and on questions that it was not tuned on. Each draw
fits as `calibrate --fit` does, on some random answers to each question, and is measured on all the others
against the majority of the three people. No model is loaded and no label is stored.
"""

import os
import random
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from judgekit.answers.read import load_answers
from judgekit.calibrate.evidence import gather
from judgekit.calibrate.fitting import fit_judge
from judgekit.judge.probability import DEFAULT_THRESHOLD
from judgekit.rubric.load import load_rubric
from judgekit.stats.agreement import agreement
from judgekit.stats.raters import majority
from judgekit.store.database import Store

DRAWS = 100


def main(khan, store, size):
    rubric = load_rubric(khan / "rubric.yaml")
    answers = load_answers(rubric, khan / "answers.jsonl")
    evidence = gather(store, rubric, answers=answers, label_paths=[khan / "labels_human.csv"])
    judge = next((judge for judge in evidence.judges if judge.probabilities), None)
    if judge is None:
        sys.exit("The store has no run of the embedded judge on Khan's answers.")
    question_of = {seen: evidence.subjects.by_seen[seen].question_id for seen in sorted(judge.probabilities)}
    by_question = defaultdict(list)
    for seen, question in question_of.items():
        by_question[question].append(seen)
    if min(map(len, by_question.values())) <= size:
        sys.exit(f"Each question needs more than {size} graded answers.")
    votes = [[label.awards["C1"] > 0 for label in evidence.truth[seen]] for seen in question_of]
    truth = dict(zip(question_of, majority(votes), strict=True))

    def measured(rest, thresholds):
        said = [judge.probabilities[seen]["C1"] >= thresholds[question_of[seen]]["C1"] for seen in rest]
        found = agreement(said, [truth[seen] for seen in rest])
        return found.accuracy, found.kappa

    rng, default = random.Random(0), {question: {"C1": DEFAULT_THRESHOLD} for question in by_question}
    figures = defaultdict(list)
    for _ in range(DRAWS):
        drawn = [seen for own in by_question.values() for seen in rng.sample(own, size)]
        rest = sorted(question_of.keys() - set(drawn))
        figures["default"].append(measured(rest, default))
        for name, labels in {
            "fitted to one person's labels": {seen: [rng.choice(evidence.truth[seen])] for seen in drawn},
            "fitted to all three people's": {seen: evidence.truth[seen] for seen in drawn},
        }.items():
            fit = fit_judge(replace(evidence, truth=labels, judges=[judge]))
            figures[name].append(measured(rest, fit.thresholds))

    print(
        f"{judge.seats[0]['model']}: {len(truth)} answers to {len(by_question)} questions, {size} labels each.\n"
    )
    print("| Thresholds | Accuracy | Kappa | Kappa in nine draws of ten |\n|---|---|---|---|")
    for name, draws in figures.items():
        accuracy, kappa = np.array(draws, dtype=float).T
        low, high = np.nanquantile(kappa, [0.05, 0.95])
        print(f"| {name} | {accuracy.mean():.3f} | {np.nanmean(kappa):.3f} | {low:.2f} to {high:.2f} |")


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    if not os.environ.get("JUDGEKIT_DATA"):
        print("Skipped: JUDGEKIT_DATA does not name the folder of public data.")
    else:
        with Store(sys.argv[1]) as opened:
            main(
                Path(os.environ["JUDGEKIT_DATA"]) / "khan_saq",
                opened,
                int(sys.argv[2]) if sys.argv[2:] else 10,
            )
