"""One answer or pair to label: the question, the text, and the marks."""

import re
from dataclasses import dataclass
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.message import Message

from judgekit.review.cases import Case
from judgekit.review.labelling_forms import Form

from . import case_text, label_text
from .paragraphs import Paragraph, paragraph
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
        self._reveal_rows(self._lines_of(row))

    def hides_more(self, row: int, direction: int) -> bool:
        lines, top = self._lines_of(row), self.scroll_offset.y
        return bool(lines) and (lines[-1] >= top + self.size.height if direction > 0 else lines[0] < top)

    def _lines_of(self, row: int) -> list[int]:
        preferences = [f"prefer:{number}" for number in range(1, 6)] if row == 2 else []
        return sorted(
            line for tag in (str(row), f"choices:{row}", *preferences) for line in self.rows_of(tag)
        )


class LabelView(Vertical):
    SCOPED_CSS = False
    DEFAULT_CSS = """
    LabelView {
        & #asked { height: auto; max-height: 35%; }
        & #asked:focus { background: $boost; }
        & #answers, & #marks, & #guidance { width: 1fr; }
        & #guidance, & #answer-b { display: none; }
        &.pair #answer-b { display: block; }
    }
    .-narrow LabelView.brief {
        & #asked { max-height: 45%; }
        & #panes { layout: vertical; }
        & #answers, & #answer { height: auto; }
    }
    .-wide LabelView {
        & #asked { max-height: 35%; margin: 1 0; }
        & #answers { width: 3fr; layout: horizontal; }
        &.pair #answers { width: 5fr; }
        & #answers TextPane { width: 1fr; }
        & #marks { width: 2fr; }
        & #guidance { display: block; width: 2fr; }
    }
    LabelView.zoomed {
        & #panes #marks, & #panes #guidance { display: none; }
        & #asked { max-height: 50%; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self.marks = FormPane(id="marks")
        self._asked = TextPane(id="asked", classes="bare")
        self._answers = [TextPane(id="answer"), TextPane(id="answer-b")]
        self._guidance = TextPane(title="Rubric", id="guidance")
        self._form: Form | None = None
        self._told: list[Paragraph] = []

    def compose(self) -> ComposeResult:
        yield self._asked
        with Horizontal(id="panes"):
            yield Container(*self._answers, id="answers")
            yield self.marks
            yield self._guidance

    def show(self, case: Case, form: Form) -> None:
        self._form, self._told = form, label_text.guidance(case)
        self.set_class(case.is_pair, "pair")
        # A few words of answer leave the room to the question and the marks.
        first = case.answers[0]
        is_brief = len(first.answer) <= _BRIEF and first.answer.strip().count("\n") < 2 and not first.context
        self.set_class(is_brief and len(case.question.components) == 1 and not case.is_pair, "brief")
        self._asked.show(case_text.asked(case))
        self._guidance.show(*self._told or [paragraph("It says nothing more about this question.")])
        for side in range(len(case.answers)):
            title = f"Answer {'AB'[side]}" if case.is_pair else "Answer"
            self._answers[side].show(*label_text.answered(case, side), title=title)
        self.draw_marks(keep_place=False)

    def draw_marks(self, keep_place: bool = True) -> None:
        if form := self._form:
            told = () if self.screen.has_class("-wide") else self._told
            self.marks.show(
                *label_text.rows_of(form), *told, title=label_text.title_of(form), keep_place=keep_place
            )
            self.marks.reveal_row(form.cursor)

    def move(self, direction: int) -> None:
        """A row that runs out of view is scrolled through first, and so is whatever follows the last."""
        assert self._form
        row = self._form.cursor
        if not self.marks.hides_more(row, direction):
            self._form.move_to(row + direction)
        if self._form.cursor == row:
            self.marks.scroll_to(y=self.marks.scroll_offset.y + 3 * direction, animate=False)
        else:
            self.draw_marks()

    def read_on(self) -> None:
        """A page of the first that has more: the question, the answers, the marks. Then round to the top."""
        stages: list[list[TextPane]] = [[self._asked], self._answers, [self.marks], [self._guidance]]
        unread = (
            [pane for pane in stage if pane.size and pane.scroll_y < pane.max_scroll_y] for stage in stages
        )
        panes = next(filter(None, unread), [])
        for pane in panes:
            pane.scroll_to(y=pane.scroll_y + max(pane.size.height - 1, 1), animate=False, immediate=True)
        for pane in () if panes else self.query(TextPane):
            pane.scroll_to(y=0, animate=False, immediate=True)

    def zoom(self) -> None:
        self.toggle_class("zoomed")
        (self._answers[0] if self.has_class("zoomed") else self.marks).focus()

    def on_resize(self) -> None:
        self.call_after_refresh(self.draw_marks)
