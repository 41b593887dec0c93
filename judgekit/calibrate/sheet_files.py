"""A sheet as a file. A spreadsheet must show each text as it is, and run none of it."""

import io
import json
import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from judgekit.calibrate import spelling
from judgekit.display import printable
from judgekit.errors import FileProblems
from judgekit.files.write import replacing, write_csv

Cell = str | int
Rows = Sequence[Mapping[str, Cell]]
Writer = Callable[[Path, Sequence[str], Rows], None]

# Excel holds 32,767 UTF-16 units in a cell, and one character can take two.
_CELL_CHARACTERS = 16_000
_WIDTHS = {"question": 36, "reference": 36, "context": 48, "answer": 56, "marking": 56, "note": 24}
_NARROW, _LINE_HEIGHT, _TALLEST_ROW = 12, 15, 409
_NOT_IN_XML = {0xFFFE: r"\ufffe", 0xFFFF: r"\uffff"}


def writer_for(path: Path) -> Writer:
    writers = {".csv": _write_csv, "": _write_csv, ".xlsx": _write_workbook, ".jsonl": _write_jsonl}
    if (writer := writers.get(path.suffix.lower())) is None:
        raise FileProblems.at(path, None, "a sheet's name ends in .xlsx, .csv or .jsonl.")
    return writer


def _write_jsonl(path: Path, columns: Sequence[str], rows: Rows) -> None:
    with replacing(path) as stream:
        for row in rows:
            print(json.dumps({name: row.get(name, "") for name in columns}, ensure_ascii=False), file=stream)


def _write_csv(path: Path, columns: Sequence[str], rows: Rows) -> None:
    columns, rows = _fitted(columns, rows)
    guarded = (
        {
            name: spelling.kept_as_text(cell) if isinstance(cell, str) and name != "seen" else cell
            for name, cell in row.items()
        }
        for row in rows
    )
    # Without the byte order mark, Excel reads UTF-8 in the local code page.
    with replacing(path, "utf-8-sig") as stream:
        write_csv(stream, columns, guarded)


def _write_workbook(path: Path, columns: Sequence[str], rows: Rows) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
    from openpyxl.utils import get_column_letter

    columns, rows = _fitted(columns, rows)
    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Labels", "A2"
    widths = [
        next(
            (width for start, width in _WIDTHS.items() if name.startswith(start) and name != "question_id"),
            _NARROW,
        )
        for name in columns
    ]
    wrapped, to_fill = Alignment(wrap_text=True, vertical="top"), PatternFill("solid", fgColor="FFF4CC")
    ruled = Border(right=Side("thin", "BBBBBB"), bottom=Side("thin", "BBBBBB"))
    for number, width in enumerate(widths, 1):
        sheet.column_dimensions[get_column_letter(number)].width = width
    for line, row in enumerate([{name: name for name in columns}, *rows], 1):
        lines = 1
        for number, (name, width) in enumerate(zip(columns, widths, strict=True), 1):
            value, cell = row.get(name, ""), sheet.cell(line, number)
            cell.alignment, cell.border = wrapped, ruled
            if value != "":
                cell.value = value
            if value and isinstance(value, str):
                # openpyxl takes any text that starts with = for a formula.
                cell.data_type, cell.number_format = "s", "@"
                lines = max(lines, sum(math.ceil(len(part) / width) or 1 for part in value.split("\n")))
            if line == 1:
                cell.font = Font(name="Calibri", bold=True)
            elif name == "verdict" or (name in row and name not in spelling.RESERVED and not value):
                cell.fill = to_fill
        sheet.row_dimensions[line].height = min(lines * _LINE_HEIGHT, _TALLEST_ROW)
    data = io.BytesIO()
    book.save(data)
    with replacing(path) as stream:
        stream.buffer.write(data.getvalue())


def _fitted(columns: Sequence[str], rows: Rows) -> tuple[list[str], Rows]:
    """Control characters spelled out, and a text that is too long for one cell carried on in the next."""
    fitted: list[dict[str, Cell]] = [{} for _ in rows]
    headings: list[str] = []
    for name in columns:
        own = {name: None}
        for row, target in zip(rows, fitted, strict=True):
            if not isinstance(cell := row.get(name), str):
                target |= {} if cell is None else {name: cell}
                continue
            text = printable(cell).translate(_NOT_IN_XML).encode(errors="backslashreplace").decode()
            for part, start in enumerate(range(0, max(len(text), 1), _CELL_CHARACTERS)):
                heading = f"{name}{spelling.CONTINUED} {part})" if part else name
                own[heading], target[heading] = None, text[start : start + _CELL_CHARACTERS]
        headings += own
    return headings, fitted
