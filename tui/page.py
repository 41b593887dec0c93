"""What every screen has: a title, its keys, help, and a way back."""

from inspect import cleandoc
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Static

from .dialogs import Notice
from .key_bar import KeyBar
from .paragraphs import one_line, paragraph

if TYPE_CHECKING:
    from .app import JudgekitApp

_TEXTUAL_OWN = ("", "Focus Next", "Focus Previous", "Copy selected text")


class Page(Screen[None]):
    """Subclass it: yield the widgets from `body`, and set HELP and BINDINGS.

    Help shows HELP (paragraphs parted by blank lines), then each binding's `tooltip` or else its description.
    The screen has the class `-narrow` under 120 columns and `-wide` from there, for CSS.
    """

    app: "JudgekitApp"

    HEADING: ClassVar[str] = ""
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "back", "Back"),
        # F1 also works while a field takes `?` as text.
        Binding("question_mark,f1", "help", "Help"),
    ]
    DEFAULT_CSS = """
    Page > #title-bar {
        dock: top;
        height: 1;
        padding: 0 1;
        background: $panel;
        & > #heading { width: 1fr; text-style: bold; text-wrap: nowrap; text-overflow: ellipsis; }
        & > #status { width: auto; max-width: 65%; margin-left: 2; text-wrap: nowrap; text-overflow: ellipsis; }
    }
    """

    def compose(self) -> ComposeResult:
        with Horizontal(id="title-bar"):
            yield Static(Content(self.HEADING), id="heading")
            yield Static(id="status")
        yield from self.body()
        yield KeyBar()

    def body(self) -> ComposeResult:
        yield from ()

    def set_heading(self, heading: str | None = None, status: str | None = None) -> None:
        """The title bar's left and right ends. Either may hold users' text."""
        for selector, text in (("#title-bar > #heading", heading), ("#title-bar > #status", status)):
            if text is not None:
                label, content = self.query_one(selector, Static), Content(one_line(text))
                resized = selector.endswith("status") and len(str(label.content)) != len(content)
                label.update(content, layout=resized)

    def action_back(self) -> None:
        if self.is_active:
            self.dismiss()

    def action_help(self) -> None:
        # The screen's own keys are listed even while they do not apply.
        bindings = [binding for _, binding in self._bindings] + [
            binding
            for node, binding, _, _ in self.active_bindings.values()
            if binding.show or node is self.app
        ]
        keys: dict[str, list[str]] = {}
        for binding in sorted(bindings, key=lambda binding: binding.action in ("back", "help")):
            if not binding.system and binding.description not in _TEXTUAL_OWN:
                shown = keys.setdefault(binding.tooltip or binding.description, [])
                shown += [] if binding.key.isupper() else [self.app.get_key_display(binding)]
        prose = [" ".join(part.split()) + "\n" for part in cleandoc(self.HELP or "").split("\n\n") if part]
        listed = [
            paragraph((f"{' '.join(dict.fromkeys(shown)):<13} ", "key"), meaning, hang=14)
            for meaning, shown in keys.items()
        ]
        self.app.push_screen(Notice(f"Help: {self.HEADING}", *prose, *listed))
