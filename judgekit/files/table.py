"""The one reader for tables of answers and labels: JSONL, JSON, CSV, TSV or a workbook."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from judgekit.errors import FileProblems
from judgekit.files.cells import TypedFloat, is_empty
from judgekit.files.columns import Columns
from judgekit.files.grids import ERROR_CELLS, Grid, delimited_grids
from judgekit.files.strict_json import unique_keys
from judgekit.files.text import read_text

_WORKBOOKS = {".xlsx", ".xlsm", ".xls", ".ods"}
_JSON = {".json", ".jsonl", ".ndjson"}
_DELIMITED = {".csv", ".tsv"}
_ROWS_SEARCHED_FOR_HEADER = 30
_JSON_DECODER = json.JSONDecoder(object_pairs_hook=unique_keys, parse_float=TypedFloat)
_BETWEEN_ROWS = re.compile(r"[\s,\ufeff]*")


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: dict[str, Any]
    """Text from a sheet; any JSON value from JSON. None where a cell shows an error or the row ends early."""


def read_table(path: Path, columns: Columns, encoding: str | None = None) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        from judgekit.files.workbook import workbook_grids

        return _sheet_rows(path, workbook_grids(path), columns)
    text = read_text(path, encoding)
    if suffix in _JSON or (suffix not in _DELIMITED and re.match(r"\s*[\[{]", text)):
        return _json_rows(path, text, columns)
    return _sheet_rows(path, delimited_grids(path, text), columns)


def _json_rows(path: Path, text: str, columns: Columns) -> Iterator[Row]:
    opening = re.match(r"\s*\[", text)
    position, end = (opening.end(), len(text.rstrip()) - 1) if opening else (0, len(text))
    if opening and text[end] != "]":
        raise FileProblems.at(
            path, text.count("\n") + 1, "the JSON array is not closed. Is the file cut short?"
        )
    line, counted_to = 1, 0
    while (start := _BETWEEN_ROWS.match(text, position).end()) < end:  # type: ignore[union-attr]
        line += text.count("\n", counted_to, start)
        counted_to = start
        try:
            record, position = _JSON_DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            where = error.lineno if opening else line
            raise FileProblems.at(path, where, f"this is not valid JSON: {error.msg}.") from None
        except RecursionError:
            raise FileProblems.at(path, line, "this row is nested too deeply.") from None
        except ValueError as error:
            raise FileProblems.at(path, line, f"{error}.") from None
        if not isinstance(record, dict):
            raise FileProblems.at(path, line, "each row must be a JSON object.")
        names = columns.names(record)
        cells = dict(zip(names, record.values(), strict=True))
        if len(cells) < len(names):
            _refuse_repeats(path, line, names)
        yield Row(line, cells)


def _sheet_rows(path: Path, grids: Sequence[Grid], columns: Columns) -> Iterator[Row]:
    grid, header_line, headings = _find_header(path, grids, columns)
    names = columns.names(headings)
    _refuse_repeats(path, header_line, names)
    for line, cells in grid.rows():
        values = [None if cell in ERROR_CELLS else cell for cell in cells]
        if line <= header_line or cells == headings or all(map(is_empty, values)):
            continue
        if not all(map(is_empty, values[len(names) :])):
            raise FileProblems.at(
                path,
                line,
                f"this row has {len(cells)} cells and the header has {len(names)}. "
                "Put double quotes around a cell that holds the separator.",
            )
        yield Row(line, {name: value for name, value in zip_longest(names, values) if name})


def _find_header(path: Path, grids: Sequence[Grid], columns: Columns) -> tuple[Grid, int, list[str]]:
    """The first row that has the required columns, whichever separator or sheet that takes."""
    candidates = [
        (columns.lacking(columns.names(cells)), line, cells, grid)
        for grid in grids
        for line, cells in grid.head(_ROWS_SEARCHED_FOR_HEADER)
    ]
    if not candidates:
        raise FileProblems.at(path, None, "the file has no rows.")
    lacking, line, cells, grid = min(candidates, key=lambda found: (len(found[0]), found[1], -len(found[2])))
    if lacking:
        found = ", ".join(cell[:30] for cell in cells[:12] if cell)
        raise FileProblems.at(
            path,
            line,
            f"no column is called {' or '.join(map(repr, lacking))}. The headings are: {found}. "
            "Rename the column, or map it with --column NAME=HEADING.",
        )
    sheets = sorted({other.sheet for missing, _, _, other in candidates if not missing and other.sheet})
    if len(sheets) > 1:
        raise FileProblems.at(
            path,
            None,
            f"the sheets {' and '.join(map(repr, sheets))} each hold such a table. Keep one a file.",
        )
    return grid, line, cells


def _refuse_repeats(path: Path, line: int, names: Sequence[str]) -> None:
    for name, count in Counter(names).items():
        if name and count > 1:
            raise FileProblems.at(path, line, f"two columns are called {name!r}. Rename or remove one.")
