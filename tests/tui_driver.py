"""Drives the real app from a plain test, by its keys and the mouse.

with running("review", rater="ana") as ui:
    ui.press("u")
    assert "Nothing waits" in ui.text
"""

import asyncio
import os
import time
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from judgekit.tui.app import JudgekitApp
from judgekit.tui.workspace import Workspace
from textual import events


class Driver:
    """The app runs only during these calls, so between them a test can read the store or change a file."""

    def __init__(self, app, pilot, runner):
        self.app, self.pilot, self.run = app, pilot, runner.run

    def press(self, *keys):
        self.run(self.pilot.press(*keys))
        self.settle()

    def burst(self, *keys):
        """All at once, as they arrive over a slow link."""
        self.call(
            lambda: [self.app.post_message(events.Key(key, key if len(key) == 1 else None)) for key in keys]
        )

    def type(self, text):
        """As one paste, which is much quicker than a key at a time."""
        self.call(lambda: self.app.post_message(events.Paste(text)))

    def click(self, target=None, offset=(0, 0)):
        """A selector or a widget. With neither, `offset` is a place on the screen."""
        self.run(self.pilot.click(target, offset))
        self.settle()

    def click_on(self, words):
        row, line = next((row, line) for row, line in enumerate(self.text.split("\n")) if words in line)
        self.click(offset=(line.index(words), row))

    def resize(self, width, height):
        self.run(self.pilot.resize_terminal(width, height))
        self.settle()

    def call(self, function):
        """Call it inside the app's event loop."""

        async def inside():
            return function()

        result = self.run(inside())
        self.settle()
        return result

    def settle(self):
        self.run(self.pilot.pause())
        while self.app.key_order.busy and self.app.is_running:
            self.run(self.pilot.pause())

    def wait_for(self, wanted, seconds=20):
        """Until these words are on the screen, or this function returns something true."""
        deadline = time.monotonic() + seconds
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"Never saw {wanted!r} in:\n{self.text}"
            self.run(self.pilot.pause(0.02))

    @property
    def text(self):
        """What a person sees now."""

        async def lines():
            return [strip.text for strip in self.app.screen._compositor.render_strips()]

        return "\n".join(self.run(lines()))

    @property
    def messages(self):
        """What `app.tell` has said lately."""
        return [notification.message for notification in self.app._notifications]

    def picture(self, path):
        Path(path).write_text(self.call(self.app.export_screenshot), encoding="utf-8")


@contextmanager
def running(start="home", *, size=(80, 24), rubric="rubric.yaml", db="judgekit.db", server=None, **workspace):
    """`server` makes the scripted server the judge. The person's preferences go in the current folder."""
    if server:
        workspace |= {"judge_names": ["scripted"], "api_base": server.url}
    home = str(Path(".config").resolve())
    with patch.dict(os.environ, XDG_CONFIG_HOME=home, APPDATA=home), asyncio.Runner() as runner:
        app = JudgekitApp(Workspace(Path(rubric), Path(db), **workspace), start)
        session = app.run_test(size=size)
        driver = Driver(app, runner.run(session.__aenter__()), runner)
        try:
            driver.settle()
            yield driver
        finally:
            runner.run(session.__aexit__(None, None, None))
