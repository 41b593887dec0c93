"""Home: what is waiting, and the way to each job."""

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical

from .choose_file import RUBRIC_FILES, choose_file
from .home_text import RubricState, about_rubric, about_store, problem_lines, rubric_state
from .live_page import LivePage
from .paragraphs import Piece, paragraph
from .text_pane import TextPane

if TYPE_CHECKING:
    from judgekit.review.overview import Overview
    from judgekit.store.database import Store

    from .app import Place

_JOBS = {"e": "Example", "w": "Write", "o": "Open", "g": "Grade", "r": "Review", "l": "Label", "s": "Results"}
_AT_FIRST: dict[str, Piece] = {
    "e": "Copy a small rubric and six answers here",
    "w": "Start a new rubric",
    "o": "Choose a rubric that you already have",
    "g": "Have the judge mark a file of answers",
}
_WELCOME = "judgekit marks AI answers against your rubric, and asks you about the ones that it is unsure of."


class HomeScreen(LivePage):
    HEADING = "judgekit"
    HELP = """
        Write a rubric, and Grade answers with it. Review the verdicts that need a person.
        Label some answers yourself, without seeing the verdicts, to learn how far the judge can be trusted.
        Results has every score, and the judge's reasons.

        Press a key, or click it. Every ruling and label is saved as you give it.
    """
    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    HomeScreen { align-horizontal: center; }
    HomeScreen > Vertical { max-width: 110; padding: 1 1 0 1; }
    HomeScreen #menu { height: auto; }
    HomeScreen #problems { display: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "example", "Example", tooltip="Copy the example into this folder"),
        Binding("w", "app.open('write')", "Write", tooltip="Write or edit the rubric, and vet its drafts"),
        Binding("o", "other_rubric", "Open", tooltip="Open another rubric, or name a new one"),
        Binding("g", "grade", "Grade", tooltip="Grade a file of answers"),
        Binding("r", "stored('review')", "Review", tooltip="Rule on flagged and unscored answers"),
        Binding("l", "stored('label')", "Label", tooltip="Label a calibration set, blind"),
        Binding("s", "stored('results')", "Results", tooltip="Runs, systems, questions and answers"),
        Binding("n", "rename", "Change the name that your work is kept under", show=False),
        Binding("up", "move(-1)", show=False),
        Binding("down", "move(1)", show=False),
        Binding("enter", "choose", show=False),
        Binding("q", "app.quit", "Quit"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self._menu = TextPane(id="menu", classes="bare")
        self._menu.can_focus = False
        self._problems = TextPane(title="Problems in the rubric", id="problems")
        self._about: dict[str, Piece] = {}
        self._cursor = 0
        self._cursor_moved = False

    def body(self) -> ComposeResult:
        yield Vertical(self._menu, self._problems)

    def on_screen_resume(self) -> None:
        if self.is_active:
            # Write and Grade open the store for themselves, which would drop this connection's locks.
            self.workspace.close()
        self._draw()

    def mark(self) -> Hashable:
        """From the files alone, since opening the store would hold up the first screen."""
        workspace = self.workspace
        stamps = map(
            _stamp, (workspace.rubric_path, workspace.store_path, Path(f"{workspace.store_path}-wal"))
        )
        return workspace.rubric_path, workspace.rater, workspace.shows_unlabelled, *stamps

    def read(self, store: "Store") -> tuple[RubricState | None, "Overview"]:
        from judgekit.review.overview import overview

        workspace = self.workspace
        return rubric_state(workspace.rubric_path), overview(
            store, workspace.rater, lifted=workspace.shows_unlabelled
        )

    def present(self, found: tuple[RubricState | None, "Overview"]) -> None:
        rubric, waiting = found
        self._about = about_store(waiting)
        if not self._cursor_moved and "r" in self._keys:
            otherwise = "w" if rubric and rubric.unvetted else "s"
            first = "l" if waiting.to_label else "r" if waiting.flagged or waiting.unscored else otherwise
            self._cursor = self._keys.index(first)
        if rubric:
            self._about["w"] = about_rubric(self.workspace.rubric_path, rubric)
            self._problems.show(*problem_lines(rubric), keep_place=True)
        self._problems.display = bool(rubric and rubric.problems)
        self._draw()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        has_rubric, has_store = self.workspace.rubric_path.exists(), self.workspace.store_path.exists()
        possible = {
            "back": False,
            "example": not (has_rubric or has_store),
            "grade": has_rubric,
            "stored": has_store,
        }
        return possible.get(action, True)

    def action_stored(self, place: "Place") -> None:
        # A store that will not open says so here, and not halfway into a screen.
        if self.workspace.store:
            self.app.action_open(place)

    def action_example(self) -> None:
        from judgekit.example import copy_example

        folder = self.workspace.rubric_path.parent
        copy_example(folder)
        self.workspace.rubric_path = folder / "rubric.yaml"
        self._cursor = self._keys.index("g")
        self._refresh_all()

    def action_other_rubric(self) -> None:
        def chosen(path: Path) -> None:
            self.workspace.rubric_path = path
            self._about.pop("w", None)
            self._refresh_all()

        choose_file(self.app, "Which rubric?", Path(), RUBRIC_FILES, chosen)

    def action_grade(self) -> None:
        def chosen(path: Path) -> None:
            from .grade_screen import GradeScreen

            self.app.push_screen(GradeScreen(path))

        rubric = self.workspace.rubric_path
        kinds = (".jsonl", ".csv", ".tsv", ".xlsx", ".json")
        choose_file(
            self.app, "Which file holds the answers?", rubric.parent, kinds, chosen, other_than=rubric
        )

    def action_rename(self) -> None:
        self.app.ask_rater(lambda _: self._refresh_all())

    def action_move(self, rows: int) -> None:
        self._cursor = (self._cursor + rows) % len(self._keys)
        self._cursor_moved = True
        self._draw()

    def action_choose(self) -> None:
        self.app.simulate_key(self._keys[self._cursor])

    def on_text_pane_clicked(self, event: TextPane.Clicked) -> None:
        self.app.simulate_key(event.tag)

    @property
    def _keys(self) -> list[str]:
        has_rubric, has_store = self.workspace.rubric_path.exists(), self.workspace.store_path.exists()
        if has_rubric:
            return list("wgrls" if has_store else "wg")
        return list("rlswo" if has_store else "ewo")

    def _refresh_all(self) -> None:
        self._draw()
        self.look_now()

    def _draw(self) -> None:
        workspace, keys = self.workspace, self._keys
        self._cursor = min(self._cursor, len(keys) - 1)
        about = _AT_FIRST | ({"w": workspace.rubric_path.name} if "g" in keys else {}) | self._about
        lines = [paragraph(_WELCOME), paragraph()] if "e" in keys else []
        for position, key in enumerate(keys):
            chosen = position == self._cursor
            pieces: list[Piece] = [
                (f"▸{key} ", "chosen") if chosen else (f" {key} ", "key"),
                (f" {_JOBS[key]:<9}", "heading"),
                about.get(key, ("…", "muted")),
            ]
            lines += [paragraph(*pieces, hang=13, tag=key), paragraph()]
        self._menu.show(*lines)
        self.set_heading(status=f"{workspace.rater} (n changes the name)" if workspace.rater else "")
        self.refresh_bindings()


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    # Merely opening a store makes an empty WAL file.
    return (status.st_mtime_ns, status.st_size) if status.st_size else None
