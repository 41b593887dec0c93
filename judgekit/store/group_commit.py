"""Many tasks' writes in one transaction."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from judgekit.store.database import Store

T = TypeVar("T")


class GroupCommit:
    """Commits once per turn of the event loop. Each caller goes on only when its write is in the file."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._queue: list[tuple[Callable[[], Any], asyncio.Future[Any]]] = []

    def __call__(self, write: Callable[[], T]) -> "asyncio.Future[T]":
        loop = asyncio.get_running_loop()
        if not self._queue:
            loop.call_soon(self.flush)
        committed: asyncio.Future[T] = loop.create_future()
        self._queue.append((write, committed))
        return committed

    def flush(self) -> None:
        """A write goes in even if its caller was cancelled, so Ctrl-C loses nothing that was paid for."""
        batch, self._queue = self._queue, []
        if not batch:
            return
        try:
            with self._store.writing():
                results = [write() for write, _ in batch]
        except Exception as error:
            for _, committed in batch:
                if not committed.done():
                    committed.set_exception(error)
        else:
            for (_, committed), result in zip(batch, results, strict=True):
                if not committed.done():
                    committed.set_result(result)
