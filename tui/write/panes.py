"""The list of questions, the form and the prompt, kept in step with the rubric."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.timer import Timer
from textual.widgets import Static

from judgekit.files.tree import Location
from judgekit.rubric import edits
from judgekit.rubric.lint import Finding
from judgekit.rubric.live_lint import LiveLint
from judgekit.rubric.model import Rubric
from judgekit.rubric.places import marking_place, value_at

from ..dialogs import AskText
from ..page import Page
from ..text_pane import TextPane
from . import summary
from .citations import Citations
from .form import Form
from .keeping import Keeper
from .outline import Outline, page_number, page_place
from .pages import ADD, page_rows
from .rows import Row, nearest

if TYPE_CHECKING:
    from ..app import JudgekitApp

CHECK_SECONDS = 0.25
PAUSE_SECONDS = 0.5


class Panes(Vertical):
    """It has the class `-listing` while the cursor is in the list, which in a narrow terminal hides the form."""

    app: "JudgekitApp"

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+g", "next_problem", "Problem", tooltip="Go to the next error or warning"),
        Binding("pageup", "turn(-1)", show=False),
        Binding("pagedown", "turn(1)", show=False),
        Binding("escape", "list", "Questions", tooltip="Go to the list of questions"),
    ]
    DEFAULT_CSS = """
    Panes #tally { height: 1; padding: 0 1; background: $foreground 5%; text-wrap: nowrap; }
    Panes Outline { width: 40; }
    Panes #prompt { width: 66; display: none; }
    .-widest Panes #prompt { display: block; }
    .-narrow Panes Outline { width: 1fr; display: none; }
    .-narrow Panes.-listing Outline { display: block; }
    .-narrow Panes.-listing Form { display: none; }
    """
    SCOPED_CSS = False

    def __init__(self, keeper: Keeper) -> None:
        super().__init__()
        self.keeper = keeper
        self.page: Location = ()
        self._lint, self.findings = LiveLint(), list[Finding]()
        self._check_soon: Timer | None = None
        self._pause: Timer | None = None
        self._heads: object = None
        self.citations = Citations(self.app, self.redraw)
        self.checked: Callable[[], None] | None = None
        """For a screen that lies over the panes, and follows them."""
        self.form, self._outline = Form(self._changed, self._left), Outline(self._draw_outline)
        self._tally, self._prompt = Static(id="tally"), TextPane(title="What the judge is told", id="prompt")
        self._prompt.can_focus = False

    @property
    def rubric(self) -> Rubric:
        return self.keeper.history.rubric

    @property
    def folder(self) -> Path:
        return self.keeper.document.path.parent

    def compose(self) -> ComposeResult:
        yield self._tally
        yield Horizontal(self._outline, self.form, self._prompt)

    def on_mount(self) -> None:
        self.show(("questions", 0) if self.keeper.document.rubric.questions else ())
        self.focus_on(listing=len(self.rubric.questions) > 1)

    def on_resize(self) -> None:
        self.call_after_refresh(self._check)

    def on_descendant_focus(self) -> None:
        self.set_class(self.screen.focused is self._outline, "-listing")

    async def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        await self.run_action(f"pick({event.tag})")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "list" or not self.has_class("-listing")

    def action_list(self) -> None:
        if self.form.drop_fault():
            return
        self._left(self.form.row)
        self.show(self.form.row.at)
        self.focus_on(listing=True)

    def action_edit(self) -> None:
        self.focus_on(listing=False)

    def action_turn(self, by: int) -> None:
        self.settle()
        wanted, last = max(page_number(self.page) + by, 0), len(self.rubric.questions)
        past_the_end = wanted > last > 0 and not self.has_class("-listing")
        self.show((*self.page, ADD) if past_the_end else page_place(min(wanted, last)))

    def action_find(self) -> None:
        def find(words: str | None) -> None:
            questions, start = self.rubric.questions, page_number(self.page)
            for index in [*range(start, len(questions)), *range(start)] if words else ():
                each = questions[index]
                if str(words).casefold() in f"{each.id} {each.title or ''} {each.question}".casefold():
                    return self.show(("questions", index))
            return self.app.tell(f"No question has {words!r} in it.") if words else None

        self.app.push_screen(AskText("Find a question by its id or its words"), find)

    def action_next_problem(self) -> None:
        self.settle()
        self._check()
        if not self.findings:
            return self.app.tell("There are no errors or warnings.")

        def position(at: Location) -> tuple[int, int]:
            rows = page_rows(self.rubric, marking_place(at))
            index = nearest(rows, at)
            return page_number(at), index + (rows[index].kind == "heading")

        here = (page_number(self.page), -1) if self.has_class("-listing") else position(self.form.row.at)
        places = sorted((position(finding.location), finding.location) for finding in self.findings)
        return self.go(next((at for order, at in places if order > here), places[0][1]))

    def go(self, at: Location) -> None:
        self.show(at)
        self.focus_on(listing=False)

    def focus_on(self, *, listing: bool) -> None:
        self.set_class(listing, "-listing")
        self.screen.set_focus(self._outline if listing else self.form.editor, scroll_visible=False)

    def show(self, at: Location) -> None:
        self.page = page_place(min(page_number(at), len(self.rubric.questions)))
        self._check(at if marking_place(at) == self.page else self.page)

    def redraw(self, *, reload: bool = False) -> None:
        """After a change that came from elsewhere. What is being typed stays, unless `reload`."""
        if not self.is_running:
            return
        if reload or page_number(self.page) > len(self.rubric.questions):
            self.show(self.form.row.at)
        else:
            self._check()

    def catch_up(self) -> None:
        if self.keeper.catch_up():
            self.redraw(reload=True)

    def _check(self, at: Location | None = None, *, typing: bool = False) -> None:
        """All that is too slow to do for each key."""
        if self._check_soon:
            self._check_soon.stop()
        self._check_soon = None
        self.findings = [*self._lint.findings(self.rubric), *self.citations.findings(self.rubric)]
        self.citations.look_up(self.rubric, self.folder, self.page)
        self._draw(at)
        if not typing:
            self._draw_sides()
        self.keeper.keep_draft(self.form.row.at)
        if self.checked:
            self.checked()

    def _draw_sides(self) -> None:
        self._draw_outline()
        if self._prompt.display:
            self._prompt.show(*summary.prompt(self.rubric, self.page), keep_place=True)

    def _draw(self, at: Location | None = None) -> None:
        own = [finding for finding in self.findings if marking_place(finding.location) == self.page]
        self.form.show(page_rows(self.rubric, self.page), own, at)
        tally, document = summary.tally(self.rubric, self.page, self.findings), self.keeper.document
        state = "unsaved changes" if self.keeper.unsaved else "saved" if document.exists else "new file"
        if (heads := (tally.plain, document.path, state)) != self._heads:
            self._heads = heads
            self._tally.update(tally, layout=False)
            self.query_ancestor(Page).set_heading(f"Write: {document.path.name}", state)

    def _draw_outline(self) -> None:
        self._outline.draw(self.rubric, self.findings, self.page)

    def action_pick(self, number: int) -> None:
        self.focus_on(listing=False)
        self.settle()
        self.show(page_place(number))

    def _left(self, row: Row) -> None:
        """An entry that is left blank goes."""
        if (
            row.kind == "entry"
            and not row.text.strip()
            and int(row.at[-1]) < len(value_at(self.rubric, row.at[:-1]))
        ):
            self.keeper.history.record(edits.remove(self.rubric, row.at), row.at, typing=True)
            self.show(row.at)

    def settle(self) -> None:
        self.form.require_settled()
        self._left(self.form.row)

    def record(self, rubric: Rubric, at: Location) -> None:
        self.keeper.history.record(rubric, at)
        self.show(at)

    def _changed(self, row: Row, value: Any) -> None:
        self.keeper.history.record(edits.change(self.rubric, row.at, value), row.at, typing=True)
        self._draw()
        self._check_soon = self._check_soon or self.set_timer(
            CHECK_SECONDS, partial(self._check, typing=True)
        )
        # Drawing the side panes takes longer than a key should, so it waits for a pause.
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(PAUSE_SECONDS, self._draw_sides)
