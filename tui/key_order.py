"""Keys take effect in the order typed, however quickly they arrive.

Textual sends each key to whatever has the focus at that moment, without waiting for the key before it.
On a slow link, the note typed after Enter would reach the screen behind its dialog, as commands.
"""

import asyncio
from collections import deque
from contextlib import suppress
from typing import Any

from textual.app import App
from textual.events import Event
from textual.message_pump import MessagePump

_MOST_SECONDS_FOR_A_KEY = 5


class KeyOrder:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: deque[Event] = deque()
        self._following: asyncio.Task[None] | None = None

    @property
    def busy(self) -> bool:
        return bool(self._following or self._waiting)

    def admits(self, key: Event) -> bool:
        """If not, the key is sent to the app again when its turn comes."""
        if self._waiting and key is self._waiting[0]:
            self._waiting.popleft()
        elif self.busy:
            self._waiting.append(key)
            return False
        target = self._app.focused or self._app.screen
        self._following = asyncio.create_task(self._follow([self._app, *target.ancestors_with_self]))
        return True

    async def _follow(self, path: list[MessagePump]) -> None:
        """Go the way that the key goes, then through any screen that it opens or uncovers."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_MOST_SECONDS_FOR_A_KEY):
                for pump in path:
                    await _caught_up(pump)
                screen = None
                while (stack := self._app.screen_stack) and stack[-1] is not screen:
                    screen = stack[-1]
                    await _caught_up(screen)
                    await _caught_up(self._app)
        self._following = None
        if self._waiting:
            self._app.post_message(self._waiting[0])


async def _caught_up(pump: MessagePump) -> None:
    reached = asyncio.Event()
    if pump.call_later(reached.set):
        await reached.wait()
