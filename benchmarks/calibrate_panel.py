"""Two cheap judges with GPT-4o for their splits, through the real commands, on Khan's recorded verdicts.

JUDGEKIT_DATA=DIR python benchmarks/calibrate_panel.py

A loopback server replays each model's recorded verdict. The pair is chosen on the odd-numbered questions and
measured on the even ones, and then the other way round.
"""

import csv
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from statistics import fmean, mode

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from scripted import Server

STRONG = "GPT-4o"
CHEAP = [
    "Claude 3.5 Haiku",
    "GPT-4o mini",
    "Gemini 1.5 Flash",
    "Gemini 1.5 Flash 8b",
    "Llama 3.1 8b",
    "Llama 3.1 70b",
]
MOST_ESCALATED = 0.1


def recorded(path):
    """Awards by answer, and then by rater."""
    awards = defaultdict(dict)
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            awards[f"{row['question_id']}/{row['trial']}"][row["rater"]] = int(row["C1"])
    return awards


def parity(name):
    return int(re.search(r"\d+", name)[0]) % 2


def best_pair(names, models, people):
    """The most accurate of those that escalate few enough."""

    def merit(pair):
        agreed = {name: models[name].get(pair[0], -1) == models[name].get(pair[1], -2) for name in names}
        accuracy = fmean(
            models[name][pair[0] if agreed[name] else STRONG] == mode(people[name].values()) for name in names
        )
        return 1 - fmean(agreed.values()) < MOST_ESCALATED, accuracy, fmean(agreed.values())

    return max(combinations(CHEAP, 2), key=merit)


def judgekit(folder, *arguments):
    command = [sys.executable, "-m", "judgekit", *map(str, arguments), "--format", "json"]
    return json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)


def measure(khan, answers, pair, server, folder):
    """Answers, how many the panel got right, how many it escalated, and how many GPT-4o alone got right."""
    (folder / "half.jsonl").write_text("".join(json.dumps(answer) + "\n" for answer in answers))
    judges = ["--judge", pair[0], "--judge", pair[1], "--escalate-to", STRONG, "--api-base", server.url]
    server.calls.clear()
    judgekit(folder, "grade", khan / "rubric.yaml", "half.jsonl", *judges)
    labels = ["--labels", khan / "labels_human.csv", "--answers", khan / "answers.jsonl"]
    panel = judgekit(folder, "calibrate", khan / "rubric.yaml", *labels)["judges"][0]
    escalated = sum(call.body["model"] == STRONG for call in server.calls)
    judgekit(folder, "grade", khan / "rubric.yaml", "half.jsonl", "--judge", STRONG, "--api-base", server.url)
    (alone,) = judgekit(folder, "calibrate", khan / "rubric.yaml", *labels, "--judge", STRONG)["judges"]
    assert panel["n"] == alone["n"] == len(answers)
    return panel["n"], panel["accuracy"] * panel["n"], escalated, alone["accuracy"] * alone["n"]


def print_row(questions, pair, count, right, escalated, alone):
    print(
        f"| {questions} | {pair} | {count} | {right / count:.4f} | {escalated / count:.1%} | {alone / count:.4f} |"
    )


def main(khan):
    models, people = recorded(khan / "labels_models.csv"), recorded(khan / "labels_human.csv")
    with (khan / "answers.jsonl").open(encoding="utf-8") as file:
        # The context tells the server which answer it is, since students' texts repeat.
        answers = [
            row | {"context": f"[[{row['question_id']}/{row['trial']}]]"} for row in map(json.loads, file)
        ]

    def replay(call):
        name = re.search(r"\[\[(K\d+/\d+)\]\]", call.messages[1]["content"])[1]
        award = models[name].get(call.body["model"])
        return "No verdict was recorded." if award is None else call.marks({"C1": award})

    server, halves = Server(), []
    server.script = replay
    print("| Questions | Pair, chosen on the others | Answers | Accuracy | Escalated | GPT-4o alone |")
    print("|---|---|---|---|---|---|")
    for tested, title in enumerate(("even", "odd")):
        pair = best_pair([name for name in models if parity(name) != tested], models, people)
        half = [answer for answer in answers if parity(answer["question_id"]) == tested]
        with tempfile.TemporaryDirectory() as folder:
            halves.append(measure(khan, half, pair, server, Path(folder)))
        print_row(title, " + ".join(pair), *halves[-1])
    print_row("all", "", *map(sum, zip(*halves, strict=True)))
    server.close()


if __name__ == "__main__":
    if not os.environ.get("JUDGEKIT_DATA"):
        print("Skipped: JUDGEKIT_DATA does not name the folder of public data.")
    else:
        main(Path(os.environ["JUDGEKIT_DATA"]).resolve() / "khan_saq")
