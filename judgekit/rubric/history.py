"""Undo and redo. A step is a whole rubric, which costs little because rubrics share their unchanged parts."""

import time
from collections import deque

from judgekit.files.tree import Location
from judgekit.rubric.model import Rubric

MOST_STEPS = 1000
PAUSE_SECONDS = 2.0


class History:
    def __init__(self, rubric: Rubric) -> None:
        self.rubric = rubric
        self._past: deque[tuple[Rubric, Location]] = deque(maxlen=MOST_STEPS)
        self._undone: list[tuple[Rubric, Location]] = []
        self._typing_at: Location | None = None
        self._typed = 0.0

    def record(self, rubric: Rubric, at: Location, *, typing: bool = False) -> None:
        """Typing in one place, without a pause, is one step."""
        now = time.monotonic()
        if not (typing and at == self._typing_at and now - self._typed < PAUSE_SECONDS):
            self._past.append((self.rubric, at))
        self.rubric, self._typing_at, self._typed = rubric, at if typing else None, now
        self._undone.clear()

    def step(self, *, back: bool) -> Location | None:
        """Undoes or redoes, and says where. None when there is no such step."""
        source, target = (self._past, self._undone) if back else (self._undone, self._past)
        if not source:
            return None
        rubric, at = source.pop()
        target.append((self.rubric, at))
        self.rubric, self._typing_at = rubric, None
        return at
