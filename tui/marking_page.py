"""What the screens on which a person gives marks share: a last line, an ending, and no work lost unasked."""

from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from .answer_view import AnswerView
from .dialogs import Confirm
from .page import Page
from .paragraphs import Look, Paragraph, paragraph
from .text_pane import TextPane

View = TypeVar("View", bound=AnswerView)

READING_KEYS: list[BindingType] = [
    Binding("space", "read_on", "Read on", tooltip="Scroll the question, then the answer, then the rubric"),
    Binding("m", "zoom", "Enlarge", tooltip="Give the answer the whole screen, or give it back"),
]
NOTHING_GRADED = paragraph(("Nothing has been graded yet. ", "heading"), "Escape leads to Home.")


class MarkingPage(Page, Generic[View]):
    AUTO_FOCUS: ClassVar[str | None] = "#marks"
    DEFAULT_CSS = """
    MarkingPage #last { height: 1; scrollbar-size: 0 0; }
    MarkingPage #end { display: none; padding: 1 2; max-width: 110; }
    MarkingPage.ended { & #end { display: block; } & AnswerView { display: none; } }
    """
    SCOPED_CSS = False

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self._end = TextPane(id="end", classes="bare")
        self._last_line = TextPane(id="last", classes="bare")
        self._last_line.can_focus = False

    def body(self) -> ComposeResult:
        yield from (self._end, self.view, self._last_line)

    def unsaved(self) -> str | None:
        """What leaving now would lose, as a sentence."""
        raise NotImplementedError

    def before_quit(self, then: Callable[[], object]) -> None:
        if lost := self.unsaved():
            asking = Confirm("Leave without saving?", lost, yes="Leave", no="Stay")
            self.app.ask(asking, lambda _: self.call_later(then))
        else:
            then()

    def action_back(self) -> None:
        if self.view.has_class("zoomed"):
            self.view.zoom()
        else:
            self.before_quit(super().action_back)

    def action_read_on(self) -> None:
        self.view.read_on()

    def action_zoom(self) -> None:
        self.view.zoom()

    def say(self, message: str, look: Look = "good") -> None:
        self._last_line.show(paragraph((message.strip(), look)))

    def _carry_on(self) -> None:
        if self.has_class("ended"):
            self.remove_class("ended")
            self.view.marks.focus()

    def _finish(self, *summary: Paragraph) -> None:
        self.view.remove_class("zoomed")
        self._end.show(*summary)
        self.add_class("ended")
        self._end.focus()
        self.set_heading(self.HEADING, "")
        self.refresh_bindings()
