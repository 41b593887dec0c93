"""The ways that a file can be cut into numbered rows of text: one per separator, or one per sheet."""

import csv
import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

from judgekit.errors import FileProblems
from judgekit.files.text import MAX_FILE_BYTES, read_bytes

Rows = Iterator[tuple[int, list[str]]]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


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


def workbook_grids(path: Path) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    data = io.BytesIO(read_bytes(path))
    try:
        refuse_zip_bomb(path, data)
        book = CalamineWorkbook.from_filelike(data)
        sheets = [book.get_sheet_by_name(name) for name in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise FileProblems.at(
            path, None, f"cannot open the workbook ({error}). Save it again as XLSX, with no password."
        ) from None

    def rows(index: int) -> Rows:
        sheet = sheets[index]
        first_line = sheet.start[0] + 1 if sheet.start else 1
        for line, values in enumerate(sheet.to_python(), first_line):
            yield line, [_cell_text(value) for value in values]

    return [Grid(partial(rows, index), sheet.name) for index, sheet in enumerate(sheets)]


def refuse_zip_bomb(path: Path, data: io.BytesIO) -> None:
    if zipfile.is_zipfile(data):
        with zipfile.ZipFile(data) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
                raise FileProblems.at(
                    path, None, f"it unpacks to over {MAX_FILE_BYTES >> 20:,} MB. Split it."
                )
    data.seek(0)


def _cell_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Spreadsheets show 15 digits, and hold 7 as 7.0.
        return f"{value:.15g}"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)
