"""Never losing work: saving, the draft that outlives a crash, and the questions that go with them."""

from collections.abc import Callable
from concurrent.futures import Future
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from typer import get_app_dir

from judgekit.errors import InputError, JudgekitError
from judgekit.files.tree import Location
from judgekit.hashing import digest
from judgekit.rubric.document import ChangedOnDisk, RubricDocument, unused_path
from judgekit.rubric.draft import Draft, Unsaved
from judgekit.rubric.edits import blank_rubric
from judgekit.rubric.history import History
from judgekit.rubric.model import Rubric

from ..dialogs import AskText, Choose

if TYPE_CHECKING:
    from ..app import JudgekitApp

Then = Callable[[], object]


class Keeper:
    def __init__(self, app: "JudgekitApp", path: Path) -> None:
        """Raises FileProblems for a file that is no rubric."""
        self._app = app
        self._draft = Draft(_drafts(), path)
        self._warned = False
        self._drafted: Rubric | None = None
        """What the draft stands for. None while an older draft must be left as it is."""
        self._last_draft: Future[None] | None = None
        self._saved: Rubric
        self._open(path)
        self.history = History(self._saved)

    @property
    def unsaved(self) -> bool:
        return self.history.rubric != self._saved

    def catch_up(self) -> bool:
        """Loads a file that has changed, unless work would be lost. Undo cannot go back past that."""
        if self.unsaved or self._drafted is None:
            return False
        try:
            if not self.document.changed_on_disk():
                return False
            self._open(self.document.path)
        except JudgekitError:  # Saving will say so.
            return False
        self.history = History(self._saved)
        return True

    def offer_draft(self, then: Callable[[Location], object]) -> bool:
        """Whether there is unfinished work to ask about."""
        work = self._draft.read()
        if work is None or work.rubric == self._saved:
            self._drafted = self._saved
            return False

        def chosen(option: int | None) -> None:
            self._drafted = Rubric()
            # Escape also takes it back, since that loses nothing.
            if option != 1:
                self.history.record(work.rubric, work.place)
                self._base = work.base
            then(() if option == 1 else work.place)

        story = f"The app closed with unsaved changes to {self.document.path}, made {work.written:%d %b at %H:%M}."
        if work.base != self._base:
            story += " The file has been changed since, and those changes are not in your work."
        options = ["Carry on with my unsaved work", "Throw it away"]
        self._app.push_screen(Choose("Unfinished work", story, options=options), chosen)
        return True

    def keep_draft(self, place: Location) -> None:
        if self._drafted is None or self._drafted is self.history.rubric:
            return
        self._drafted = self.history.rubric
        last = self._last_draft
        if last and last.done() and not last.cancelled() and last.exception() and not self._warned:
            self._warned = True
            self._app.tell(InputError(f"Save often: a crash would lose unsaved work. {last.exception()}"))
        work = Unsaved(rubric=self.history.rubric, base=self._base, place=place, written=datetime.now())
        self._last_draft = self._draft.keep(work if self.unsaved else None)

    def close(self, place: Location) -> None:
        self.keep_draft(place)
        self._drafted = None
        self._draft.close()

    def save(self, then: Then, *, overwrite: bool = False) -> None:
        try:
            if not overwrite and self._base != digest(self.document.text):
                raise ChangedOnDisk
            self.document.save(self.history.rubric, overwrite=overwrite)
        except ChangedOnDisk:
            self._ask_about_conflict(then)
        except JudgekitError as error:
            self._ask_for_another_file(str(error), then)
        else:
            self._was_saved(then)

    def before_leaving(self, leave: Then) -> None:
        def chosen(option: int | None) -> None:
            if option == 0:
                self.save(leave)
            elif option == 1:
                self.history.record(self._saved, ())
                leave()

        if self.unsaved and isinstance(self._app.screen, Choose):
            self._app.bell()
        elif self.unsaved:
            options = ["Save, then leave", "Leave, and throw the changes away", "Stay here"]
            story = f"Your changes are not yet in {self.document.path}."
            self._app.push_screen(Choose("Save your changes?", story, options=options), chosen)
        else:
            leave()

    def _open(self, path: Path) -> None:
        self.document = RubricDocument(path)
        self._base = digest(self.document.text)
        self._saved = self.document.rubric
        if self._saved == Rubric():
            self._saved = blank_rubric(path.resolve().parent.name if path.stem == "rubric" else path.stem)

    def _was_saved(self, then: Then) -> None:
        self._saved, self._base = self.history.rubric, digest(self.document.text)
        self._drafted = self._saved
        self._draft.keep(None)
        if self._app.workspace.rubric_path != self.document.path:
            self._app.workspace.rubric_path = self.document.path
            self._draft.close()
            self._draft = Draft(_drafts(), self.document.path)
        then()

    def _ask_about_conflict(self, then: Then) -> None:
        copy = unused_path(self.document.path, "mine")

        def chosen(option: int | None) -> None:
            if option == 0:
                self._save_as(copy, then)
            elif option == 1:
                self.save(then, overwrite=True)
            elif option == 2:
                self._take_theirs(then)

        story = f"{self.document.path} was changed by someone or something else while you worked on it."
        options = [
            f"Keep both: save mine as {copy.name}",
            "Overwrite their changes with mine",
            "Load theirs in place of mine",
        ]
        self._app.push_screen(Choose("The file has changed", story, options=options), chosen)

    def _take_theirs(self, then: Then) -> None:
        try:
            self._open(self.document.path)
        except JudgekitError as error:
            self._app.tell(error)
        else:
            self.history.record(self._saved, ())
            then()

    def _ask_for_another_file(self, why: str, then: Then) -> None:
        def named(name: str | None) -> None:
            if name:
                self._save_as(Path(name).expanduser(), then)

        suggestion = str(unused_path(self.document.path, "copy"))
        self._app.push_screen(
            AskText("Not saved", why, "Save it under another name?", value=suggestion), named
        )

    def _save_as(self, path: Path, then: Then) -> None:
        try:
            self.document.save_as(path, self.history.rubric)
        except JudgekitError as error:
            self._ask_for_another_file(str(error), then)
        else:
            self._was_saved(then)


def _drafts() -> Path:
    return Path(get_app_dir("judgekit")) / "drafts"
