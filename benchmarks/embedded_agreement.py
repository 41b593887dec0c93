"""The embedded judge against labels that it was not tuned on, through `judgekit grade`.

JUDGEKIT_DATA=DIR python benchmarks/embedded_agreement.py {khan,khan-spread,realsumm,fields} FOLDER

FOLDER keeps the stores, so an interrupted run resumes. The judge was tuned on Khan's odd-numbered
questions, on REALSumm's first six articles and on `fields`, which is only a check for near misses.
"""

import csv
import json
import os
import random
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from judgekit.rubric.load import load_rubric
from judgekit.stats.agreement import agreement

SPREAD_PER_QUESTION = 5
ARTICLES, SUMMARIES_PER_ARTICLE = slice(50, 58), 2


def public_data(name):
    if not os.environ.get("JUDGEKIT_DATA"):
        sys.exit("Skipped: JUDGEKIT_DATA does not name the folder of public data.")
    return Path(os.environ["JUDGEKIT_DATA"]) / name


def read_rows(path):
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def write_rows(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def judgekit(*arguments):
    command = [sys.executable, "-m", "judgekit", *map(str, arguments)]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 3):
        sys.exit(done.returncode)
    return done.stdout


def exported(store):
    return [json.loads(line) for line in judgekit("export", "--db", store).splitlines()]


def model_seconds(rows):
    return sum(attempt["seconds"] for row in rows for attempt in row["attempts"])


def name_of(row):
    return row["question_id"], row["system"], int(row.get("trial", 1))


def majority(data):
    """By answer and component. A cell with an even split has no majority, and is left out."""
    votes = defaultdict(list)
    with (data / "labels_human.csv").open(encoding="utf-8") as sheet:
        for row in csv.DictReader(sheet):
            for column, cell in row.items():
                if column.startswith("C") and cell:
                    votes[name_of(row), column].append(int(cell) > 0)
    return {cell: np.mean(cast) > 0.5 for cell, cast in votes.items() if np.mean(cast) != 0.5}


def public_case(case):
    data = public_data("realsumm" if case == "realsumm" else "khan_saq")
    by_question = defaultdict(list)
    for row in read_rows(data / "answers.jsonl"):
        by_question[row["question_id"]].append(row)
    ids = [question.id for question in load_rubric(data / "rubric.yaml").questions]
    draw = random.Random(0).sample
    if case == "khan":
        answers = [row for name in ids[1::2] for row in by_question[name]]
    elif case == "khan-spread":
        answers = [row for name in ids for row in draw(by_question[name], SPREAD_PER_QUESTION)]
    else:
        answers = [row for name in ids[ARTICLES] for row in draw(by_question[name], SUMMARIES_PER_ARTICLE)]
    return data / "rubric.yaml", answers, majority(data)


def fields_case():
    rubric = Path(__file__).with_name("embedded_fields.yaml")
    answers, truth = [], {}
    for question in load_rubric(rubric).questions:
        for trial, fixture in enumerate(question.fixtures, 1):
            row = {"question_id": question.id, "system": "model", "trial": trial, "answer": fixture.answer}
            answers.append(row)
            truth |= {(name_of(row), name): points > 0 for name, points in fixture.awards.items()}
    return rubric, answers, truth


def summarise(title, rows, truth):
    scored = [row for row in rows if row["status"] == "scored"]
    cells = [
        (mark["awarded"] > 0, truth[cell], mark["probability"], number, bool(row["flags"]))
        for number, row in enumerate(scored)
        for mark in row["components"]
        if (cell := (name_of(row), mark["id"])) in truth and mark.get("probability") is not None
    ]
    given, true, probability, answer, flagged = map(np.array, zip(*cells, strict=True))
    found = agreement(given.astype(int), true.astype(int), answer)
    low, high = found.kappa_ci
    print(
        f"{title}: {len(scored)} of {len(rows)} answers scored, {found.n} cells\n"
        f"  accuracy {found.accuracy:.3f}, kappa {found.kappa:.3f} ({low:.2f} to {high:.2f}), "
        f"AUC {roc_auc_score(true, probability):.3f}\n"
        f"  false passes {(given & ~true).sum()} of {(~true).sum()}, "
        f"false fails {(~given & true).sum()} of {true.sum()}\n"
        f"  {np.mean([bool(row['flags']) for row in scored]):.0%} of answers flagged, "
        f"holding {(flagged & (given != true)).sum()} of {(given != true).sum()} errors\n"
        f"  {model_seconds(rows):.0f} s in the model, {model_seconds(rows) / len(rows):.1f} s an answer"
    )


def main(case, folder):
    rubric, answers, truth = fields_case() if case == "fields" else public_case(case)
    folder.mkdir(parents=True, exist_ok=True)
    store = folder / f"{case.partition('-')[0]}.db"
    judgekit(
        "grade", rubric, write_rows(folder / f"{case}.jsonl", answers), "--judge", "local", "--db", store
    )
    rows = exported(store)
    summarise(case, rows, truth)
    if case.startswith("khan"):
        sections = {question.id: question.section for question in load_rubric(rubric).questions}
        for section in dict.fromkeys(sections.values()):
            summarise(section, [row for row in rows if sections[row["question_id"]] == section], truth)
    if case == "khan-spread":
        summarise("tuning questions", [row for row in rows if int(row["question_id"][1:]) % 2], truth)
    if case == "fields":
        summarise("gates", rows, {cell: label for cell, label in truth.items() if cell[1] == "C1"})


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("khan", "khan-spread", "realsumm", "fields"):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
