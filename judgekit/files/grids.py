"""The ways that a file can be cut into numbered rows of text: one per separator, or one per sheet."""

import csv
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from judgekit.errors import FileProblems
from judgekit.files.text import MAX_FILE_BYTES

Rows = Iterator[tuple[int, list[str]]]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")

NO_VALUE = "#N/A"
# A spreadsheet saves these in place of a cell's text: it takes an answer that starts with a dash for a formula.
ERROR_CELLS = frozenset({NO_VALUE, "#NAME?", "#VALUE!", "#REF!", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})


@dataclass(frozen=True)
class Grid:
    rows: Callable[[], Rows]
    sheet: str | None = None

    def head(self, count: int) -> list[tuple[int, list[str]]]:
        found = []
        # Under the wrong separator, quotes fall in the wrong places.
        with suppress(FileProblems):
            for row in islice((row for row in self.rows() if any(row[1])), count):
                found.append(row)
        return found


def delimited_grids(path: Path, text: str) -> list[Grid]:
    csv.field_size_limit(MAX_FILE_BYTES)
    return [Grid(partial(_delimited_rows, path, text, separator)) for separator in ",;\t|"]


def _delimited_rows(path: Path, text: str, separator: str) -> Rows:
    reader = csv.reader((line[0] for line in _LINE.finditer(text)), delimiter=separator, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise FileProblems.at(
            path,
            line,
            f"a quoted cell does not end where it should ({error}). Close it, and double any quote inside it.",
        ) from None
