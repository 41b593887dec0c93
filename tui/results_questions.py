"""Results, third level: one system, question by question."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from judgekit.display import counted
from judgekit.report.marks import Marks, read_marks
from judgekit.review.blindfold import Blindfold
from judgekit.review.browse import Wanted
from judgekit.store.answers import stored_answer
from judgekit.store.database import Store
from judgekit.store.results import Result
from judgekit.store.runs import Run

from .case_screen import CaseScreen
from .paragraphs import Piece
from .results_answers import AnswersScreen, ask_for_words, state_of
from .results_blind import BlindfoldedPage
from .results_page import figure
from .row_table import Column

_COLUMNS = [
    Column("id"),
    Column("mean", figures=True),
    Column("gate", figures=True),
    Column("answers"),
    Column("question", fills=True),
]


class QuestionsScreen(BlindfoldedPage):
    HEADING = "Questions"
    HELP = "Each question's mean is out of 10, over this system's scored answers to it."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("a", "answers", "All its answers"),
        Binding("slash", "search", "Search"),
    ]

    def __init__(self, run: Run, system: str, marks: Marks) -> None:
        super().__init__()
        self._run, self._system, self._marks = run, system, marks
        self._by_question: dict[str, list[Result]] = {}
        self._read_at = self.mark()

    def on_mount(self) -> None:
        self.set_heading(f"Results: {self._run.name}, {self._system}")
        self.present((self._marks, self.blindfold))

    def read(self, store: Store) -> tuple[Marks, Blindfold]:
        return read_marks(store, [self._run]), self.blindfold_on(store)

    def present(self, found: tuple[Marks, Blindfold]) -> None:
        self._marks, self.blindfold = found
        self._own = next(each for each in self._marks.systems if each.name == self._system)
        self._gates = self._own.by_question(self._own.gates)
        self._by_question = {question: [] for question in self._marks.questions}
        for row in self._own.rows:
            self._by_question[row.question_id].append(row)
        self.summary.show(f"{counted(len(self._by_question), 'question')}.", *self.notice())
        self.table.fill(_COLUMNS, range(len(self._by_question)), self._rows)

    def action_choose(self) -> None:
        question_id = self._marks.questions[self.table.chosen]
        rows = self._by_question[question_id]
        if len(rows) == 1 and not self.blindfold.covers(rows[0]):
            ids = [row.id for row in self._own.rows if not self.blindfold.covers(row)]
            self.app.push_screen(CaseScreen(ids, ids.index(rows[0].id)))
        else:
            self.app.push_screen(AnswersScreen(self._run, Wanted(self._system, question_id)))

    def action_answers(self, words: str = "") -> None:
        self.app.push_screen(AnswersScreen(self._run, Wanted(self._system, words=words)))

    def action_search(self) -> None:
        ask_for_words(self.app, "", self.action_answers)

    def _rows(self, columns: Sequence[int]) -> list[list[Piece]]:
        groups = [self._by_question[self._marks.questions[column]] for column in columns]
        # The mean of one answer is its score.
        alone = [rows[0] for rows in groups if len(rows) == 1 and not self.blindfold.covers(rows[0])]
        return list(map(self._cells, columns, groups)) if self.may_show(alone) else []

    def _cells(self, column: int, rows: list[Result]) -> list[Piece]:
        question_id, rubric = self._marks.questions[column], self._marks.rubric
        asked = rubric.question(question_id).question
        if rubric.is_general and rows:
            asked = stored_answer(self.store, rows[0].answer_id).question_text(rubric)
        if any(map(self.blindfold.covers, rows)):
            return [question_id, "", "", ("hidden", "muted"), asked]
        state: Piece = state_of(rows[0]) if len(rows) == 1 else f"{len(rows):,}" if rows else ("none", "warn")
        mean: Piece = (figure(self._own.means[column]), "heading")
        return [question_id, mean, figure(self._gates[column], ".0%"), state, asked]
