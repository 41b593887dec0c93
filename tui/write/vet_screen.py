"""Vet: a drafted question beside its source and its tests, and one key for each decision."""

from collections.abc import Callable
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.content import Content

from judgekit.authoring.changes import next_unvetted
from judgekit.authoring.vetting import edited_since_tests, unvetted
from judgekit.display import counted
from judgekit.errors import InputError, JudgekitError
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Evidence, Question

from ..dialogs import AskText, Confirm
from ..page import Page
from ..paragraphs import Paragraph, Piece, one_line, paragraph
from ..text_pane import TextPane
from . import vet_text
from .drafts import Drafts
from .panes import Panes
from .words import reworded


class _Source(TextPane):
    def centre_quote(self) -> None:
        """What comes after a quote matters as much as what comes before."""
        self.scroll_to(y=self.max_scroll_y, animate=False, immediate=True)
        self.reveal_look("mark")
        self.reveal_look("chosen")
        if self.scroll_y < self.max_scroll_y:
            self.scroll_relative(y=-(self.size.height // 4), animate=False, immediate=True)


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
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide"), (170, "-widest")]  # noqa: RUF012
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
    DEFAULT_CSS = """
    VetScreen {
        & #banner { height: auto; max-height: 6; }
        & ToastRack { margin-bottom: 2; }
        & #news { height: auto; max-height: 3; }
        & Horizontal > TextPane { width: 1fr; }
        & #list { display: none; max-width: 36; }
        &.-widest #list { display: block; }
        &.-narrow #tests { display: none; }
    }
    """

    def __init__(
        self, panes: Panes, drafts: Drafts, index: int, edit: Callable[[], None], sources: Callable[[], None]
    ) -> None:
        super().__init__()
        self._panes, self._drafts, self._edit, self._sources = panes, drafts, edit, sources
        self._index, self._comment = index, ""
        self._news: Piece = ""
        self._shown: Question | None = None
        self._attached: list[Evidence] = []
        self._drawn: dict[TextPane, list[Paragraph]] = {}
        self._banner, self._news_pane = (
            TextPane(id="banner", classes="bare"),
            TextPane(id="news", classes="bare"),
        )
        self._list, self._draft = TextPane(title="Drafts", id="list"), TextPane(title="Draft", id="draft")
        self._source, self._tests = _Source(title="Source"), TextPane(title="Tests", id="tests")
        self._banner.can_focus = self._news_pane.can_focus = self._list.can_focus = False

    def body(self) -> ComposeResult:
        yield self._banner
        yield Horizontal(self._list, self._draft, self._source, self._tests)
        yield self._news_pane

    def on_mount(self) -> None:
        self._finished_before, self._drafts.finished = self._drafts.finished, self._finished
        self._panes.checked = self._draw
        self._go(self._index)
        self.set_interval(1, self._tick)

    def on_resize(self) -> None:
        self._draw()
        self.call_after_refresh(self._source.centre_quote)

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
        self._edit()

    def action_redraft(self) -> None:
        question = self._question

        def commented(comment: str) -> None:
            self._comment = comment
            self._drafts.redraft(question, comment)
            self._say("")

        self._drafts.require_idle()
        about = f"What should change? The model {self._drafts.model} gets the passage, this draft and your comment."
        self.app.ask(AskText(f"Redraft {question.id}", about, value=self._comment), commented)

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
        self._sources()

    def action_scroll(self) -> None:
        pane = self.focused or self._draft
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
        self._comment, self._attached = self._comment if index == self._index else "", []
        self._index, self._news, self._shown = index, news, None
        self._panes.show(("questions", index))
        self._draft.scroll_home(animate=False, immediate=True)

    def _say(self, news: Piece) -> None:
        self._news = news
        self._draw()

    def _finished(self, news: str | JudgekitError, index: int | None) -> None:
        if isinstance(news, JudgekitError):
            return self._say((str(news), "bad"))
        self._comment = ""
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
        if (
            before
            and question
            and question.evidence[: len(before.evidence)] == before.evidence != question.evidence
        ):
            self._attached, self._news = question.evidence[len(before.evidence) :], "Attached. z undoes that."
        place = (
            f": {question.id}, draft {drafted.index(self._index) + 1} of {len(drafted)}" if question else ""
        )
        unsaved = ", unsaved changes" if self._panes.keeper.unsaved else ""
        self.set_heading(f"Vet{place}", f"{len(unvetted(rubric))} to vet{unsaved}")
        self._fill(self._list, [self._listed(index) for index in drafted], keep_place=True)
        self._list.reveal(str(self._index))
        self._draw_news()
        self.refresh_bindings()
        if question is None:
            invitation = paragraph(
                "This rubric has no drafted question. s finds a passage to draft one from."
            )
            for pane in (self._banner, self._draft, self._source, self._tests):
                self._fill(pane, [invitation] * (pane is self._banner))
            return
        tests = list(vet_text.tests(question, rubric.total_of(question)))
        below = [paragraph(), paragraph(("Tests", "key")), *tests] if self.app.size.width < 120 else []
        self._fill(
            self._banner,
            [paragraph(*vet_text.standing(question)), *vet_text.headlines(question, self._findings)],
        )
        self._fill(self._draft, [*vet_text.draft(question), *below])
        self._fill(self._tests, tests)
        self._source.border_subtitle = Content(vet_text.cited(question))
        if self._fill(
            self._source, list(vet_text.source(question, self._panes.citations.known, self._attached))
        ):
            self.call_after_refresh(self._source.centre_quote)

    def _draw_news(self) -> None:
        lines = [paragraph(self._news)] if self._news else []
        if job := self._drafts.job:
            lines.append(paragraph((f"{job}. ", "key"), ("Esc stops it. ", "muted"), one_line(job.notice)))
        elif self._drafted and not unvetted(self._panes.rubric):
            lines.append(paragraph(("Every draft is vetted. ", "good"), "Esc goes to the rubric."))
        self._news_pane.display = bool(lines)
        self._fill(self._news_pane, lines)

    def _listed(self, index: int) -> Paragraph:
        question = self._panes.rubric.questions[index]
        title = vet_text.listed(question)
        sign: Piece = "  " if question.unvetted else ("✓ ", "good")
        return paragraph(sign, (title, "chosen" if index == self._index else "plain"), tag=str(index))

    def _fill(self, pane: TextPane, lines: list[Paragraph], *, keep_place: bool = False) -> bool:
        """A pane whose text is the same stays where it was scrolled to."""
        if changed := self._drawn.get(pane) != lines:
            self._drawn[pane] = lines
            pane.show(*lines, keep_place=keep_place)
        return changed


def _needs_testing(question: Question) -> bool:
    tests = question.drafted.tests if question.drafted else []
    return not tests or edited_since_tests(question) or any(test.result == "unscored" for test in tests)
