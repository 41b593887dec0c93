"""One answer or pair to label: the question, the text, and the marks."""

import re
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.message import Message

from judgekit.review.cases import Case
from judgekit.review.labelling_forms import Form

from . import case_text, label_text
from .answer_view import AnswerView
from .text_pane import TextPane

_BRIEF = 220


class FormPane(TextPane):
    """Its arrow keys move among the marks, and each choice in it can be clicked."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "screen.move(-1)", "", show=False),
        Binding("down", "screen.move(1)", "", show=False),
    ]

    @dataclass
    class Picked(Message):
        row: int
        choice: str

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is None or (line := offset.y + self.scroll_offset.y) >= len(self._lines):
            return
        each, start, end = self._lines[line]
        kind, _, row = (each.tag or "").partition(":")
        column = start + offset.x - each.indent
        for word in re.finditer(r"\w+", each.text[:end]) if kind == "choices" else ():
            if word.start() >= start and word.start() - 1 <= column <= word.end():
                self.post_message(self.Picked(int(row), word[0]))

    def reveal_row(self, row: int) -> None:
        self._reveal_rows(self.lines_of(row))

    def lines_of(self, row: int) -> list[int]:
        preferences = [f"prefer:{number}" for number in range(1, 6)] if row == 2 else []
        return sorted(
            line for tag in (str(row), f"choices:{row}", *preferences) for line in self.rows_of(tag)
        )


class LabelView(AnswerView):
    marks: FormPane
    SCOPED_CSS = False
    DEFAULT_CSS = """
    .-narrow LabelView.brief {
        & #asked { max-height: 45%; }
        & #panes { layout: vertical; }
        & #answers, & #answer { height: auto; }
    }
    """

    def __init__(self) -> None:
        super().__init__(FormPane(id="marks"))
        self._form: Form | None = None

    def show(self, case: Case, form: Form) -> None:
        self._form = form
        # A few words of answer leave the room to the question and the marks.
        first = case.answers[0]
        is_brief = len(first.answer) <= _BRIEF and first.answer.strip().count("\n") < 2 and not first.context
        self.set_class(is_brief and len(case.question.components) == 1 and not case.is_pair, "brief")
        self._show_question(case)
        for side in range(len(case.answers)):
            title = f"Answer {'AB'[side]}" if case.is_pair else "Answer"
            self._answers[side].show(*case_text.answered(case, side, {}, None), title=title)
        self.draw_marks(keep_place=False)

    def draw_marks(self, keep_place: bool = True) -> None:
        if form := self._form:
            self._show_marks(label_text.rows_of(form), label_text.title_of(form), keep_place)
            self.marks.reveal_row(form.cursor)

    def move(self, direction: int) -> None:
        """A row that runs out of view is scrolled through first, and so is whatever follows the last."""
        assert self._form
        row = self._form.cursor
        if not self._runs_out_of_view(self.marks.lines_of(row), direction):
            self._form.move_to(row + direction)
        if self._form.cursor == row:
            self._scroll_marks(direction)
        else:
            self.draw_marks()
