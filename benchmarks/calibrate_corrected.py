"""Corrected scores through the real sampler, store and labels, on Khan's recorded verdicts.

JUDGEKIT_DATA=DIR python benchmarks/calibrate_corrected.py

Each draw is a sample with its own seed, labelled with the majority of Khan's three people. In the last case,
the rater passes over the answers on which those three differed.
"""

import os
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from judgekit.answers.read import load_answers
from judgekit.calibrate.corrected import corrected_scores
from judgekit.calibrate.evidence import gather
from judgekit.calibrate.marks import people_score
from judgekit.calibrate.sampling import draw_sample
from judgekit.judge.pointwise import pointwise_items
from judgekit.outcome import Award, Scored
from judgekit.rubric.load import load_rubric
from judgekit.store.database import Store
from judgekit.store.judgements import Judgement
from judgekit.store.labels import add_labels
from judgekit.store.results import results
from judgekit.store.runs import RunPlan, open_run
from judgekit.store.samples import sample_items

DRAWS, SIZE = 1000, 50
JUDGES = ["GPT-4o", "GPT-4o mini", "Llama 3.1 8b"]
CASES = {"all labelled": False, "disputed ones skipped": True}


class _UndoError(Exception):
    """Rolls a draw back, so that the next one starts from an empty store."""


def judged_by(judge, rows):
    def verdict(row):
        award = Award(id="C1", awarded=judge.labels[row.seen].awards["C1"], maximum=10, reason="")
        return Judgement(0, 0, judge.name, True, True, Scored.of([award], "C1"))

    return [replace(row, judgement=verdict(row)) for row in rows]


def main(khan):
    rubric, store = load_rubric(khan / "rubric.yaml"), Store(None)
    answers = load_answers(rubric, khan / "answers.jsonl")
    evidence = gather(store, rubric, answers=answers, label_paths=sorted(khan.glob("labels_*.csv")))
    run = open_run(store, RunPlan("pointwise", rubric, [], list(pointwise_items(rubric, answers))))
    rows = list(results(store, run))
    graded = {judge.name: judged_by(judge, rows) for judge in evidence.only(JUDGES).judges}
    people = {
        row.seen: people_score(rubric.question(row.question_id), evidence.truth[row.seen]) for row in rows
    }
    truth, found = fmean(people.values()), defaultdict(list)
    for seed in range(DRAWS):
        for case, skipping in CASES.items():
            try:
                with store.writing():
                    for item in sample_items(store, draw_sample(store, run, SIZE, seed)):
                        labels = evidence.truth[item.seen]
                        if not skipping or len({label.awards["C1"] for label in labels}) == 1:
                            add_labels(store, (replace(each, uid=each.rater + each.seen) for each in labels))
                    for name, own in graded.items():
                        found[name, case].append(corrected_scores(store, run, own)["students"])
                    raise _UndoError
            except _UndoError:
                pass
    print(f"| Judge | {SIZE} answers drawn | Covers | Mean width | Mean worth |\n|---|---|---|---|---|")
    for (name, case), scores in sorted(found.items()):
        covers = fmean(score.ci[0] <= truth <= score.ci[1] for score in scores)
        width, worth = fmean(each.ci[1] - each.ci[0] for each in scores), fmean(each.worth for each in scores)
        print(f"| {name} | {case} | {covers:.1%} | {width:.2f} | {worth:.0f} |")


if __name__ == "__main__":
    if not os.environ.get("JUDGEKIT_DATA"):
        print("Skipped: JUDGEKIT_DATA does not name the folder of public data.")
    else:
        main(Path(os.environ["JUDGEKIT_DATA"]) / "khan_saq")
