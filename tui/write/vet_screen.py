"""Vet: a drafted question beside its source and its tests, and one key for each decision."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from judgekit.authoring.changes import next_unvetted
from judgekit.authoring.vetting import edited_since_tests, unvetted
from judgekit.display import counted
from judgekit.errors import InputError, JudgekitError
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Evidence, Question

from ..dialogs import AskText, Confirm
from ..page import Page
from ..paragraphs import Piece, one_line, paragraph
from ..text_pane import TextPane
from .drafts import Drafts
from .panes import Panes
from .vet_view import WIDE, VetView
from .words import reworded


class VetScreen(Page):
    HEADING = "Vet"
    HELP = """
    A model drafted these questions. Read each against its source, where the words that it quotes are marked.
    Is the question fair with no document at hand? Is the gate what any right answer must say?
    Does the source bear it out?

    The tests are hints. Closed book: a model answered with no documents, and should miss the gate. The judge
    also marked the reference, a full answer, a bare pass and a near miss, to see whether the marking tells them apart.

    Each decision is saved to the rubric at once, with your edits, and an acceptance with your name.
    You can go on to other questions while the model works.
    """
    AUTO_FOCUS = "#draft"
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide"), (170, "-widest")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "accept", "Accept", tooltip="Accept it, and go on to the next"),
        Binding("e", "edit", "Edit", tooltip="Edit it in the form. Esc comes back"),
        Binding("r", "redraft", "Redraft", tooltip="Say what is wrong, and have the model write it again"),
        Binding("x", "reject", "Reject", tooltip="Remove it, and never have it drafted again"),
        Binding("n,right", "turn(1)", "Next", tooltip="Go to the next draft, and decide later"),
        Binding("p,left", "turn(-1)", "Previous"),
        Binding("z,ctrl+z", "undo", "Undo"),
        Binding("t", "test", "Test", tooltip="Run the tests on the question as it now stands"),
        Binding(
            "s", "sources", "Sources", tooltip="Search the documents, to attach a passage or draft from it"
        ),
        # Under a key of its own, since Tab would come first in the bar.
        Binding(
            "f6",
            "app.focus_next",
            "Pane",
            key_display="tab",
            tooltip="Go to the next pane. The arrows and Space scroll it",
        ),
        Binding("space", "scroll", show=False),
        Binding("escape", "stop", "Stop", tooltip="Stop the model"),
        Binding("escape", "back", "Rubric", tooltip="Go to the whole rubric"),
    ]
    DEFAULT_CSS = "VetScreen ToastRack { margin-bottom: 2; }"

    def __init__(
        self,
        panes: Panes,
        drafts: Drafts,
        index: int,
        edit: Callable[[int], None],
        sources: Callable[[], None],
    ) -> None:
        super().__init__()
        self._panes, self._drafts, self._edit, self._sources = panes, drafts, edit, sources
        self._index = index
        self._comments: dict[str, str] = {}
        """By question id, for trying again."""
        self._news: Piece = ""
        self._shown: Question | None = None
        self._attached: list[Evidence] = []
        self._view = VetView()

    def body(self) -> ComposeResult:
        yield self._view

    def on_mount(self) -> None:
        self._finished_before, self._drafts.finished = self._drafts.finished, self._finished
        self._panes.checked = self._draw
        self._go(self._index)
        self.set_interval(1, self._tick)

    def on_resize(self) -> None:
        self._draw()
        self._view.recentre()

    def on_screen_resume(self) -> None:
        self._draw()

    def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        self._go(int(event.tag))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        question = self._shown
        if action in ("accept", "edit", "redraft", "reject", "turn", "test") and question is None:
            return False
        return {
            "stop": bool(self._drafts.job),
            "accept": bool(question and question.unvetted),
            "test": bool(question and _needs_testing(question)),
        }.get(action, True)

    def action_accept(self) -> None:
        question = self._question

        def accept(expert: str) -> None:
            self._on_from(self._drafts.accept(question, expert), f"Accepted {question.id}.")

        self._drafts.require_idle(question)
        if errors := [reworded(each) for each in self._findings if each.severity == "error"]:
            asking = Confirm(
                f"{question.id} has {counted(len(errors), 'error')}", *errors, yes="Accept it anyway"
            )
            self.app.ask(asking, lambda _: self.app.with_rater(accept))
        else:
            self.app.with_rater(accept)

    def action_reject(self) -> None:
        question = self._question
        self._on_from(self._drafts.reject(question), f"Rejected {question.id}.")

    def action_edit(self) -> None:
        self._drafts.require_idle(self._question)
        self._close()
        self._edit(self._index)

    def action_redraft(self) -> None:
        question = self._question

        def commented(comment: str) -> None:
            self._comments[question.id] = comment
            self._drafts.redraft(question, comment)
            self._say("")

        self._drafts.require_idle()
        about = f"What should change? The model {self._drafts.model} gets the passage, this draft and your comment."
        self.app.ask(
            AskText(f"Redraft {question.id}", about, value=self._comments.get(question.id, "")), commented
        )

    def action_test(self) -> None:
        self._drafts.retest(self._question)
        self._say("")

    def action_stop(self) -> None:
        self._drafts.stop()
        self._say("Stopped. Nothing was changed.")

    def action_undo(self) -> None:
        self._go(self._drafts.undo(), "Undone.")

    def action_turn(self, by: int) -> None:
        drafted = self._drafted
        self._go(drafted[(drafted.index(self._index) + by) % len(drafted)])

    def action_sources(self) -> None:
        self._panes.show(("questions", self._index))
        self._sources()

    def action_scroll(self) -> None:
        pane = self.focused or self._view
        at_end = pane.scroll_y >= pane.max_scroll_y
        pane.scroll_to(y=0 if at_end else pane.scroll_y + pane.size.height - 1, animate=False)

    def action_back(self) -> None:
        self._close()

    def _close(self) -> None:
        if self.is_active:
            self._drafts.finished, self._panes.checked = self._finished_before, None
            self.dismiss()

    @property
    def _question(self) -> Question:
        if self._shown is None:
            raise InputError("There is no drafted question.")
        return self._shown

    @property
    def _drafted(self) -> list[int]:
        return [index for index, each in enumerate(self._panes.rubric.questions) if each.drafted]

    @property
    def _findings(self) -> list[Finding]:
        return [each for each in self._panes.findings if each.location[:2] == ("questions", self._index)]

    def _on_from(self, index: int, news: str) -> None:
        following = next_unvetted(self._panes.rubric, index)
        self._go(index if following is None else following, f"{news} z undoes that.")

    def _go(self, index: int, news: Piece = "") -> None:
        index = min(self._drafted, key=lambda each: abs(each - index), default=0)
        self._attached = []
        self._index, self._news, self._shown = index, news, None
        self._panes.show(("questions", index))

    def _say(self, news: Piece) -> None:
        self._news = news
        self._draw()

    def _finished(self, news: str | JudgekitError, index: int | None) -> None:
        if isinstance(news, JudgekitError):
            return self._say((str(news), "bad"))
        if index is not None and self.is_active and not (self._shown and self._shown.unvetted):
            return self._go(index, (f"{news} z undoes that.", "good"))
        return self._say((news + " z undoes that." * (index is not None), "good"))

    def _tick(self) -> None:
        if self.is_active:
            # `author` may still be adding to the file.
            self._panes.catch_up()
            self._draw_news()

    def _draw(self) -> None:
        rubric, drafted = self._panes.rubric, self._drafted
        same = [each for each in drafted if self._shown and rubric.questions[each].id == self._shown.id]
        self._index = min(same or drafted, key=lambda each: abs(each - self._index), default=0)
        question = rubric.questions[self._index] if drafted else None
        before, self._shown = self._shown, question
        if before and question and _gained_evidence(before, question):
            self._attached, self._news = question.evidence[len(before.evidence) :], "Attached. z undoes that."
        place = (
            f": {question.id}, draft {drafted.index(self._index) + 1} of {len(drafted)}" if question else ""
        )
        unsaved = ", unsaved changes" if self._panes.keeper.unsaved else ""
        self.set_heading(f"Vet{place}", f"{len(unvetted(rubric))} to vet{unsaved}")
        if question is None:
            self._view.show_nothing()
        else:
            self._view.show(rubric, question, self._findings, self._panes.citations.known, self._attached)
        self._draw_news()
        self.refresh_bindings()

    def _draw_news(self) -> None:
        lines = [paragraph(self._news)] if self._news else []
        if job := self._drafts.job:
            lines.append(paragraph((f"{job}. ", "key"), ("Esc stops it. ", "muted"), one_line(job.notice)))
        elif not self._drafted:
            lines.append(paragraph(("s finds a passage to draft from.", "muted")))
        elif not unvetted(self._panes.rubric):
            lines.append(paragraph(("Every draft is vetted. ", "good"), "Esc goes to the rubric."))
        self._view.say(lines)


def _needs_testing(question: Question) -> bool:
    tests = question.drafted.tests if question.drafted else []
    return not tests or edited_since_tests(question) or any(test.result == "unscored" for test in tests)


def _gained_evidence(before: Question, after: Question) -> bool:
    kept = after.evidence[: len(before.evidence)]
    return before.question == after.question and kept == before.evidence != after.evidence
