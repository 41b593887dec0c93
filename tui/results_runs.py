"""Results, first level: the runs."""

from datetime import datetime

from judgekit.display import counted
from judgekit.store.database import Store
from judgekit.store.results import tally
from judgekit.store.runs import Run, all_runs

from .paragraphs import Piece
from .results_page import ResultsPage
from .row_table import Column

_COLUMNS = [
    Column("run"),
    Column("judge"),
    Column("judged", figures=True),
    Column("state"),
    Column("last used"),
]


class RunsScreen(ResultsPage):
    HEADING = "Results"
    HELP = """
        A run is one rubric, as it then stood, with one judge and one set of answers. The latest is first.

        Open a run for its systems, a system for its questions, and a question for its answers.
        Every list keeps up with a run that is still going.
    """

    def read(self, store: Store) -> list[tuple[Run, dict[str, int]]]:
        return [(run, tally(store, run)) for run in all_runs(store)]

    def present(self, found: list[tuple[Run, dict[str, int]]]) -> None:
        self._runs = {run.id: (run, counts) for run, counts in found}
        where = self.workspace.store_path
        self.summary.show(
            f"{counted(len(found), 'run')} in {where}." if found else "Nothing has been graded yet."
        )
        self.table.fill(_COLUMNS, list(self._runs), lambda ids: [_cells(*self._runs[each]) for each in ids])

    def action_choose(self) -> None:
        from .results_systems import SystemsScreen

        if self.table.keys:
            self.app.push_screen(SystemsScreen(self._runs[self.table.chosen][0]))


def _cells(run: Run, counts: dict[str, int]) -> list[Piece]:
    total = sum(counts.values())
    state: Piece = (
        ("finished", "good") if run.finished else ("stopped" if run.stopped else "unfinished", "warn")
    )
    return [
        run.name + (" (pairs)" if run.kind == "pairwise" else ""),
        run.judge_label,
        f"{total - counts['pending']:,}/{total:,}",
        state,
        f"{datetime.fromisoformat(run.touched_at).astimezone():%Y-%m-%d %H:%M}",
    ]
