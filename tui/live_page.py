"""A screen that reads the store in the background, and again whenever that changes."""

import time
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from judgekit.errors import JudgekitError

from .page import Page

if TYPE_CHECKING:
    from judgekit.store.database import Store

_SECONDS_BETWEEN_LOOKS = 0.5
# A slow read is repeated seldom, which leaves most of the time to the keys and to a run that is going.
_REST_PER_SECOND_READING = 4


class LivePage(Page):
    def __init__(self) -> None:
        super().__init__()
        self.workspace = self.app.workspace
        self._read_at: Hashable = None
        self._reading = False
        self._rest_until = 0.0

    def mark(self) -> Hashable:
        """Quick to get, and different whenever `read` would give something else."""
        raise NotImplementedError

    def read(self, store: "Store") -> Any:
        """In a thread, on a connection of its own. It touches no widget."""
        raise NotImplementedError

    def present(self, found: Any) -> None:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.set_interval(_SECONDS_BETWEEN_LOOKS, self._look)

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self.look_now)

    def look_now(self) -> None:
        self._rest_until = 0
        self._look()

    def _look(self) -> None:
        if self._reading or not self.is_active or time.monotonic() < self._rest_until:
            return
        if (mark := self.mark()) != self._read_at and mark is not None:
            self._read_at, self._reading = mark, True
            self.app.in_background(self._read_afresh, self._finish)

    def _read_afresh(self) -> tuple[Any, float]:
        started = time.monotonic()
        with self.workspace.connect() as store:
            return self.read(store), time.monotonic() - started

    def _finish(self, result: tuple[Any, float] | JudgekitError) -> None:
        self._reading = False
        if not self.is_attached:
            return
        if isinstance(result, JudgekitError):
            self.app.tell(result)
            return
        found, seconds = result
        self._rest_until = time.monotonic() + seconds * _REST_PER_SECOND_READING
        self.present(found)
