"""A scrolling form. Only the row being edited is a widget, so a page of any length opens at once."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.content import Content
from textual.geometry import Region, Spacing
from textual.widgets import Static

from judgekit.errors import InputError
from judgekit.files.tree import Location
from judgekit.rubric.lint import Finding

from ..paragraphs import Paragraph, one_line
from ..text_pane import TextPane
from .drawing import LABEL_WIDTH, at_rest, label, note
from .editor import Editor
from .rows import Row, nearest
from .words import reworded


class _Rows(TextPane, can_focus=False):
    """Rows that are only shown."""

    DEFAULT_CSS = """
    _Rows { height: auto; padding: 0; border: none; overflow: hidden hidden; scrollbar-size-vertical: 0; }
    """
    _drawn: Sequence[Paragraph] | None = None

    @property
    def line_count(self) -> int:
        return len(self._drawn or ())

    def draw(self, lines: Sequence[Paragraph]) -> None:
        if lines != self._drawn:
            self._drawn, self.styles.height = lines, len(lines)
            self.show(*lines)


class _Scroller(VerticalScroll, can_focus=False, inherit_bindings=False):
    """The arrows and page keys are for the form."""


class Form(Vertical):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("tab", "step(1)", "Next", tooltip="Go to the next field (also Enter or ↓)"),
        Binding("shift+tab", "step(-1)", show=False),
        Binding("enter", "enter", show=False),
        Binding("space", "press", "Change"),
        Binding("up", "arrow(-1)", show=False),
        Binding("down", "arrow(1)", show=False),
    ]
    DEFAULT_CSS = f"""
    Form {{
        & > VerticalScroll {{ padding-left: 1; scrollbar-size-vertical: 1; scrollbar-gutter: stable;
                             scrollbar-background: $background; }}
        & #editing {{ height: auto; }}
        & #label {{ width: {LABEL_WIDTH}; height: 1; color: $text-primary; text-style: bold; }}
        & #hint {{ height: 2; padding: 0 1; background: $foreground 5%; color: $foreground 80%; text-style: italic; }}
    }}
    """

    def __init__(
        self, changed: Callable[[Row, Any], None], left: Callable[[Row], None] = lambda _: None
    ) -> None:
        """`changed` gets a typed row's new value, or the row that was pressed. It may raise InputError."""
        super().__init__()
        self._changed, self._left = changed, left
        self.editor = Editor(self._typed)
        self._scroll = _Scroller()
        self._above, self._notes, self._below = _Rows(), _Rows(), _Rows()
        self._label, self._hint = Static(id="label"), Static(id="hint")
        self._rows: Sequence[Row] = [Row("button", (), "")]
        self._findings: Sequence[Finding] = ()
        self._index = 0
        self.fault: str | None = None
        """Why the text being typed is not yet a value."""

    @property
    def row(self) -> Row:
        return self._rows[self._index]

    def compose(self) -> ComposeResult:
        with self._scroll:
            yield self._above
            yield Horizontal(self._label, self.editor, id="editing")
            yield self._notes
            yield self._below
        yield self._hint

    def show(self, rows: Sequence[Row], findings: Sequence[Finding], at: Location | None = None) -> None:
        """With `at`, the cursor goes there. Otherwise it stays, and so does what is being typed."""
        index = nearest(rows, self.row.at if at is None else at)
        self._rows, self._findings = rows, findings
        index += rows[index].kind == "heading"
        if at is None:
            self._index = index
            self._draw()
        else:
            self._enter(index)

    def require_settled(self) -> None:
        if self.fault:
            raise InputError(f"{self.row.label}: {self.fault} Or press Esc to put back what was there.")

    def drop_fault(self) -> bool:
        """Puts back the last text that was a value. False if there was nothing to put back."""
        faulty = self.fault is not None
        if faulty:
            self._enter(self._index)
        return faulty

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "press" or not self.row.is_typed

    def action_step(self, by: int) -> None:
        stops = [index for index, row in enumerate(self._rows) if row.kind != "heading"]
        position = stops.index(self._index) + by
        if 0 <= position < len(stops):
            self._go(stops[position])

    def action_arrow(self, by: int) -> None:
        editor, navigator = self.editor, self.editor.navigator
        on_edge = navigator.is_first_wrapped_line if by < 0 else navigator.is_last_wrapped_line
        if editor.read_only or on_edge(editor.cursor_location):
            self.action_step(by)
        elif by < 0:
            editor.action_cursor_up()
        else:
            editor.action_cursor_down()

    def action_enter(self) -> None:
        """Enter passes over a switch, so that running down the form changes nothing by accident."""
        if self.row.kind == "button":
            self.action_press()
        else:
            self.action_step(1)

    def action_press(self) -> None:
        self._changed(self.row, self.row.read(""))

    async def action_click(self, index: int) -> None:
        self.editor.focus()
        self._go(index)
        if not self.row.is_typed:
            self.action_press()

    async def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        event.stop()
        await self.run_action(f"click({event.tag})")

    async def on_click(self, event: Any) -> None:
        if event.widget is self.editor and not self.row.is_typed:
            await self.run_action("press")

    def on_mount(self) -> None:
        self.watch(self._scroll, "virtual_size", self._reveal_soon, init=False)

    def on_resize(self) -> None:
        self._draw()
        self._reveal_soon()

    def _go(self, index: int) -> None:
        self.require_settled()
        left, count = self.row, len(self._rows)
        forwards = index > self._index
        self._left(left)
        # Leaving a blank entry removes it, and the later rows move up.
        self._enter(index - forwards * (count - len(self._rows)))

    def _enter(self, index: int) -> None:
        self._index, self.fault = index, None
        row = self.row
        self.editor.take(row)
        self._label.update(Content(label(row)), layout=False)
        self._hint.update(Content(one_line(row.hint)), layout=False)
        self._draw()
        self.refresh_bindings()
        self._reveal()
        self._reveal_soon()

    def _typed(self, text: str) -> None:
        self.fault = None
        try:
            self._changed(self.row, self.row.read(text))
        except InputError as error:
            self.fault = str(error)
            self._draw()
        self._reveal()

    def _reveal_soon(self) -> None:
        self.call_after_refresh(self._reveal)

    def _reveal(self) -> None:
        region = Region(0, self._above.line_count, 1, max(self.editor.size.height, 1))
        around = region.grow(Spacing(2, 0, 2 + self._notes.line_count, 0))
        fits = around.height <= self._scroll.size.height
        self._scroll.scroll_to_region(around if fits else region, animate=False, immediate=True, x_axis=False)

    def _draw(self) -> None:
        width = max(self.size.width - LABEL_WIDTH - 4, 10)
        notes: defaultdict[int, list[Paragraph]] = defaultdict(list)
        for finding in self._findings:
            notes[nearest(self._rows, finding.location)] += note(reworded(finding), finding.severity, width)
        if self.fault:
            notes[self._index] = note(self.fault, "error", width)
        lines = [[*at_rest(row, index, width), *notes[index]] for index, row in enumerate(self._rows)]
        self._above.draw([line for each in lines[: self._index] for line in each])
        self._notes.draw(notes[self._index])
        self._below.draw([line for each in lines[self._index + 1 :] for line in each])
