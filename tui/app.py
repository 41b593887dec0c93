"""The app. It opens screens, and imports each only then, so that the first appears quickly."""

import os
import traceback
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any, ClassVar, Literal, Protocol, TypeVar, runtime_checkable

from rich.text import Text
from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.screen import Screen

from judgekit.display import printable
from judgekit.errors import JudgekitError

from .dialogs import AskText, Dialog
from .home import HomeScreen
from .key_order import KeyOrder
from .preferences import recall, remember
from .workspace import Workspace

T = TypeVar("T")

Place = Literal["home", "write", "review", "label", "results"]

DARK, LIGHT = "textual-dark", "textual-light"


@runtime_checkable
class HoldsWork(Protocol):
    """A screen with work that quitting could lose, even while other screens lie over it."""

    def before_quit(self, then: Callable[[], object]) -> None:
        """Call `then` once nothing would be lost. To stay, never call it."""


class JudgekitApp(App[None]):
    """Home lies under every other screen, so a screen that dismisses itself goes back there."""

    TITLE = "judgekit"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+t", "switch_colours", "Switch between light and dark", show=False, priority=True),
        Binding("ctrl+q", "quit", "Quit", show=False, priority=True),
    ]

    def __init__(self, workspace: Workspace, start: Place = "home") -> None:
        super().__init__()
        self.workspace = workspace
        self.key_order = KeyOrder(self)
        self._start = start
        self.HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]
        self.animation_level = "none"
        workspace.rater = workspace.rater or recall("rater")
        on_white = os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
        self.theme = LIGHT if (recall("theme") or (LIGHT if on_white else DARK)) == LIGHT else DARK

    def get_default_screen(self) -> Screen[Any]:
        return HomeScreen()

    def on_mount(self) -> None:
        self.action_open(self._start)

    async def on_event(self, event: events.Event) -> None:
        typed = isinstance(event, events.Key | events.Paste) and not event.is_forwarded
        if not typed or self.key_order.admits(event):
            await super().on_event(event)

    def on_unmount(self) -> None:
        self.workspace.close()

    async def action_quit(self) -> None:
        holders = [screen for screen in self.screen_stack if isinstance(screen, HoldsWork)]

        def ask_next() -> None:
            if holders:
                holders.pop().before_quit(ask_next)
            else:
                self.exit()

        ask_next()

    def action_open(self, place: Place) -> None:
        match place:
            case "write":
                from .write.screen import WriteScreen

                self.push_screen(WriteScreen(self.workspace.rubric_path))
            case "review":
                from .review_screen import ReviewScreen

                self.push_screen(ReviewScreen())
            case "label":
                from .label_screen import LabelScreen

                self.push_screen(LabelScreen())
            case "results":
                from .results_runs import RunsScreen

                self.push_screen(RunsScreen())

    def with_rater(
        self, then: Callable[[str], object], cancelled: Callable[[], object] | None = None
    ) -> None:
        """Call `then` with the person's name: at once if it is known, and otherwise after asking for it."""
        if self.workspace.rater:
            self._explaining(then, self.workspace.rater)
        else:
            self.ask_rater(then, cancelled)

    def ask_rater(self, then: Callable[[str], object], cancelled: Callable[[], object] | None = None) -> None:
        def named(name: str | None) -> None:
            if name:
                self.workspace.rater = name
                remember("rater", name)
                self._explaining(then, name)
            elif cancelled:
                cancelled()

        why = "Your rulings, labels and vetting are kept under this name. It is remembered on this computer."
        self.push_screen(AskText("What is your name?", why, value=self.workspace.rater or ""), named)

    def tell(self, message: str | JudgekitError) -> None:
        """A passing message, or an error. Unlike `notify`, it may hold users' text."""
        failed = isinstance(message, JudgekitError)
        self.notify(
            printable(str(message)),
            severity="error" if failed else "information",
            timeout=12 if failed else 4,
            markup=False,
        )

    def in_background(
        self, work: Callable[[], T], then: Callable[[T | JudgekitError], object], *, wait: bool = False
    ) -> None:
        """Run `work` in a thread, and hand its result or its error to `then`. Quitting waits only if asked to."""

        def run() -> None:
            result: T | JudgekitError
            try:
                result = work()
            except JudgekitError as error:
                result = error
            except Exception as bug:
                self.call_later(_raise, bug)
                return
            with suppress(RuntimeError):
                self.call_later(then, result)

        Thread(target=run, daemon=not wait).start()

    def ask(self, dialog: Dialog[T], then: Callable[[T], object]) -> None:
        """Call `then` with the answer, unless that is Cancel or No."""

        def answered(answer: T | None) -> None:
            if answer is not None and answer is not False:
                self._explaining(then, answer)

        self.push_screen(dialog, answered)

    def _explaining(self, then: Callable[[T], object], answer: T) -> None:
        try:
            then(answer)
        except JudgekitError as error:
            self.tell(error)

    async def run_action(self, *arguments: Any, **options: Any) -> bool:
        """A JudgekitError that escapes from a key's action is shown, and the app carries on."""
        try:
            return await super().run_action(*arguments, **options)
        except JudgekitError as error:
            self.tell(error)
            return True

    def get_key_display(self, binding: Binding) -> str:
        """Some fonts have no sign for Enter."""
        return super().get_key_display(binding).replace("⏎", "enter")

    def _fatal_error(self) -> None:
        # Textual's own traceback prints local variables, which could hold a key.
        self.panic(Text(printable(traceback.format_exc())))

    def action_switch_colours(self) -> None:
        self.theme = DARK if self.theme == LIGHT else LIGHT
        remember("theme", self.theme)


def _raise(bug: Exception) -> None:
    raise bug
