"""Calls to a model, on a thread of their own, so that loading a provider never holds up the keys."""

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")


async def on_own_thread(work: Coroutine[Any, Any, T]) -> T:
    """Cancelling this cancels the work."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(work)

    def run() -> T:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    try:
        return await asyncio.shield(asyncio.to_thread(run))
    finally:
        with suppress(RuntimeError):  # it has finished, and its loop is closed
            loop.call_soon_threadsafe(task.cancel)
