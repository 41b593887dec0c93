"""Label: a calibration set, one answer at a time, blind."""

from functools import partial
from typing import TYPE_CHECKING, ClassVar

from textual.binding import BindingType

from judgekit.display import counted
from judgekit.errors import JudgekitError
from judgekit.review.labelling import Sitting
from judgekit.review.labelling_forms import AnswerForm, PairForm
from judgekit.review.labelling_sets import PACK, Offer, next_set, offer_to_draw
from judgekit.store.runs import Run, all_runs

from . import label_text
from .dialogs import AskText, Choose
from .label_keys import HOW_TO_LABEL, LABEL_KEYS
from .label_view import FormPane, LabelView
from .marking_page import NOTHING_GRADED, MarkingPage
from .paragraphs import Paragraph, paragraph
from .text_pane import TextPane

if TYPE_CHECKING:
    from judgekit.calibrate.measure import Calibration


class LabelScreen(MarkingPage[LabelView]):
    HEADING = "Label"
    HELP = HOW_TO_LABEL
    BINDINGS: ClassVar[list[BindingType]] = LABEL_KEYS

    def __init__(self) -> None:
        super().__init__(LabelView())
        self.sitting: Sitting | None = None
        self._offer: Offer | None = None
        self._agreement: list[Paragraph] = []
        self._has_next_set = False
        self.add_class("ended")

    def on_mount(self) -> None:
        if (store := self.app.workspace.store) and all_runs(store):
            self.store = store
            self.app.with_rater(self._open_for, self.action_back)
        else:
            self._finish(NOTHING_GRADED)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        sitting = self.sitting
        form = sitting.form if sitting and not sitting.at_end else None
        done = bool(sitting and not form and not sitting.left)
        possible = {
            "carry_on": not form and (not done or self._has_next_set) if sitting else bool(self._offer),
            "agreement": done and not self._agreement and PACK not in self._working.run.settings,
            "save": isinstance(form, AnswerForm)
            and (len(form.parts) > 1 or not form.parts[0].all_or_nothing),
            "decide": isinstance(form, AnswerForm) or bool(form and form.question.gate),
            "points": isinstance(form, AnswerForm) and not all(part.all_or_nothing for part in form.parts),
            "prefer": isinstance(form, PairForm),
            "go": bool(sitting and (sitting.position if parameters == (-1,) else form)),
            "undo": bool(sitting and (form or not self._agreement)),
            "draw": done and bool(self._offer),
        }
        return possible.get(action, bool(form) or action not in ("digit", "note", "read_on", "zoom"))

    def action_decide(self, yes: bool) -> None:
        self._working.form.decide(yes)
        self._marked()

    def action_digit(self, digit: int) -> None:
        self._working.form.type_digit(digit)
        self._marked()

    action_points = action_prefer = action_digit

    def action_give(self, points: int) -> None:
        if isinstance(form := self._working.form, AnswerForm):
            form.give(points)
            self._marked()

    def action_move(self, direction: int) -> None:
        self.view.move(direction)

    def action_save(self) -> None:
        sitting = self._working
        form, number = sitting.form, sitting.position + 1
        try:
            ready = form.confirm()
        finally:
            self.view.draw_marks()
        if ready:
            saved = label_text.in_brief(form.question, sitting.save())
            self._show(f"Saved number {number:,}: {saved}.")

    def action_go(self, step: int) -> None:
        self._working.go(step)
        self._show()

    def action_undo(self) -> None:
        sitting = self._working
        before = list(sitting.labels.values())
        sitting.undo()
        self._show("Cleared." if before == list(sitting.labels.values()) else "Took back your last label.")

    def action_note(self) -> None:
        sitting = self._working

        def noted(note: str) -> None:
            sitting.set_note(note)
            self.view.draw_marks()
            self.say("Saved your note." if sitting.given else "Your note will be saved with this label.")

        self.app.ask(AskText("A note on this answer", value=sitting.form.note or "", optional=True), noted)

    def action_carry_on(self) -> None:
        if (sitting := self.sitting) is None:
            self.action_draw()
        elif sitting.left:
            sitting.go_to_unlabelled()
            self._show()
        else:
            self._open_for(sitting.rater)

    def action_agreement(self) -> None:
        sitting = self._working
        sitting.unblind()
        self._agreement = [paragraph("Working out the agreement…")]
        self._show()
        self.app.in_background(partial(self._measure, sitting.run), partial(self._measured, sitting))

    def action_draw(self) -> None:
        offer = self._offer
        assert offer

        def draw(option: int) -> None:
            offer.take(self.store, offer.sizes[option])
            self.app.with_rater(self._open_for)

        what = "answer" if offer.run.kind == "pointwise" else "pair"
        why = "They are drawn at random. More labels give a surer figure, and you can add to them later."
        self.app.ask(Choose("How many?", why, options=[counted(size, what) for size in offer.sizes]), draw)

    def unsaved(self) -> str | None:
        if not (self.sitting and self.sitting.unsaved):
            return None
        numbers = ", ".join(str(position + 1) for position in self.sitting.unsaved)
        return f"Your marks or note on number {numbers} are not saved. All your other labels are."

    async def on_form_pane_picked(self, event: FormPane.Picked) -> None:
        if self.sitting and not self.sitting.at_end:
            self.sitting.form.move_to(event.row)
            word = event.choice
            await self.app.run_action(f"give({word})" if word.isdigit() else f"decide({word == 'Yes'})", self)

    def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        if not event.tag.isdigit():
            if not event.tag.startswith("choices:"):
                self.app.simulate_key(event.tag.removeprefix("prefer:"))
        elif self.sitting and not self.sitting.at_end:
            self.sitting.form.move_to(int(event.tag))
            self.view.draw_marks()

    @property
    def _working(self) -> Sitting:
        assert self.sitting
        return self.sitting

    def _open_for(self, rater: str) -> None:
        sample = next_set(self.store, rater)
        self.sitting, self._agreement = Sitting(self.store, sample, rater) if sample else None, []
        if sample:
            self._show()
        else:
            self._offer = offer_to_draw(self.store)
            self._finish(*label_text.no_set(self._offer))

    def _marked(self) -> None:
        if self._working.form.needs_no_confirming:
            self.action_save()
        else:
            self.view.draw_marks()

    def _show(self, message: str = "") -> None:
        sitting = self._working
        self.say(message)
        if sitting.at_end:
            self._offer = offer_to_draw(self.store)
            following = None if sitting.left else next_set(self.store, sitting.rater)
            self._has_next_set = bool(following and Sitting(self.store, following, sitting.rater).left)
            self._finish(*label_text.ending(sitting, self._agreement, self._has_next_set, self._offer))
        else:
            self.view.show(sitting.case, sitting.form)
            self._carry_on()
            self.set_heading(f"Label {sitting.position + 1:,} of {len(sitting.items):,}, as {sitting.rater}")
            if sitting.has_seen_verdict(sitting.items[sitting.position].seen):
                self.say(f"{message} You have seen the judge's side, so a label here is not counted.", "warn")
            self.refresh_bindings()
        self.set_heading(status=label_text.progress(sitting))

    def _measure(self, run: Run) -> "Calibration":
        from judgekit.calibrate.measure import calibrate_run

        with self.app.workspace.connect() as store:
            return calibrate_run(store, run)

    def _measured(self, sitting: Sitting, found: "Calibration | JudgekitError") -> None:
        if isinstance(found, JudgekitError):
            self.app.tell(found)
        if self.is_attached and sitting is self.sitting:
            failed = isinstance(found, JudgekitError)
            self._agreement = [] if failed else list(label_text.agreement(found, sitting.rater))  # type: ignore[arg-type]
            if sitting.at_end:
                self._show()
