"""A table of any length: it asks only for the rows in view."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from rich.cells import cell_len, set_cell_size
from rich.segment import Segment
from textual import events
from textual.binding import Binding, BindingType
from textual.geometry import Region, Size
from textual.strip import Strip

from .paragraphs import Look, Piece, one_line, with_look
from .text_pane import Pane

_GAP, _NARROWEST = 2, 10

Cells = list[tuple[str, Look]]


@dataclass(frozen=True)
class Column:
    title: str
    figures: bool = False
    """Aligned to the right, and never cut short."""
    fills: bool = False
    """It takes the room that the others leave."""


class RowTable(Pane):
    """A click on the row under the cursor is the same as Enter."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("home", "turn(-1_000_000_000)", show=False),
        Binding("end", "turn(1_000_000_000)", show=False),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.keys: Sequence[Any] = ()
        self.cursor = 0
        self._columns: Sequence[Column] = ()
        self._fetch: Callable[[Sequence[Any]], Sequence[Sequence[Piece]]] = lambda _: ()
        self._cells: dict[int, Cells] = {}
        self._needed: list[int] = []

    @property
    def chosen(self) -> Any:
        return self.keys[self.cursor] if self.keys else None

    def fill(
        self,
        columns: Sequence[Column],
        keys: Sequence[Any],
        fetch: Callable[[Sequence[Any]], Sequence[Sequence[Piece]]],
    ) -> None:
        """`fetch` gives the cells for some of the keys, just before they are shown. The cursor keeps its key."""
        before = self.chosen
        self._columns, self.keys, self._fetch, self._cells = columns, keys, fetch, {}
        self._needed = [cell_len(column.title) for column in columns]
        self.virtual_size = Size(0, len(keys) + 1)
        self.move_to(keys.index(before) if before in keys else self.cursor)

    def move_to(self, position: int) -> None:
        self.cursor = max(0, min(position, len(self.keys) - 1))
        rows, top = max(self.size.height - 1, 1), self.scroll_offset.y
        self.scroll_to(y=max(min(top, self.cursor), self.cursor - rows + 1), animate=False, force=True)
        self.border_subtitle = f"{self.cursor + 1:,} of {len(self.keys):,}" if len(self.keys) > rows else ""
        self.refresh()

    def on_resize(self) -> None:
        self.move_to(self.cursor)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_turn(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(self.size.height - 2, 1))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and offset.y and (row := offset.y - 1 + self.scroll_offset.y) < len(self.keys):
            if row == self.cursor:
                self.app.simulate_key("enter")
            self.move_to(row)

    def render_lines(self, crop: Region) -> list[Strip]:
        top = self.scroll_offset.y
        in_view = range(top, min(top + self.size.height - 1, len(self.keys)))
        if new := [row for row in in_view if row not in self._cells]:
            for row, pieces in zip(new, self._fetch([self.keys[row] for row in new]), strict=False):
                self._cells[row] = [(one_line(text), look) for text, look in map(with_look, pieces)]
                widths = (cell_len(text) for text, _ in self._cells[row])
                self._needed = list(map(max, self._needed, widths))
        self._widths = self._fitted(self.size.width)
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        row = y - 1 + self.scroll_offset.y
        headings: Cells = [(column.title, "key") for column in self._columns]
        cells = self._cells.get(row, []) if y else headings
        under_cursor = (
            self.style_of("chosen").background_style if y and cells and row == self.cursor else None
        )
        segments = []
        for (text, look), column, width in zip(cells, self._columns, self._widths, strict=False):
            cut = text if cell_len(text) <= width else set_cell_size(text, width - 1) + "…"
            padded = cut.rjust(width) if column.figures else set_cell_size(cut, width)
            segments.append(Segment(padded + " " * _GAP, self.style_of(look) + under_cursor))
        return Strip(segments).adjust_cell_length(self.size.width, self.plain + under_cursor)

    def _fitted(self, room: int) -> list[int]:
        columns = self._columns
        widths = [
            _NARROWEST * 2 if each.fills else need for each, need in zip(columns, self._needed, strict=True)
        ]
        spare = room - 1 - sum(widths) - _GAP * (len(widths) - 1)
        words = [index for index, column in enumerate(columns) if not column.figures]
        while spare < 0 and words and widths[widest := max(words, key=widths.__getitem__)] > _NARROWEST:
            widths[widest] -= 1
            spare += 1
        return [width + max(spare, 0) * each.fills for each, width in zip(columns, widths, strict=True)]
