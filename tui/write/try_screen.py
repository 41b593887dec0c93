"""Try an answer: see how the judge marks it, and keep it as a fixture."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container
from textual.worker import Worker

from judgekit.display import counted, dollars
from judgekit.errors import InputError, JudgekitError
from judgekit.files.tree import Location
from judgekit.outcome import Scored
from judgekit.rubric.edits import with_award
from judgekit.rubric.lint import Finding, award_faults, lint
from judgekit.rubric.model import Fixture, Rubric
from judgekit.rubric.places import with_value

from ..page import Page
from ..paragraphs import paragraph
from ..text_pane import TextPane
from .form import Form
from .pages import answer_rows, award_rows
from .rows import Row, field, optional
from .summary import alone
from .trial import try_answer
from .verdict import described
from .words import reworded

_HINTS: dict[Location, str] = {
    ("answer",): "Enter has it graded. A near miss tells you most about the rubric.",
    ("note",): "Why it earns these marks, if you keep it as a fixture. Optional.",
}


def require_fit_to_try(rubric: Rubric, page: Location) -> None:
    """Only this question has to be finished."""
    for finding in lint(alone(rubric, page)[0]):
        raise InputError(f"Fix this question's errors first: Ctrl+G goes to them. {reworded(finding)}")


class TryScreen(Page):
    HEADING = "Try an answer"
    HELP = """
    Type or paste an answer, and press Enter. The judge marks it by the question as it stands now, saved or not.
    The call is on the ledger of costs, and in no report.

    A fixture is an answer whose right marks you know: `judgekit check --judge` tests the judge on them.
    If the judge was wrong, correct the points before you keep it.
    """
    AUTO_FOCUS = "Editor"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+r", "grade", "Grade"),
        Binding("ctrl+k", "keep", "Keep as a fixture"),
        Binding("pageup", "scroll_verdict(-1)", "Scroll the verdict up", show=False),
        Binding("pagedown", "scroll_verdict(1)", "Scroll the verdict down", show=False),
        Binding("escape", "stop", "Stop"),
        Binding("escape", "back", "Back"),
    ]
    DEFAULT_CSS = """
    TryScreen {
        &.-wide > Container { layout: horizontal; }
        & TextPane { width: 1fr; }
        & ToastRack { margin-bottom: 2; }
        &.-narrow Editor { max-height: 5; }
    }
    """

    def __init__(
        self, rubric: Rubric, page: Location, trial: Fixture, closed: Callable[[Fixture, bool], None]
    ) -> None:
        """`closed` gets the answer with its awards, and whether to keep it."""
        super().__init__()
        self._rubric, self._question_id = alone(rubric, page)
        self._question = self._rubric.question(self._question_id)
        kept = {"answer", "context", *(("question", "reference") if rubric.is_general else ())}
        self._trial, self._closed_with = Fixture(**trial.model_dump(include=kept), awards={}), closed
        self._grading: Worker[None] | None = None
        self._judged: dict[str, int] | None = None
        self._started, self._notice = 0.0, ""
        self.form, self._verdict = _TrialForm(self._changed), TextPane(title="The judge's verdict")
        self._verdict.can_focus = False

    def body(self) -> ComposeResult:
        yield Container(self.form, self._verdict)

    def on_mount(self) -> None:
        if not self._rubric.is_general:
            self.set_heading(f"Try an answer to {self._question_id}")
        self._draw(())
        self._invite()
        self.set_interval(0.25, self._tick)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return {"stop": bool(self._grading), "grade": not self._grading}.get(action, True)

    def action_grade(self) -> None:
        if not self._trial.answer.strip():
            raise InputError("Type or paste an answer first.")
        if not self._grading:
            self._started, self._notice = time.monotonic(), ""
            self._grading = self.run_worker(self._grade())
            self._tick()
            self.refresh_bindings()

    def action_stop(self) -> None:
        self._stop()
        self._invite("Stopped. ")

    def action_keep(self) -> None:
        self.form.require_settled()
        if not self._trial.answer.strip():
            raise InputError("Type or paste an answer first.")
        if self._grading:
            raise InputError("The judge is still reading. Wait for it, or press Esc.")
        for component in self._question.components:
            if component.id not in self._trial.awards:
                self._draw(("awards", component.id))
                raise InputError(f"Say what {component.id} earns, or have the judge grade the answer.")
        for fault in award_faults(self._question, self._trial.awards):
            raise InputError(f"Not kept: {fault}")
        self._finish(keep=True)

    def action_back(self) -> None:
        self._finish(keep=False)

    def action_scroll_verdict(self, by: int) -> None:
        self._verdict.scroll_relative(y=by * (self._verdict.size.height - 1), animate=False)

    def _finish(self, *, keep: bool) -> None:
        if self.is_active:
            self._stop()
            self.dismiss()
            self._closed_with(self._trial, keep)

    def _changed(self, row: Row, value: Any) -> None:
        if row.at[0] == "awards":
            self._trial = with_award(self._question, self._trial, str(row.at[1]), value)
        else:
            self._trial = with_value(self._trial, row.at, value)
        if row.at[0] not in ("awards", "note"):
            # The verdict was about another text.
            if self._trial.awards == self._judged:
                self._trial = with_value(self._trial, ("awards",), {})
            self._judged = None
            self._stop()
            self._invite()
        self._draw()

    async def _grade(self) -> None:
        def notify(notice: str) -> None:
            self._notice = notice

        try:
            outcome, spent = await try_answer(
                self.app.workspace, self._rubric, self._question_id, self._trial, notify
            )
        except JudgekitError as error:
            self._verdict.show(paragraph(("Not graded. ", "bad"), str(error)))
        else:
            cost = (
                f"{counted(spent.calls, 'call')}, {dollars(spent.usd)}"
                if spent.calls
                else "no call was needed"
            )
            self.set_heading(status=cost)
            self._verdict.show(*described(outcome, self._question))
            if isinstance(outcome, Scored):
                self._judged = outcome.awards
                self._trial = with_value(self._trial, ("awards",), outcome.awards)
                self._draw(("awards",))
        self._grading = None
        self.refresh_bindings()

    def _stop(self) -> None:
        if self._grading:
            self._grading.cancel()
            self._grading = None
            self.refresh_bindings()

    def _tick(self) -> None:
        if self._grading:
            waited = f"The judge is reading… {time.monotonic() - self._started:.0f} s. "
            self._verdict.show(paragraph((waited, "key"), ("Esc stops it.", "muted")), self._notice)

    def _invite(self, news: str = "") -> None:
        self.set_heading(status="")
        invitation = paragraph(
            news, ("Type or paste an answer, then press Enter to have it graded.", "muted")
        )
        self._verdict.show(invitation, "", self._question.question)

    def _draw(self, at: Location | None = None) -> None:
        trial = self._trial
        rows = [
            *answer_rows(trial, (), self._rubric.is_general),
            *award_rows(self._question, trial, ()),
            *(field("text", (name,), getattr(trial, name), optional) for name in ("note", "context")),
        ]
        rows = [replace(row, hint=_HINTS.get(row.at, row.hint)) for row in rows]
        faults = [Finding(("awards",), fault) for fault in award_faults(self._question, trial.awards)]
        self.form.show(rows, faults, at)


class _TrialForm(Form):
    def action_enter(self) -> None:
        if self.row.at == ("answer",):
            self.call_next(self.run_action, "screen.grade")
        else:
            super().action_enter()
