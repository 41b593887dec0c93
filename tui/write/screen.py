"""Write: a rubric as a form, checked as it is typed."""

from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType

from judgekit.display import counted
from judgekit.errors import JudgekitError
from judgekit.rubric import edits
from judgekit.rubric.model import Fixture
from judgekit.rubric.places import value_at

from ..dialogs import Notice
from ..page import Page
from ..text_pane import TextPane
from . import summary
from .editing import EditingPanes
from .keeping import Keeper


class WriteScreen(Page):
    HEADING = "Write"
    HELP = """
    A rubric says how answers earn points. Each question is marked by a few components, whose points sum to
    its total. One of them is the gate: an answer that misses it scores 0.

    Type in a field, and go on with Enter, Tab or the arrows. Space changes a switch. Ctrl+J starts a new line.
    PgUp and PgDn go from question to question.
    Add, Copy, Delete and Move act on what the cursor is in: an entry, a component, a fixture, or else the question.

    ✗ marks an error, which stops grading. ! marks advice. You can save at any time, and work that is not yet
    saved is offered back after a crash.
    """
    AUTO_FOCUS = ""
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide"), (170, "-widest")]  # noqa: RUF012
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+p", "prompt", "Prompt", tooltip="Read what the judge is told"),
        Binding("ctrl+r", "try", "Try", tooltip="Try an answer on the judge"),
        Binding("ctrl+s", "save", "Save"),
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
        # The app's own quit key goes before any screen's, so the question is put into its action.
        vars(self.app)["action_quit"] = lambda: keeper.before_leaving(self.app.exit)
        if keeper.document.grading_key:
            self.app.tell(
                f"This is a Groundtruth key. It is left alone, and saving makes {keeper.document.path}."
            )
        keeper.offer_draft(self.panes.go)

    def on_unmount(self) -> None:
        if not self._refusal:
            vars(self.app).pop("action_quit", None)
            self.panes.keeper.close(self.panes.form.row.at)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self._refusal and action in ("prompt", "try", "save"))

    def action_back(self) -> None:
        if self._refusal:
            super().action_back()
        else:
            self.panes.keeper.before_leaving(self._leave)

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
