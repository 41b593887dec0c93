"""A workbook's sheets as rows of text."""

import datetime
import io
import re
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, CellError

from judgekit.errors import FileProblems
from judgekit.files.grids import NO_VALUE, Grid, Rows
from judgekit.files.text import MAX_FILE_BYTES, read_bytes

# Libraries write text that starts with = as a formula with no result, which would read as an empty cell.
_UNCOMPUTED = re.compile(
    rb'<c r="([A-Z]+(\d+))"(?![^>]*t="str")[^>]*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>'
)


def workbook_grids(path: Path) -> list[Grid]:
    data = read_bytes(path)
    try:
        if zipfile.is_zipfile(io.BytesIO(data)):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                refuse_zip_bomb(path, archive)
                _refuse_uncomputed_formulas(path, archive)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise FileProblems.at(
            path, None, f"cannot open the workbook ({error}). Save it again as XLSX, with no password."
        ) from None
    return [Grid(partial(_rows, sheet), sheet.name) for sheet in sheets]


def refuse_zip_bomb(path: Path, archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_FILE_BYTES:
        raise FileProblems.at(path, None, f"it unpacks to over {MAX_FILE_BYTES >> 20:,} MB. Split it.")


def _refuse_uncomputed_formulas(path: Path, archive: zipfile.ZipFile) -> None:
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and (cell := _UNCOMPUTED.search(archive.read(name))):
            raise FileProblems.at(
                path,
                int(cell[2]),
                f"cell {cell[1].decode()} is a formula with no result. "
                "Save the workbook in a spreadsheet program or, if the cell is text, as CSV.",
            )


def _rows(sheet: CalamineSheet) -> Rows:
    first_line = sheet.start[0] + 1 if sheet.start else 1
    rows: Sequence[Sequence[object]] = sheet.to_python(preserve_errors=True)
    for line, values in enumerate(rows, first_line):
        yield line, [_cell_text(value) for value in values]


def _cell_text(value: object) -> str:
    if isinstance(value, CellError):
        return NO_VALUE
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float):
        # Spreadsheets show 15 digits, and hold 7 as 7.0.
        return f"{value:.15g}"
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return str(value)
