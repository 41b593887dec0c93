"""What a report says, before it has a format. Every string is plain text: each renderer escapes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "muted", "good", "warning", "bad"]


@dataclass(frozen=True)
class Paragraph:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """Names, each with its value."""

    entries: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Table:
    """The first `left` columns are words, and the rest figures. A column of empty cells is left out."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: int = 1

    @classmethod
    def of(cls, rows: Sequence[Mapping[str, str]], left: int = 1) -> "Table":
        """From at least one row. All have the same keys, which are the headings."""
        return cls(list(rows[0]), [list(row.values()) for row in rows], left)

    def filled(self) -> "Table":
        kept = [index for index in range(len(self.headings)) if any(row[index] for row in self.rows)]
        return Table(
            [self.headings[index] for index in kept],
            [[row[index] for index in kept] for row in self.rows],
            sum(index < self.left for index in kept),
        )


@dataclass(frozen=True)
class Estimate:
    label: str
    value: float
    interval: tuple[float, float] | None
    text: str
    """The value as it is printed beside the bar."""
    secondary: bool = False
    """Drawn in a second colour."""


@dataclass(frozen=True)
class IntervalPlot:
    """A dot and a bar for each row, on one scale."""

    caption: str
    rows: Sequence[Estimate]
    ticks: Sequence[tuple[float, str]]
    """In rising order. The first and the last are the ends of the scale."""
    mark: float | None = None
    """A line across all rows, such as a bar to clear."""


@dataclass(frozen=True)
class Point:
    label: str
    x: float
    y: float
    y_interval: tuple[float, float] | None = None
    named: bool = True
    """Otherwise it is drawn faintly, and its label shows only under the pointer."""


@dataclass(frozen=True)
class ScatterPlot:
    caption: str
    points: Sequence[Point]
    x_label: str
    y_label: str
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]


@dataclass(frozen=True, slots=True)
class Cell:
    text: str
    shade: float | None
    """From 0 to 1. None is drawn as having no value."""
    card: str | None = None
    """The key of the card that it opens."""


@dataclass(frozen=True)
class Heatmap:
    caption: str
    row_labels: Sequence[str]
    column_labels: Sequence[str]
    cells: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Card:
    """Long text about one thing. A page shows it when its cell is chosen; the other formats list it."""

    key: str
    title: str
    parts: Sequence[Facts]


Plot = IntervalPlot | ScatterPlot | Heatmap
"""Only a page draws these, so say in a table whatever the other formats need."""

Block = Paragraph | Bullets | Facts | Table | Plot | Card


@dataclass(frozen=True)
class Section:
    title: str
    """May be empty."""
    blocks: Sequence[Block]
    detail: bool = False
    """A terminal leaves it out unless asked for everything, and Markdown and a page fold it."""


@dataclass(frozen=True)
class Document:
    title: str
    subtitle: str
    sections: Sequence[Section]


def worded(section: Section) -> list[Block]:
    """What a format without plots can show of it."""
    return [block for block in shown(section) if not isinstance(block, Plot)]


def shown(section: Section) -> list[Block]:
    return [block for block in section.blocks if not (isinstance(block, Table) and not block.rows)]
