"""Home: what is waiting."""

from typing import ClassVar

from textual.binding import Binding, BindingType

from .page import Page


class HomeScreen(Page):
    HEADING = "judgekit"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("w", "app.open('write')", "Write"),
        Binding("l", "app.open('label')", "Label"),
        Binding("q", "app.quit", "Quit"),
    ]

    def action_back(self) -> None:
        pass
