"""How long `calibrate` takes, from starting the process to its last line.

JUDGEKIT_DATA=DIR python benchmarks/calibrate_speed.py
"""

import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPEATS = 3


def timed(folder, data, *options):
    """The best wall time, and the least CPU time."""
    files = [data / "rubric.yaml", "--answers", data / "answers.jsonl", "--labels", data / "labels_human.csv"]
    command = [sys.executable, "-m", "judgekit", "calibrate", *map(str, [*files, *options])]
    times = []
    for _ in range(REPEATS):
        started, cpu = time.perf_counter(), cpu_seconds()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        times.append((time.perf_counter() - started, cpu_seconds() - cpu))
    return [min(column) for column in zip(*times, strict=True)]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def write_stand_in(realsumm, path):
    """REALSumm has no recorded judge, so the first vote on each answer is given again as a model's."""
    with (realsumm / "labels_human.csv").open(newline="") as source, path.open("w", newline="") as target:
        rows = csv.DictReader(source)
        writer = csv.DictWriter(target, rows.fieldnames)
        writer.writeheader()
        writer.writerows(
            row | {"rater": "stand-in", "kind": "model"} for row in rows if row["rater"] == "vote_1"
        )


def main(data):
    khan, realsumm = data / "khan_saq", data / "realsumm"
    jobs = {
        "Khan: 800 cells, 3 people, 15 judges": (khan, "--labels", khan / "labels_models.csv"),
        "REALSumm: 26,400 cells, people alone": (realsumm,),
        "the same, with a judge": (realsumm, "--labels", "judge.csv"),
        "the same, as HTML": (realsumm, "--labels", "judge.csv", "--format", "html"),
    }
    print("| Labels | Seconds | CPU seconds |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        write_stand_in(realsumm, Path(folder) / "judge.csv")
        for name, job in jobs.items():
            print("| {} | {:.1f} | {:.1f} |".format(name, *timed(folder, *job)))


if __name__ == "__main__":
    if not os.environ.get("JUDGEKIT_DATA"):
        print("Skipped: JUDGEKIT_DATA does not name the folder of public data.")
    else:
        main(Path(os.environ["JUDGEKIT_DATA"]).resolve())
