"""Asking which file: one of those at hand, or any by its path."""

from collections.abc import Callable, Collection, Sequence
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING

from .dialogs import AskText, Choose

if TYPE_CHECKING:
    from .app import JudgekitApp

RUBRIC_FILES = (".yaml", ".yml", ".json")


def choose_file(
    app: "JudgekitApp",
    title: str,
    folder: Path,
    suffixes: Collection[str],
    then: Callable[[Path], object],
    other_than: Path | None = None,
    about: Sequence[str] = (),
) -> None:
    files = sorted(
        path
        for path in folder.glob("[!.]*")
        if path.suffix.lower() in suffixes and path.is_file() and path != other_than
    )

    def chosen(position: int) -> None:
        if position < len(files):
            then(files[position])
            return
        asking = AskText(title, *about, f"Its path. It may end in {', '.join(suffixes)}.")
        # A file dragged into a terminal arrives in quotes.
        app.ask(asking, lambda typed: then(Path(expanduser(typed.strip("'\"")))))  # noqa: PTH111

    if files:
        app.ask(Choose(title, *about, options=[*map(str, files), "Another file…"]), chosen)
    else:
        chosen(0)
