"""Tables as rows that each carry their column names."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from judgekit.sources.blocks import Block, word_count

_MOST_WORDS_IN_A_NAME = 12


def could_be_header(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell]
    return (
        len(filled) > 1
        and all(word_count(cell) <= _MOST_WORDS_IN_A_NAME for cell in filled)
        # Years often head columns. Other numbers are data.
        and not any(re.fullmatch(r"(?!(19|20)\d\d$)[-+\d.,% ]+", cell) for cell in filled)
    )


def row_text(names: Sequence[str], cells: Sequence[str]) -> str:
    named = zip(chain(names, repeat("")), cells, strict=False)
    return "; ".join(f"{name.rstrip(':')}: {cell}" if name else cell for name, cell in named if cell)


def bare_row(cells: Sequence[str]) -> str:
    return " | ".join(filter(None, cells))


def table_blocks(rows: Sequence[tuple[Sequence[str], Sequence[str]]], *, headed: bool) -> Iterator[Block]:
    """Each row comes twice: with a merged cell repeated wherever it reaches, and as it is printed."""
    names: Sequence[str] = ()
    if headed and len(rows) > 1:
        (names, printed), *rows = rows
        yield Block(bare_row(printed), "note")
    for index, (cells, printed) in enumerate(rows):
        spans_the_table = len([*filter(None, printed)]) == 1 and len({*cells}) == 1 < len(names)
        text = row_text(names, cells) if names and not spans_the_table else bare_row(printed)
        yield Block(text, "row", printed=(bare_row(printed),), opens=index == 0)


class Merges:
    """Lays out a table's cells, row by row, so that each stays under its own column."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[str, int]] = {}

    def row(self, cells: Sequence[tuple[str, int, int]]) -> list[str]:
        """Takes each cell's text, and how many columns and rows it spans."""
        laid = {column: text for column, (text, _) in self._held.items()}
        self._held = {column: (text, left - 1) for column, (text, left) in self._held.items() if left > 1}
        column = 0
        for text, across, down in cells:
            while column in laid:
                column += 1
            for _ in range(across):
                laid[column] = text
                if down > 1:
                    self._held[column] = (text, down - 1)
                column += 1
        return [laid.get(column, "") for column in range(max(laid, default=-1) + 1)]
