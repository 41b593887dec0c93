"""Small questions, asked over a screen: `app.push_screen(Confirm(...), callback)`. Every text is shown as text."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Button, Input, OptionList

from .key_bar import KeyBar
from .paragraphs import Paragraph, one_line
from .text_pane import TextPane

T = TypeVar("T")


class Dialog(ModalScreen[T | None]):
    """A title, some text, and whatever `controls` yields. Escape dismisses it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "answer(None)", "Cancel")]
    ROWS_BESIDE_TEXT: ClassVar[int] = 8
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 60%;
        & > Vertical {
            width: 90;
            max-width: 96%;
            height: auto;
            padding: 0 1;
            background: $surface;
            border: round $primary;
            border-title-style: bold;
            border-title-color: $foreground;
        }
        & TextPane { height: auto; padding: 0; scrollbar-background: $surface; }
        & OptionList { height: auto; max-height: 10; margin-top: 1; }
        & #buttons { height: 1; margin-top: 1; align-horizontal: right; }
        & #buttons Button { margin-left: 2; }
    }
    """

    def __init__(self, title: str, *body: str | Paragraph) -> None:
        super().__init__()
        self._heading, self._body = title, body

    def compose(self) -> ComposeResult:
        with Vertical() as box:
            box.border_title = Content(one_line(self._heading))
            if self._body:
                yield TextPane(*self._body, classes="bare")
            yield from self.controls()
        yield KeyBar()

    def controls(self) -> Iterable[Widget]:
        return ()

    def on_resize(self) -> None:
        # The keys of the screen behind do not work now, so none may show above these.
        behind = (
            bar for screen in self.app.screen_stack if screen is not self for bar in screen.query(KeyBar)
        )
        self.query_one(KeyBar).styles.min_height = [1, *(bar.size.height for bar in behind)][-1]
        for pane in self.query("TextPane.bare"):
            pane.styles.max_height = max(self.app.size.height - self.ROWS_BESIDE_TEXT, 3)

    def action_answer(self, answer: T | None) -> None:
        # A key pressed twice must not dismiss the screen below.
        if self.is_active:
            self.dismiss(answer)


class Notice(Dialog[None]):
    """Text to read, such as help."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter,question_mark,q", "answer(None)", "Close")]
    ROWS_BESIDE_TEXT = 4


class Confirm(Dialog[bool]):
    """Dismisses with True for y or Enter, False for n, and None for Escape."""

    AUTO_FOCUS = "TextPane"

    def __init__(self, title: str, *body: str | Paragraph, yes: str = "Yes", no: str = "No") -> None:
        super().__init__(title, *body)
        self._yes, self._no = yes, no
        self._bindings.bind("y,enter", "answer(True)", yes)
        self._bindings.bind("n", "answer(False)", no)

    def controls(self) -> Iterable[Widget]:
        yield Horizontal(
            Button(Content(f"{self._yes} (y)"), "primary", id="yes", compact=True),
            Button(Content(f"{self._no} (n)"), id="no", compact=True),
            id="buttons",
        )

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.action_answer(event.button.id == "yes")


class AskText(Dialog[str]):
    """Dismisses with one line of text, stripped. Unless `optional`, it will not take a blank."""

    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "OK", priority=True)]

    def __init__(self, title: str, *body: str | Paragraph, value: str = "", optional: bool = False) -> None:
        super().__init__(title, *body)
        self._input = Input(one_line(value, len(value)))
        self._optional = optional

    def controls(self) -> Iterable[Widget]:
        yield self._input

    def action_submit(self) -> None:
        text = self._input.value.strip()
        if text or self._optional:
            self.action_answer(text)
        else:
            self._input.placeholder = "Type something, or press Escape"


class Choose(Dialog[int]):
    """Dismisses with the position of the option chosen."""

    AUTO_FOCUS = "OptionList"
    ROWS_BESIDE_TEXT = 15
    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "choose", "Choose", priority=True)]

    def __init__(self, title: str, *body: str | Paragraph, options: Sequence[str]) -> None:
        super().__init__(title, *body)
        self._list = OptionList(*(Content(one_line(option)) for option in options), compact=True)

    def controls(self) -> Iterable[Widget]:
        yield self._list

    def action_choose(self) -> None:
        self.action_answer(self._list.highlighted)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.action_answer(event.option_index)
