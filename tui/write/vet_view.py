"""The panes of Vet: what to know first, the draft, its source and its tests."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.content import Content

from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Evidence, Question, Rubric

from ..paragraphs import Paragraph, paragraph
from ..text_pane import TextPane
from . import vet_text

if TYPE_CHECKING:
    from judgekit.sources.library import Citation

WIDE = 120


class _Source(TextPane):
    def centre_quote(self) -> None:
        """What comes after a quote matters as much as what comes before."""
        self.scroll_to(y=self.max_scroll_y, animate=False, force=True, immediate=True)
        self.reveal_look("mark")
        if self.scroll_y < self.max_scroll_y:
            self.scroll_relative(y=-(self.size.height // 4), animate=False, force=True, immediate=True)
        self.reveal_look("bad")
        self.reveal_look("chosen")


class VetView(Vertical):
    DEFAULT_CSS = """
    VetView #banner { height: auto; max-height: 6; }
    VetView #news { height: auto; max-height: 3; }
    VetView Horizontal > TextPane { width: 1fr; }
    VetView #list { display: none; max-width: 36; }
    .-widest VetView #list { display: block; }
    .-narrow VetView #tests { display: none; }
    """
    SCOPED_CSS = False

    def __init__(self) -> None:
        super().__init__()
        self._drawn: dict[TextPane, list[Paragraph]] = {}
        self._banner, self._news = TextPane(id="banner", classes="bare"), TextPane(id="news", classes="bare")
        self._list, self._draft = TextPane(title="Drafts", id="list"), TextPane(title="Draft", id="draft")
        self._source, self._tests = _Source(title="Source"), TextPane(title="Tests", id="tests")
        self._banner.can_focus = self._news.can_focus = self._list.can_focus = False

    def compose(self) -> ComposeResult:
        yield self._banner
        yield Horizontal(self._list, self._draft, self._source, self._tests)
        yield self._news

    def recentre(self) -> None:
        self.call_after_refresh(self._source.centre_quote)

    def say(self, lines: list[Paragraph]) -> None:
        self._news.display = bool(lines)
        self._fill(self._news, lines)

    def show_nothing(self) -> None:
        self._fill(self._banner, [paragraph("This rubric has no drafted question yet.")])
        self._source.border_subtitle = ""
        for pane in (self._list, self._draft, self._source, self._tests):
            self._fill(pane, [])

    def show(
        self,
        rubric: Rubric,
        question: Question,
        findings: Sequence[Finding],
        known: Mapping[Evidence, "Citation"],
        attached: Sequence[Evidence],
    ) -> None:
        self._fill(self._list, list(vet_text.listed(rubric, question)), keep_place=True)
        self._list.reveal_look("chosen")
        self._fill(self._banner, [vet_text.standing(question), *vet_text.headlines(question, findings)])
        tests = list(vet_text.tests(question, rubric.total_of(question)))
        below = [paragraph(), paragraph(("Tests", "key")), *tests] if self.app.size.width < WIDE else []
        self._fill(self._draft, [*vet_text.draft(question), *below])
        self._fill(self._tests, tests)
        self._source.border_subtitle = Content(vet_text.cited(question))
        if self._fill(self._source, list(vet_text.source(question, known, attached))):
            self.recentre()

    def _fill(self, pane: TextPane, lines: list[Paragraph], *, keep_place: bool = False) -> bool:
        """A pane whose text is the same stays where it was scrolled to."""
        if changed := self._drawn.get(pane) != lines:
            self._drawn[pane] = lines
            pane.show(*lines, keep_place=keep_place)
        return changed
