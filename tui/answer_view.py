"""What Review and Label both lay out: the question, the answers, the marks and the rubric."""

from collections.abc import Iterable

from textual.app import ComposeResult
from textual.containers import Container, Horizontal, Vertical

from judgekit.review.cases import Case

from . import case_text
from .paragraphs import Paragraph, paragraph
from .text_pane import TextPane

_LINES_A_STEP = 3


class AnswerView(Vertical):
    SCOPED_CSS = False
    DEFAULT_CSS = """
    AnswerView {
        & #asked { height: auto; max-height: 35%; }
        & #asked:focus { background: $boost; }
        & #answers, & #marks, & #guidance { width: 1fr; }
        & #guidance, & #answer-b { display: none; }
        &.pair #answer-b { display: block; }
    }
    .-wide AnswerView {
        & #asked { margin: 1 0; }
        & #answers { width: 3fr; layout: horizontal; }
        &.pair #answers { width: 5fr; }
        & #answers TextPane { width: 1fr; }
        & #marks { width: 2fr; }
        & #guidance { display: block; width: 2fr; }
    }
    AnswerView.zoomed {
        & #panes #marks, & #panes #guidance { display: none; }
        & #asked { max-height: 50%; }
    }
    """

    def __init__(self, marks: TextPane) -> None:
        super().__init__()
        self.marks = marks
        self._asked = TextPane(id="asked", classes="bare")
        self._answers = [TextPane(id="answer"), TextPane(id="answer-b")]
        self._guidance = TextPane(title="Rubric", id="guidance")
        self._told: list[Paragraph] = []

    def compose(self) -> ComposeResult:
        yield self._asked
        with Horizontal(id="panes"):
            yield Container(*self._answers, id="answers")
            yield self.marks
            yield self._guidance

    def draw_marks(self, keep_place: bool = True) -> None:
        raise NotImplementedError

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

    @property
    def _is_wide(self) -> bool:
        return self.screen.has_class("-wide")

    def _show_question(self, case: Case) -> None:
        self._told = list(case_text.guidance(case))
        self.set_class(case.is_pair, "pair")
        self._asked.show(case_text.asked(case))
        self._guidance.show(*self._told or [paragraph("It says nothing more about this question.")])

    def _show_marks(self, rows: Iterable[Paragraph], title: str, keep_place: bool) -> None:
        """Where the rubric has no pane of its own, it follows the marks."""
        self.marks.show(*rows, *(() if self._is_wide else self._told), title=title, keep_place=keep_place)

    def _runs_out_of_view(self, lines: list[int], direction: int) -> bool:
        top = self.marks.scroll_offset.y
        return bool(lines) and (
            lines[-1] >= top + self.marks.size.height if direction > 0 else lines[0] < top
        )

    def _scroll_marks(self, direction: int) -> None:
        self.marks.scroll_to(y=self.marks.scroll_offset.y + _LINES_A_STEP * direction, animate=False)
