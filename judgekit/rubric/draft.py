"""Unsaved work on a rubric, kept on disk so that it outlives a crash."""

from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel, ValidationError

from judgekit.files.write import replacing
from judgekit.hashing import digest
from judgekit.rubric.model import Rubric


class Unsaved(BaseModel):
    rubric: Rubric
    base: str
    """A digest of the file's text when this work began."""
    place: tuple[int | str, ...]
    written: datetime


class Draft:
    """One for each rubric file. It is written in order and off the caller's thread, so typing never waits."""

    def __init__(self, folder: Path, rubric_path: Path) -> None:
        self.path = folder / f"{digest(rubric_path.resolve().as_uri())}.json"
        self._writer = ThreadPoolExecutor(1)
        self._last: Future[None] | None = None

    def read(self) -> Unsaved | None:
        try:
            return Unsaved.model_validate_json(self.path.read_bytes())
        except (OSError, ValidationError):
            return None

    def keep(self, work: Unsaved | None) -> Future[None]:
        """None removes the draft."""
        if self._last:
            self._last.cancel()
        self._last = self._writer.submit(self._write, work)
        return self._last

    def close(self) -> None:
        self._writer.shutdown()

    def _write(self, work: Unsaved | None) -> None:
        if work is None:
            self.path.unlink(missing_ok=True)
            return
        # A rubric is an answer key, so other users of this computer do not get to read it.
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self.path) as stream:
            stream.write(work.model_dump_json(exclude_defaults=True))
