"""A plain table for the terminal."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.table import Table
from rich.text import Text

from judgekit.display import printable


def grid(headings: Sequence[str], rows: Iterable[Sequence[str]], *, left: int = 1) -> Table:
    """The first `left` columns are words, and fold; the rest are figures. A column with no data is left out."""
    cells = [list(row) for row in rows]
    kept = [index for index in range(len(headings)) if not cells or any(row[index] for row in cells)]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index in kept:
        words = index < left
        heading = Text(printable(headings[index]))
        table.add_column(heading, justify="left" if words else "right", overflow="fold", no_wrap=not words)
    for row in cells:
        table.add_row(*(Text(printable(row[index])) for index in kept))
    return table
