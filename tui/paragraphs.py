"""Text to show, with styles kept apart from it, so that nothing a user wrote is ever read as markup."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Literal

from rich.cells import cell_len, chop_cells

from judgekit.display import printable

Look = Literal["plain", "heading", "muted", "good", "bad", "warn", "key", "mark", "chosen"]
Piece = str | tuple[str, Look]


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: str
    """Safe to print."""
    spans: tuple[tuple[int, int, Look], ...] = ()
    """In order, and never overlapping."""
    indent: int = 0
    hang: int = 0
    """Further indent, for the lines after the first."""
    tag: str | None = None
    """Names it for `TextPane.reveal` and `TextPane.Clicked`."""


def with_look(piece: Piece) -> tuple[str, Look]:
    return (piece, "plain") if isinstance(piece, str) else piece


def paragraph(*pieces: Piece, indent: int = 0, hang: int = 0, tag: str | None = None) -> Paragraph:
    """For example `paragraph(("C1 ", "heading"), credit_if, hang=3)`."""
    texts, position = [], 0
    spans: list[tuple[int, int, Look]] = []
    for piece in pieces:
        text, look = with_look(piece)
        texts.append(printable(text).replace("\t", "    "))
        if look != "plain":
            spans.append((position, position + len(texts[-1]), look))
        position += len(texts[-1])
    return Paragraph("".join(texts), tuple(spans), indent, hang, tag)


def marked(text: str, spans: Iterable[tuple[int, int]], chosen: Iterable[tuple[int, int]] = ()) -> Paragraph:
    """The text with these stretches highlighted, and `chosen` more strongly. They may overlap, in any order."""
    looks: list[tuple[int, int, Look]] = [(start, end, "chosen") for start, end in chosen]
    looks += [(start, end, "mark") for start, end in spans]
    cuts = sorted({0, len(text), *(cut for start, end, _ in looks for cut in (start, end))})
    pieces: list[Piece] = []
    for start, end in pairwise(cuts):
        covering = [look for first, last, look in looks if first <= start < last]
        pieces.append((text[start:end], covering[0]) if covering else text[start:end])
    return paragraph(*pieces)


def one_line(text: str, limit: int = 300) -> str:
    """The start of a text, for a title or a table's cell."""
    return printable(" ".join(text[:limit].split()))


def line_spans(text: str, width: int) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends, when the text is wrapped to this many cells."""
    offset = 0
    for line in text.split("\n"):
        if not line:
            yield offset, offset
        elif all(cell_len(character) == 1 for character in set(line)):
            for match in _narrow_line(width).finditer(line):
                yield offset + match.start(), offset + match.end()
        else:
            yield from pairwise(offset + cut for cut in _cuts(line, width))
        offset += len(line) + 1


@cache
def _narrow_line(width: int) -> re.Pattern[str]:
    return re.compile(rf".{{1,{width}}}(?: |$)|.{{1,{width}}}")


def _cuts(line: str, width: int) -> Iterator[int]:
    position = 0
    while position < len(line):
        yield position
        ahead = line[position : position + width + 8]
        fitting = next(iter(chop_cells(ahead, width)), ahead) or ahead[0]
        space = fitting.rfind(" ")
        ends_early = position + len(fitting) < len(line) and space > len(fitting) // 2
        position += space + 1 if ends_early else len(fitting)
    yield len(line)
