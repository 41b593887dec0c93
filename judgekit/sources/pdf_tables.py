"""Tables in a PDF, known by a header, bold or under a title, whose cells stand apart."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from judgekit.sources.pdf_lines import Cell, Line


@dataclass
class Row:
    cells: list[list[str]]
    """Each column's lines of text."""
    lines: list[Line] = field(default_factory=list)


def rows_under(header: Line, following: Sequence[Line]) -> list[Row]:
    """Empty unless it is plainly a table. A PDF gives a row's cells in turn, each with all its lines."""
    rows: list[Row] = []
    reached, lowest = len(header.cells), header.baseline
    for line in following:
        columns = [_column(cell, header.cells) for cell in line.cells]
        drop = lowest - line.baseline
        strays = not columns or -1 in columns or columns != sorted({*columns})
        if (
            strays
            or line.baseline > header.baseline
            or drop > 2.4 * line.size
            or line.size > 1.1 * header.size
        ):
            break
        if columns[0] < reached or (columns[0] == reached and len(columns) > 1 and drop > 1.3 * line.size):
            rows.append(Row([[] for _ in header.cells]))
        rows[-1].lines.append(line)
        for column, cell in zip(columns, line.cells, strict=True):
            rows[-1].cells[column].append(cell.text)
        reached, lowest = columns[-1], min(lowest, line.baseline)
    while rows and sum(map(bool, rows[-1].cells)) < 2:
        rows.pop()
    # Under an untitled bold line, more bold lines make a list of keywords.
    return rows if rows and (header.titled or not rows[0].lines[0].starts_bold) else []


def _column(cell: Cell, names: Sequence[Cell]) -> int:
    """The name that stands over it, or else the nearest. -1 for a line of prose, which runs under several."""
    overlaps = [min(cell.right, name.right) - max(cell.left, name.left) for name in names]
    return -1 if sum(overlap > 0 for overlap in overlaps) > 1 else overlaps.index(max(overlaps))
