"""Sources: search the rubric's documents, and attach a passage as evidence or draft from it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Horizontal
from textual.events import MouseDown
from textual.widgets import Input, Label

from judgekit.authoring.choosing import DIFFICULTIES
from judgekit.authoring.excerpt import Excerpt, source_name
from judgekit.display import counted
from judgekit.errors import FileProblems, InputError, JudgekitError, Problem
from judgekit.rubric.model import Evidence
from judgekit.rubric.places import value_at, with_value
from judgekit.sources.documents import Document
from judgekit.sources.library import SUFFIXES, source_paths
from judgekit.sources.passages import Passage
from judgekit.sources.search import PassageIndex

from ..choose_file import choose_file
from ..dialogs import Choose, Notice
from ..page import Page
from ..paragraphs import Piece, paragraph
from ..row_table import Column, RowTable
from ..text_pane import TextPane
from . import passage_text
from .drafts import Drafts
from .panes import Panes

_MOST_RESULTS = 200
_COLUMNS = [Column("Document"), Column("Where"), Column("Text", fills=True)]

_Read = tuple[list[Document], list[Problem], PassageIndex]


class _Sentences(TextPane, inherit_bindings=False):
    """The arrows are for choosing a sentence."""


class SourcesScreen(Page):
    HEADING = "Sources"
    HELP = """
    Type some words, and the passages that have them are listed, best first.
    Choose one with the arrows, and press Enter.

    Then choose a sentence with the arrows, and attach it, or the whole passage, to the question as evidence.
    Or have a model draft a new question from the passage, for you to vet.
    """
    AUTO_FOCUS = "Input"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding(
            "down",
            "move(1)",
            "Passage",
            priority=True,
            key_display="↑↓",
            tooltip="Choose a passage, or a sentence of it",
        ),
        Binding(
            "down", "step(1)", "Sentence", key_display="↑↓", tooltip="Choose a passage, or a sentence of it"
        ),
        Binding("up", "move(-1)", show=False, priority=True),
        Binding("up", "step(-1)", show=False),
        Binding("pagedown", "move(10)", show=False, priority=True),
        Binding("pageup", "move(-10)", show=False, priority=True),
        Binding("enter", "pick", "Use this passage", priority=True),
        Binding("a,enter", "attach(False)", "Attach the sentence"),
        Binding("w", "attach(True)", "Attach it all", tooltip="Attach the whole passage"),
        Binding("d", "draft", "Draft a question"),
        Binding("ctrl+n", "add_source", "Add a document", tooltip="Add a document, or a folder of them"),
        Binding("escape", "search", "Search"),
        Binding("escape", "back", "Back"),
    ]
    DEFAULT_CSS = """
    SourcesScreen {
        & > Horizontal { height: 1; }
        & Input { width: 1fr; background: $foreground 8%; &:focus { background: $primary 22%; } }
        & ToastRack { margin-bottom: 2; }
        &.-wide > Container { layout: horizontal; & > Pane { width: 1fr; } }
        &.-narrow.-picked RowTable { display: none; }
    }
    """

    def __init__(self, panes: Panes, drafts: Drafts, drafting: Callable[[], None]) -> None:
        super().__init__()
        self._panes, self._drafts, self._drafting = panes, drafts, drafting
        self._documents: dict[Path, Document] = {}
        self._index: PassageIndex | None = None
        self._sentence = 0
        self._drawn: Passage | None = None
        self._query = Input(placeholder="Type words to search for", compact=True, select_on_focus=False)
        self._table, self._passage = RowTable(), _Sentences()
        self._table.can_focus = False

    def body(self) -> ComposeResult:
        yield Horizontal(Label(" Search: "), self._query)
        yield Container(self._table, self._passage)

    def on_mount(self) -> None:
        if page := self._panes.page:
            self.set_heading(f"Sources, for {value_at(self._panes.rubric, page).id} or a new question")
        if paths := source_paths(self._panes.rubric, self._panes.folder):
            self._read(paths)
        else:
            self._passage.show("This rubric has no source documents yet. Ctrl+N adds one.")
            self.action_add_source()

    def on_descendant_focus(self) -> None:
        if self._table.chosen is None:
            self.action_search()
        self.set_class(self.focused is self._passage, "-picked")
        self._draw()

    def on_input_changed(self) -> None:
        self._search()

    def on_mouse_down(self, event: MouseDown) -> None:
        """A click on the chosen row is Enter, which must pick it and not attach it."""
        if self._table.display and self._table.region.contains(event.screen_x, event.screen_y):
            self.action_search()

    def on_click(self) -> None:
        self._draw()

    def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        self._sentence = int(event.tag)
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        picked = self.has_class("-picked")
        if action in ("move", "pick"):
            return not picked and self._table.chosen is not None
        if action == "draft":
            return picked and not self._panes.rubric.is_general
        return picked or action not in ("step", "attach", "search")

    def action_move(self, by: int) -> None:
        self._table.action_move(by)
        self._draw()

    def action_pick(self) -> None:
        self.set_focus(self._passage)

    def action_search(self) -> None:
        self.set_focus(self._query)

    def action_step(self, by: int) -> None:
        self._sentence = max(0, min(self._sentence + by, len(self._excerpt.spans) - 1))
        self._draw()

    def action_attach(self, whole: bool) -> None:
        excerpt, panes = self._excerpt, self._panes
        numbers = range(1, len(excerpt.spans) + 1)
        evidence = list(excerpt.evidence(numbers if whole else numbers[self._sentence :][:1]))
        if not evidence:
            raise InputError("That text cannot be quoted by itself. Choose another sentence.")
        if panes.page or panes.rubric.is_general:
            return self._cite(evidence, int(panes.page[1]) if panes.page else None)
        options = [f"{each.id}: {each.title or each.question}" for each in panes.rubric.questions]
        asking = Choose("Evidence for which question?", options=options)
        return self.app.ask(asking, lambda index: self._cite(evidence, index))

    def action_draft(self) -> None:
        excerpt, levels = self._excerpt, list(DIFFICULTIES)

        def chosen(level: int) -> None:
            self._drafts.draft(excerpt, levels[level])
            self.dismiss()
            self._drafting()

        self._drafts.require_idle()
        about = f"The model {self._drafts.model} gets this passage, and writes a question for you to vet."
        self.app.ask(Choose("How hard a question?", about, options=levels), chosen)

    def action_add_source(self) -> None:
        panes = self._panes

        def read(found: tuple[list[Document], list[Problem]] | JudgekitError) -> None:
            if isinstance(found, JudgekitError) or not self.is_attached:
                return None
            documents, problems = found
            self.set_heading(status="")
            if not documents:
                return self.app.tell(
                    FileProblems(problems) if problems else InputError("It has no documents.")
                )
            names = dict.fromkeys(
                [*panes.rubric.sources, *(source_name(each, panes.folder) for each in documents)]
            )
            panes.keeper.history.record(with_value(panes.rubric, ("sources",), [*names]), ("sources",))
            panes.redraw(reload=True)
            return self._read(source_paths(panes.rubric, panes.folder), problems)

        def chosen(path: Path) -> None:
            self.set_heading(status="reading…")
            self.app.in_background(lambda: panes.citations.library.documents([path]), read)

        about = ["A document that the questions rest on, or a folder of them."]
        choose_file(self.app, "Add a source", panes.folder, SUFFIXES, chosen, about=about)

    def _cite(self, evidence: list[Evidence], index: int | None) -> None:
        panes = self._panes
        marking = panes.rubric if index is None else panes.rubric.questions[index]
        if not (evidence := [each for each in evidence if each not in marking.evidence]):
            raise InputError("That is attached already.")
        if index is None:
            attached = with_value(panes.rubric, ("evidence",), [*marking.evidence, *evidence])
            panes.record(attached, ("evidence", len(marking.evidence)))
        else:
            self._drafts.attach(index, evidence)
        self.dismiss()

    @property
    def _excerpt(self) -> Excerpt:
        passage: Passage = self._table.chosen
        return Excerpt(self._documents[passage.source], passage, self._panes.folder)

    def _read(self, paths: list[Path], earlier: Sequence[Problem] = ()) -> None:
        library = self._panes.citations.library

        def read() -> _Read:
            documents, problems = library.documents(paths)
            return (
                documents,
                problems,
                PassageIndex(each for document in documents for each in document.passages),
            )

        def arrived(found: _Read | JudgekitError) -> None:
            if isinstance(found, JudgekitError) or not self.is_attached:
                return
            documents, problems, self._index = found
            self._documents = {document.path: document for document in documents}
            self._search()
            if told := dict.fromkeys(f"{each.file}: {each.message}" for each in [*earlier, *problems]):
                self.app.push_screen(Notice("Not everything could be read", *told))

        self._passage.show(paragraph(("Reading the documents…", "muted")))
        self.app.in_background(read, arrived)

    def _search(self) -> None:
        if self._index is None:
            return
        words, documents = self._query.value, self._documents.values()
        everything = [passage for document in documents for passage in document.passages]
        found = self._index.search(words, _MOST_RESULTS) if words.strip() else everything

        def cells(passages: Sequence[Passage]) -> list[list[Piece]]:
            return [
                [(each.source.name, "muted"), each.locator, passage_text.gist(each, words)]
                for each in passages
            ]

        self._table.fill(_COLUMNS, found, cells)
        self._table.move_to(0)
        self.set_heading(
            status=f"{counted(len(everything), 'passage')} in {counted(len(documents), 'document')}"
        )
        self._drawn = None
        self._draw()

    def _draw(self) -> None:
        self.refresh_bindings()
        if (passage := self._table.chosen) is None:
            if self._index is not None:
                why = "No passage has those words." if self._documents else "Ctrl+N adds a document."
                self._passage.show(paragraph((why, "muted")), title="")
            return
        excerpt, words = self._excerpt, self._query.value
        if fresh := passage is not self._drawn:
            self._drawn, self._sentence = passage, passage_text.best_sentence(excerpt, words)
        lines = passage_text.sentences(excerpt, words, self._sentence if self.has_class("-picked") else None)
        self._passage.show(*lines, title=passage_text.title(passage), keep_place=not fresh)
        self.call_after_refresh(self._passage.reveal, str(self._sentence))
