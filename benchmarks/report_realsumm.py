"""Replay the people's votes in REALSumm as a judge's, and write the 25-system report in every format.

JUDGEKIT_DATA=DIR python benchmarks/report_realsumm.py FOLDER

The votes are from Bhandari et al., EMNLP 2020 (CC BY 4.0). A fact counts when most of its voters saw it.
"""

import csv
import json
import os
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

from judgekit.compiler.question import CompiledRubric, Shown
from judgekit.rubric.load import load_rubric

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from scripted import Server

JUDGEKIT = [sys.executable, "-m", "judgekit"]


def recorded_votes(data):
    """A script for the server. A summary that two systems share is judged once, by the first one's votes."""
    votes = defaultdict(lambda: defaultdict(list))
    with (data / "labels_human.csv").open(encoding="utf-8") as sheet:
        for row in csv.DictReader(sheet):
            for name, cell in row.items():
                if name.startswith("C") and cell:
                    votes[row["question_id"], row["system"]][name].append(int(cell))
    compiled = CompiledRubric(load_rubric(data / "rubric.yaml"))
    awards = {}
    for line in (data / "answers.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        cast = votes[row["question_id"], row["system"]]
        prompt = tuple(
            each["content"] for each in compiled[row["question_id"]].messages(Shown(row["answer"]))
        )
        awards.setdefault(prompt, {name: int(2 * sum(own) > len(own)) for name, own in cast.items()})
    return lambda call: call.marks(awards[call.instructions, call.messages[1]["content"]])


def replay(data, folder):
    server = Server()
    server.script = recorded_votes(data)
    files = [data / "rubric.yaml", data / "answers.jsonl"]
    judge = ["--judge", "recorded-votes", "--api-base", server.url]
    try:
        subprocess.run([*JUDGEKIT, "grade", *files, *judge], cwd=folder, check=True)
    finally:
        server.close()


def seconds(folder, *arguments, repeats=3):
    """The best time of a whole process, by the clock and in CPU, which a busy machine disturbs less."""
    times = []
    for _ in range(repeats):
        started, used = time.perf_counter(), sum(os.times()[2:4])
        subprocess.run([*JUDGEKIT, *arguments], cwd=folder, check=True, capture_output=True)
        times.append((time.perf_counter() - started, sum(os.times()[2:4]) - used))
    return "{:5.2f} s, {:5.2f} s of CPU".format(*map(min, zip(*times, strict=True)))


def time_formats(folder, *more, repeats=3):
    for name in ("report.txt", "report.json", "report.md", "report.html", *more):
        options = ["--with-answers"] if name == "answers.html" else []
        took = seconds(folder, "report", "--output", name, *options, repeats=repeats)
        print(f"{name:13} {took}, {(folder / name).stat().st_size / 1e6:8.2f} MB", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2 or not os.environ.get("JUDGEKIT_DATA"):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    if not (folder / "judgekit.db").exists():
        replay(Path(os.environ["JUDGEKIT_DATA"]).resolve() / "realsumm", folder)
    time_formats(folder, "answers.html")
