"""The one text field of the form, which moves to whichever row is being edited."""

from collections.abc import Callable
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import TextArea
from textual.widgets.text_area import Edit, EditResult

from judgekit.display import printable
from judgekit.outcome import storable

from .rows import Row

_FOR_THE_SCREEN = ("undo", "redo", "cursor_page_up", "cursor_page_down", "select_line", "select_all")


def _text_keys() -> list[BindingType]:
    """TextArea's own keys, but for those that mean more here: undo, for one, covers the whole rubric."""
    bindings = Binding.make_bindings(TextArea.BINDINGS)
    return [each for each in bindings if each.action not in _FOR_THE_SCREEN and each.key not in _TAKEN]


_TAKEN = ("up", "down", "ctrl+d", "ctrl+k", "ctrl+a", "ctrl+f")


class Editor(TextArea, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        *_text_keys(),
        Binding("ctrl+a", "select_all", show=False),
        Binding("ctrl+j,shift+enter", "new_line", show=False),
    ]
    DEFAULT_CSS = """
    Editor {
        height: auto;
        max-height: 40vh;
        padding: 0;
        scrollbar-size: 0 1;
        scrollbar-gutter: stable;
        background: $foreground 8%;
        & .text-area--selection { background: $primary; color: $background; text-style: bold; }
        &:focus { background: $primary 22%; }
    }
    """

    def __init__(self, typed: Callable[[str], None]) -> None:
        super().__init__(compact=True, highlight_cursor_line=False, max_checkpoints=1)
        self._typed = typed
        self.cursor_blink = self.match_cursor_bracket = False

    def take(self, row: Row) -> None:
        self.read_only, self.show_cursor = not row.is_typed, row.is_typed
        self.placeholder = Content(row.placeholder)
        self.load_text(row.text)
        if row.kind == "short":
            self.select_all()
        else:
            self.move_cursor(self.document.end)

    def edit(self, edit: Edit) -> EditResult:
        edit.text = storable(edit.text).replace("\r\n", "\n").replace("\r", "\n")
        before = self.text
        result = super().edit(edit)
        # At once, and not by message: the next key may already be on its way to another row.
        if self.text != before:
            self._typed(self.text)
        return result

    def get_line(self, line_index: int) -> Text:
        """One sign for each control character, so that the cursor stays in step."""
        line = self.document.get_line(line_index)
        signs = {ord(each): "\ufffd" for each in set(line) if printable(each) != each}
        return Text(line.translate(signs), end="", no_wrap=True)

    def action_new_line(self) -> None:
        if not self.read_only:
            self.replace("\n", *self.selection, maintain_selection_offset=False)

    async def on_key(self, event: events.Key) -> None:
        """Textual runs a key's action only after letters typed later. On a slow link they would change places."""
        if event.is_printable and not self.read_only:
            return
        if active := self.screen.active_bindings.get(event.key):
            event.stop()
            event.prevent_default()
            await self.app.run_action(active.binding.action, active.node)

    def on_paste(self, event: events.Paste) -> None:
        event.stop()
