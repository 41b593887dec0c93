"""A scrolling pane that shows any text as text, however long."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import ClassVar, get_args

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.content import Content
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from .paragraphs import Look, Paragraph, line_spans, one_line, paragraph


class Pane(ScrollView, can_focus=True):
    """The frame, and the colours of each Look."""

    plain = Style()
    COMPONENT_CLASSES: ClassVar[set[str]] = {f"look--{look}" for look in get_args(Look)}
    DEFAULT_CSS = """
    Pane {
        height: 1fr;
        padding: 0 0 0 1;
        border: round $foreground 30%;
        border-title-color: $foreground;
        border-title-style: bold;
        border-subtitle-color: $text-muted;
        overflow: hidden auto;
        scrollbar-size: 0 1;
        scrollbar-gutter: stable;
        scrollbar-background: $background;
        &:focus { border: round $primary; }
        & > .look--heading { text-style: bold; }
        & > .look--muted { color: $foreground 70%; }
        & > .look--good { color: $text-success; text-style: bold; }
        & > .look--bad { color: $text-error; text-style: bold; }
        & > .look--warn { color: $text-warning; text-style: bold; }
        & > .look--key { color: $text-primary; text-style: bold; }
        & > .look--mark { background: $warning 30%; text-style: underline; }
        & > .look--chosen { background: $primary 35%; text-style: bold; }
    }
    """

    def render_lines(self, crop: Region) -> list[Strip]:
        # Working it out for each line would double the time to draw.
        self.plain = self.rich_style
        return super().render_lines(crop)

    def style_of(self, look: Look) -> Style:
        return self.get_component_rich_style(f"look--{look}")


class TextPane(Pane):
    """`pane.show("plain", paragraph(("styled", "good")), marked(answer, spans), title="Answer")`.

    Only the lines in view are drawn. It has a border, fills its space, and also works with `height: auto`.
    """

    DEFAULT_CSS = """
    TextPane {
        &.bare, &.bare:focus { border: none; }
    }
    """

    @dataclass
    class Clicked(Message):
        """A paragraph that has a tag was clicked."""

        tag: str

    def __init__(
        self, *content: str | Paragraph, title: str = "", id: str | None = None, classes: str | None = None
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._paragraphs = _as_paragraphs(content)
        self._lines: list[tuple[Paragraph, int, int]] = []
        self._wrapped_to = 0
        self._title = ""
        self._retitle(title)

    @property
    def text(self) -> str:
        """All of it, in view or not."""
        return "\n".join(each.text for each in self._paragraphs)

    def show(self, *content: str | Paragraph, title: str | None = None, keep_place: bool = False) -> None:
        """Replace what it shows. Each argument starts a line."""
        self._paragraphs = _as_paragraphs(content)
        width, self._wrapped_to = self._wrapped_to, 0
        if title is not None:
            self._retitle(title)
        self._wrap(width)
        if not keep_place:
            self.scroll_to(y=0, animate=False, force=True)
        # Once it has a width, a change in its number of lines asks for a layout.
        self.refresh(layout=not width)

    def reveal(self, tag: str) -> None:
        """Scroll just enough to show the paragraphs with this tag."""
        self._reveal_rows(self.rows_of(tag))

    def rows_of(self, tag: str) -> list[int]:
        return [row for row, (each, _, _) in enumerate(self._lines) if each.tag == tag]

    def reveal_look(self, look: Look) -> None:
        """Scroll just enough to show the first stretch of text in this style."""
        for each in self._paragraphs:
            for first, last, _ in (span for span in each.spans if span[2] == look):
                lines = enumerate(self._lines)
                self._reveal_rows(
                    [row for row, (own, a, b) in lines if own is each and a < last and b > first]
                )
                return

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        room = max(width - self.styles.scrollbar_size_vertical, 1)
        return len(self._lines if room == self._wrapped_to else self._lines_at(room))

    def on_resize(self) -> None:
        self._wrap(self.scrollable_content_region.width)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        row = offset.y + self.scroll_offset.y if offset is not None else len(self._lines)
        if row < len(self._lines) and (tag := self._lines[row][0].tag):
            self.post_message(self.Clicked(tag))

    def render_line(self, y: int) -> Strip:
        row, width, plain = y + self.scroll_offset.y, self.size.width, self.plain
        if row >= len(self._lines):
            return Strip.blank(width, plain)
        each, position, end = self._lines[row]
        segments = [Segment(" " * (each.indent + (each.hang if position else 0)), plain)]
        for first, last, look in each.spans[bisect_right(each.spans, position, key=lambda span: span[1]) :]:
            if first >= end:
                break
            first, last = max(first, position), min(last, end)
            segments.append(Segment(each.text[position:first], plain))
            segments.append(Segment(each.text[first:last], self.style_of(look)))
            position = last
        segments.append(Segment(each.text[position:end], plain))
        return Strip(segments).adjust_cell_length(width, plain)

    def _retitle(self, title: str) -> None:
        if title != self._title:
            self._title, self.border_title = title, Content(one_line(title))

    def _reveal_rows(self, rows: list[int]) -> None:
        if rows:
            height = min(rows[-1] - rows[0] + 1, self.size.height)
            self.scroll_to_region(Region(0, rows[0], 1, height), animate=False, force=True, immediate=True)

    def _wrap(self, width: int) -> None:
        if width <= 0 or width == self._wrapped_to:
            return
        self._wrapped_to, self._lines = width, self._lines_at(width)
        self.virtual_size = Size(width, len(self._lines))

    def _lines_at(self, width: int) -> list[tuple[Paragraph, int, int]]:
        return [
            (each, start, end)
            for each in self._paragraphs
            for start, end in line_spans(each.text, max(width - each.indent - each.hang, 2))
        ]


def _as_paragraphs(content: tuple[str | Paragraph, ...]) -> list[Paragraph]:
    return [paragraph(each) if isinstance(each, str) else each for each in content]
