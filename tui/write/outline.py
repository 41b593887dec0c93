"""The list of the form's pages: the rubric's own, then each question."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from judgekit.files.tree import Location
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Rubric
from judgekit.rubric.places import marking_place

from ..paragraphs import Piece, paragraph
from ..text_pane import TextPane
from .drawing import SIGNS, fitted
from .pages import ADD


def page_number(at: Location) -> int:
    return int(at[1]) + 1 if marking_place(at) else 0


def page_place(number: int) -> Location:
    return ("questions", number - 1) if number else ()


class Outline(TextPane, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,tab,right", "ask('edit')", "Edit"),
        Binding("slash", "ask('find')", "Find"),
        Binding("up", "ask('turn(-1)')", show=False),
        Binding("down", "ask('turn(1)')", show=False),
        Binding("pageup", "ask('turn(-15)')", show=False),
        Binding("pagedown", "ask('turn(15)')", show=False),
        Binding("home", "ask('turn(-1000000)')", show=False),
        Binding("end", "ask('turn(1000000)')", show=False),
    ]

    def __init__(self, resized: Callable[[], None]) -> None:
        super().__init__(title="Questions")
        self._resized = resized

    async def action_ask(self, action: str) -> None:
        """The panes carry it out, since the form must follow."""
        await self.app.run_action(action, self.query_ancestor("Panes"))

    def on_resize(self) -> None:
        self.call_after_refresh(self._resized)

    def draw(self, rubric: Rubric, findings: Sequence[Finding], page: Location) -> None:
        width = self.scrollable_content_region.width - 2
        if not self.display or width < 1:
            return
        signs: dict[int, Piece] = {
            number: ("? ", "warn") for number, each in enumerate(rubric.questions, 1) if each.unvetted
        }
        for finding in sorted(findings, key=lambda finding: finding.severity == "error"):
            signs[page_number(finding.location)] = SIGNS[finding.severity]
        titles = [f"The rubric: {rubric.name}"]
        titles += [
            f"{each.id}: {each.title or each.question[: 2 * width] or '(blank)'}" for each in rubric.questions
        ]
        chosen = page_number(page)
        lines = [
            paragraph(
                signs.get(number, "  "),
                (fitted(title, width), "chosen" if number == chosen else "plain"),
                tag=str(number),
            )
            for number, title in enumerate(titles)
        ]
        if rubric.questions:
            lines.append(paragraph(("  + Add a question", "key"), tag=ADD))
        self.show(*lines, keep_place=True)
        self.reveal(str(chosen))
