"""One case on the screen: question, answer and rubric together, and the marks that a person changes."""

from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal, Vertical
from textual.message import Message

from judgekit.errors import InputError
from judgekit.review.drafts import AnswerDraft, Draft, PairDraft
from judgekit.store.judgements import Judgement

from . import case_text, marks_text
from .case_text import PREFERENCES
from .paragraphs import paragraph
from .text_pane import TextPane


class MarksPane(TextPane):
    """Its arrow keys move among the marks, where another pane's scroll."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)", "Move", key_display="↑↓", tooltip="Move among the marks", show=False),
        Binding("down", "move(1)", "", show=False),
        Binding("left", "step(-1)", "", show=False),
        Binding("right", "step(1)", "", show=False),
    ]

    def action_move(self, direction: int) -> None:
        self.query_ancestor(CaseView).move(direction)

    def action_step(self, direction: int) -> None:
        self.query_ancestor(CaseView).step(direction)


class CaseView(Vertical):
    SCOPED_CSS = False
    DEFAULT_CSS = """
    CaseView {
        & #standing, & #asked { height: auto; max-height: 3; }
        & #asked { max-height: 4; }
        & #standing:focus, & #asked:focus { background: $boost; }
        & #answers { width: 1fr; }
        & #marks, & #guidance { width: 1fr; }
        & #guidance, & #answer-b { display: none; }
        &.pair #answer-b { display: block; }
    }
    .-wide CaseView {
        & #standing, & #asked { max-height: 8; margin-top: 1; }
        & #asked { margin-bottom: 1; }
        & #answers { width: 3fr; layout: horizontal; }
        &.pair #answers { width: 4fr; }
        & #answers TextPane { width: 1fr; }
        & #marks { width: 3fr; }
        &.pair #marks { width: 2fr; }
        & #guidance { display: block; width: 2fr; }
    }
    CaseView.zoomed {
        & #standing, & #marks, & #panes #guidance { display: none; }
        & #asked { max-height: 8; }
    }
    """

    class Changed(Message):
        """The draft has."""

    def __init__(self) -> None:
        super().__init__()
        self.draft: Draft | None = None
        self._chosen = 0
        self._quotes: case_text.Quotes = {}
        self._panel: list[Judgement] = []
        self._standing = TextPane(id="standing", classes="bare")
        self._asked = TextPane(id="asked", classes="bare")
        self._answers = [TextPane(id="answer"), TextPane(id="answer-b")]
        self._marks = MarksPane(id="marks")
        self._guidance = TextPane(title="Rubric", id="guidance")

    def compose(self) -> ComposeResult:
        yield self._standing
        yield self._asked
        with Horizontal(id="panes"):
            yield Container(*self._answers, id="answers")
            yield self._marks
            yield self._guidance

    def show(self, draft: Draft, panel: list[Judgement]) -> None:
        case = draft.case
        self.draft, self._panel, self._quotes = draft, panel, case_text.quotes_in(case)
        self.set_class(case.is_pair, "pair")
        if isinstance(draft, PairDraft):
            self._chosen = list(PREFERENCES).index(draft.verdict or "A=B")
        else:
            ids = [part.id for part in case.question.components]
            self._chosen = next((ids.index(name) for name, spans in self._quotes.items() if spans is None), 0)
        self._standing.show(*case_text.standing(case))
        self._asked.show(case_text.asked(case))
        self._guidance.show(
            *list(case_text.guidance(case)) or [paragraph("It says nothing more about this question.")]
        )
        self._draw_answers(keep_place=False)
        self._draw_marks(keep_place=False)

    def press(self, position: int) -> None:
        """A row's key, or a click on it: the next lower award, round and round, or that preference."""
        if position < self._rows:
            self._choose(position)
            self.step(-1, wrap=True)

    def step(self, direction: int, *, wrap: bool = False) -> None:
        self._require_judged()
        if isinstance(self.draft, AnswerDraft):
            self.draft.step(self._chosen, direction, wrap=wrap)
        elif self.draft:
            self.draft.prefer(list(PREFERENCES)[self._chosen])
        self._changed()

    def fail_gate(self) -> None:
        self._require_judged()
        if isinstance(self.draft, AnswerDraft):
            self.draft.fail_gate()
            self._changed()

    def switch_gate(self, side: int) -> None:
        self._require_judged()
        if isinstance(self.draft, PairDraft):
            self.draft.switch_gate(side)
            self._changed()

    def move(self, direction: int) -> None:
        """A row that runs out of view is scrolled through first, and so is whatever follows the last."""
        if self.draft is None:
            return
        pane, rows = self._marks, self._marks.rows_of(str(self._chosen))
        top, target = pane.scroll_offset.y, self._chosen + direction
        unread = rows and (rows[-1] >= top + pane.size.height if direction > 0 else rows[0] < top)
        if unread or not 0 <= target < self._rows:
            pane.scroll_to(y=top + 3 * direction, animate=False)
        else:
            self._choose(target)

    def page(self, direction: int) -> None:
        for pane in self._answers:
            pane.scroll_to(y=pane.scroll_offset.y + direction * max(pane.size.height - 1, 1), animate=False)

    def zoom(self) -> None:
        self.toggle_class("zoomed")
        (self._answers[0] if self.has_class("zoomed") else self._marks).focus()

    def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        if event.tag.isalpha():
            self.app.simulate_key(event.tag)
        elif int(event.tag) == self._chosen or isinstance(self.draft, PairDraft):
            self.run_worker(self.screen.run_action(f"mark({event.tag})"))
        else:
            self._choose(int(event.tag))

    def on_resize(self, _: events.Resize) -> None:
        if self.draft:
            self.call_after_refresh(self._draw_marks)

    @property
    def _rows(self) -> int:
        return len(
            self.draft.case.question.components if isinstance(self.draft, AnswerDraft) else PREFERENCES
        )

    def _require_judged(self) -> None:
        if self.draft is None or self.draft.case.result.outcome is None:
            raise InputError("This has not been judged, so there is nothing to rule on.")

    def _changed(self) -> None:
        self._draw_marks()
        self.post_message(self.Changed())

    def _choose(self, position: int) -> None:
        self._chosen = position
        self._draw_answers(keep_place=True)
        self._draw_marks()

    def _draw_answers(self, keep_place: bool) -> None:
        assert self.draft
        case = self.draft.case
        chosen = None if case.is_pair else case.question.components[self._chosen].id
        for side, (pane, answer) in enumerate(zip(self._answers, case.answers, strict=False)):
            title = f"{'AB'[side]}: {answer.system}" if case.is_pair else "Answer"
            pane.show(
                *case_text.answered(case, side, self._quotes, chosen), title=title, keep_place=keep_place
            )
            if keep_place:
                pane.reveal_look("chosen")

    def _draw_marks(self, keep_place: bool = True) -> None:
        draft = self.draft
        assert draft
        wide = self.screen.has_class("-wide")
        rows = (
            marks_text.preference_rows(draft, self._panel, self._chosen)
            if isinstance(draft, PairDraft)
            else marks_text.component_rows(draft, self._quotes, self._panel, self._chosen, roomy=wide)
        )
        guidance = () if wide else case_text.guidance(draft.case)
        self._marks.show(*rows, *guidance, title=marks_text.title_of(draft), keep_place=keep_place)
        self._marks.reveal(str(self._chosen))
