"""Filling in sheets and writing label files, for tests. Files are in the current folder."""

import csv
import shutil
import subprocess
from pathlib import Path

import pytest

from judgekit.review.merge import merge_files
from judgekit.store.database import Store
from judgekit.store.labels import standing_labels

FULL, BARE, FAIL = {"C1": 3, "C2": 3, "C3": 4}, {"C1": 3, "C2": 0, "C3": 0}, {"C1": 0, "C2": 0, "C3": 0}


def read_rows(path="sheet.csv"):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_rows(rows, path="labels.csv"):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
    return path


def fill(marks, path="sheet.csv", to="filled.csv"):
    """`marks` takes a row's position and the row, and gives the cells to fill in, or None."""
    return write_rows([row | (marks(number, row) or {}) for number, row in enumerate(read_rows(path))], to)


def merge(path, rater=None):
    with Store("judgekit.db") as store:
        return merge_files(store, [Path(path)], {Path(path): {None: rater} if rater else {}}).files[0]


def stored_labels(**options):
    with Store("judgekit.db") as store:
        return standing_labels(store, **options)


def number_of(answer):
    return int(answer.split()[1])


def saved_by_libreoffice(path, ending):
    """Opens the file and saves it again, as a person would."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    profile = f"-env:UserInstallation={Path('office-profile').resolve().as_uri()}"
    utf8 = ["--infilter=CSV:44,34,76,1,,1033,false,true"] if str(path).endswith(".csv") else []
    target = "csv:Text - txt - csv (StarCalc):44,34,76" if ending == "csv" else ending
    command = [
        "soffice",
        profile,
        "--headless",
        *utf8,
        "--convert-to",
        target,
        "--outdir",
        "saved",
        str(path),
    ]
    subprocess.run(command, check=True, capture_output=True, timeout=180)
    return Path("saved") / Path(path).with_suffix(f".{ending}").name
