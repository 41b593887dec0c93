"""What the screens of Results share: a few lines, over a table that keeps up with the store."""

from collections.abc import Hashable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from judgekit.review.browse import change_mark

from .live_page import LivePage
from .paragraphs import paragraph
from .row_table import RowTable
from .text_pane import TextPane


class ResultsPage(LivePage):
    AUTO_FOCUS = "RowTable"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "Open")]
    DEFAULT_CSS = "ResultsPage #summary { height: auto; max-height: 6; margin-top: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.summary = TextPane(paragraph(("Reading…", "muted")), id="summary", classes="bare")
        self.table = RowTable()

    def body(self) -> ComposeResult:
        yield self.summary
        yield self.table

    def mark(self) -> Hashable:
        store = self.workspace.store
        return change_mark(store) if store else "no store"


def figure(value: float | None, spec: str = ".1f") -> str:
    """An unknown figure is a dash, never a 0."""
    return "-" if value is None or value != value else format(value, spec)


def interval(ends: tuple[float, float] | None, spec: str = ".1f") -> str:
    return f"{ends[0]:{spec}} to {ends[1]:{spec}}" if ends else "-"
