"""Write: a rubric as a form, checked as it is typed."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from judgekit.authoring.changes import next_unvetted
from judgekit.display import counted
from judgekit.errors import JudgekitError
from judgekit.rubric import edits
from judgekit.rubric.model import Fixture
from judgekit.rubric.places import value_at

from ..dialogs import Confirm, Notice
from ..page import Page
from ..text_pane import TextPane
from . import summary
from .drafts import Drafts
from .editing import EditingPanes
from .keeping import Keeper
from .outline import page_number


class WriteScreen(Page):
    HEADING = "Write"
    HELP = """
    A rubric says how answers earn points. Each question is marked by a few components, whose points sum to
    its total. One of them is the gate: an answer that misses it scores 0.

    Type in a field, and go on with Enter, Tab or the arrows. Space changes a switch. Ctrl+J starts a new line.
    PgUp and PgDn go from question to question.
    Add, Copy, Delete and Move act on what the cursor is in: an entry, a component, a fixture, or else the question.

    ✗ marks an error, ! advice, and ? a question that a model drafted and nobody has vetted.
    You can save at any time, and work that is not yet
    saved is offered back after a crash.
    """
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide"), (170, "-widest")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+p", "prompt", "Prompt", tooltip="Read what the judge is told"),
        Binding("ctrl+r", "try", "Try", tooltip="Try an answer on the judge"),
        Binding(
            "ctrl+f", "sources", "Sources", tooltip="Search the documents, to quote one or draft from it"
        ),
        Binding("ctrl+k", "start_vetting", "Vet", tooltip="Vet the questions that a model drafted"),
        Binding("ctrl+s", "save", "Save"),
        Binding("escape,ctrl+k", "resume_vetting", "Back to Vet"),
        Binding("escape", "back", "Back"),
    ]
    DEFAULT_CSS = "WriteScreen ToastRack { margin-bottom: 4; }"

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._trial = Fixture(answer="", awards={})
        self._refusal: str | None = None
        try:
            self.panes = EditingPanes(Keeper(self.app, path))
        except JudgekitError as error:
            self._refusal = str(error)

    @cached_property
    def drafts(self) -> Drafts:
        return Drafts(self.panes)

    def body(self) -> ComposeResult:
        if self._refusal:
            advice = "Put this right in a text editor, then open it again. The file is unchanged."
            yield TextPane(self._refusal, "", advice, title="This file cannot be opened")
        else:
            yield self.panes

    def on_mount(self) -> None:
        if self._refusal:
            return
        keeper = self.panes.keeper
        if keeper.document.grading_key:
            self.app.tell(
                f"This is a Groundtruth key. It is left alone, and saving makes {keeper.document.path}."
            )
        if (
            not keeper.offer_draft(self.panes.go)
            and (index := next_unvetted(self.panes.rubric, 0)) is not None
        ):
            self._vet(index)

    def before_quit(self, then: Callable[[], object]) -> None:
        def stop(_: bool) -> None:
            self.drafts.stop()
            self.before_quit(then)

        if self._refusal:
            then()
        elif self.drafts.job and isinstance(self.app.screen, Confirm):
            self.app.bell()
        elif job := self.drafts.job:
            self.app.ask(Confirm(f"{job.title} is under way", yes="Stop it, and leave", no="Stay"), stop)
        else:
            self.panes.keeper.before_leaving(then)

    def on_unmount(self) -> None:
        if not self._refusal:
            self.panes.keeper.close(self.panes.form.row.at)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if self._refusal:
            return action not in ("prompt", "try", "save", "sources", "start_vetting", "resume_vetting")
        if action == "start_vetting":
            has_drafts = self.drafts.job or any(question.drafted for question in self.panes.rubric.questions)
            return bool(has_drafts) and not self.panes.came_from_vetting
        return action != "resume_vetting" or self.panes.came_from_vetting

    def action_back(self) -> None:
        self.before_quit(self._leave)

    def action_vet(self) -> None:
        self.panes.settle()
        rubric, here = self.panes.rubric, max(page_number(self.panes.page) - 1, 0)
        waiting = None if self.panes.page and rubric.questions[here].drafted else next_unvetted(rubric, here)
        self._vet(here if waiting is None else waiting)

    action_start_vetting = action_vet

    def action_resume_vetting(self) -> None:
        if not self.panes.form.drop_fault():
            self.action_vet()

    def action_sources(self) -> None:
        from .sources_screen import SourcesScreen

        self.panes.settle()
        drafting = self.action_vet if self.is_active else lambda: None
        self.app.push_screen(SourcesScreen(self.panes, self.drafts, drafting))

    def _vet(self, index: int) -> None:
        from .vet_screen import VetScreen

        def edit(index: int) -> None:
            self.panes.came_from_vetting = True
            self.panes.go(("questions", index, "question"))

        self.panes.came_from_vetting = False
        self.app.push_screen(VetScreen(self.panes, self.drafts, index, edit, self.action_sources))

    def action_prompt(self) -> None:
        self.app.push_screen(
            Notice("What the judge is told", *summary.prompt(self.panes.rubric, self.panes.page))
        )

    def action_try(self) -> None:
        from .try_screen import TryScreen, require_fit_to_try

        self.panes.settle()
        page = self.panes.page or (("questions", 0) if self.panes.rubric.questions else ())

        def closed(trial: Fixture, keep: bool) -> None:
            self._trial = Fixture(answer="", awards={}) if keep else trial
            if keep:
                at = (*page, "fixtures", len(value_at(self.panes.rubric, page).fixtures))
                self.panes.record(edits.add(self.panes.rubric, at, trial), at)
                self.app.tell(f"Kept as fixture {int(at[-1]) + 1}.")

        require_fit_to_try(self.panes.rubric, page)
        self.app.push_screen(TryScreen(self.panes.rubric, page, self._trial, closed))

    def action_save(self) -> None:
        def saved() -> None:
            self.panes.show(self.panes.form.row.at)
            errors = sum(finding.severity == "error" for finding in self.panes.findings)
            left = f" Fix {counted(errors, 'error')} before grading." if errors else ""
            self.app.tell(f"{self.panes.keeper.document.path} is up to date.{left}")

        self.panes.settle()
        self.panes.keeper.save(saved)

    def _leave(self) -> None:
        self.dismiss()
