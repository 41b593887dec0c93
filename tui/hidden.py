"""Telling a person about the answers that are hidden until they have labelled them."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from textual.binding import Binding

from judgekit.display import counted

from .dialogs import Confirm

if TYPE_CHECKING:
    from .app import JudgekitApp

SHOW_HIDDEN = Binding(
    "h", "show_hidden", "Show hidden", tooltip="Show the answers that you have yet to label"
)


def hidden_notice(count: int) -> str:
    return f"Hidden until you label them: {counted(count, 'answer')} in your calibration set."


def offer_hidden(app: "JudgekitApp", count: int, then: Callable[[], object]) -> None:
    def show(_: bool) -> None:
        app.workspace.shows_unlabelled = True
        then()

    warning = "Once you have seen an answer's verdict, your label on it no longer counts towards agreement."
    app.ask(
        Confirm("Show the hidden answers?", hidden_notice(count), "", warning, yes="Show", no="Keep hidden"),
        show,
    )
