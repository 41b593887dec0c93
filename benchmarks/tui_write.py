"""How long the Write screen takes to answer a key, in a rubric of 200 questions.

The real command runs in a pseudo-terminal. A time runs from writing the key to reading what it draws.

    python benchmarks/tui_write.py
"""

import fcntl
import os
import pty
import select
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from judgekit.rubric.document import RubricDocument
from judgekit.rubric.load import load_rubric

EXAMPLE = Path(__file__).parents[1] / "rubrics/dairy/rubric.yaml"
SECONDS_BETWEEN_KEYS = 0.1
PAGE_DOWN, SAVE = "\x1b[6~", "\x13"


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor

    def time(self, keys: str, until: str) -> float:
        """Milliseconds until these characters are drawn."""
        started, drawn = time.perf_counter(), b""
        os.write(self._descriptor, keys.encode())
        while until.encode() not in drawn:
            if not select.select([self._descriptor], [], [], 20)[0]:
                raise TimeoutError(f"{until!r} was never drawn")
            drawn += os.read(self._descriptor, 1 << 16)
        taken = time.perf_counter() - started
        self.rest(SECONDS_BETWEEN_KEYS - taken)
        return 1000 * taken

    def rest(self, seconds: float) -> None:
        deadline = time.perf_counter() + seconds
        while select.select([self._descriptor], [], [], max(deadline - time.perf_counter(), 0))[0]:
            os.read(self._descriptor, 1 << 16)


@contextmanager
def opened(questions: int, columns: int, rows: int) -> Iterator[Terminal]:
    example = load_rubric(EXAMPLE)
    many = [
        example.questions[n % 3].model_copy(
            update={"id": f"Q{n}", "question": f"{example.questions[n % 3].question} Vat{n}."}
            | {"reference": f"Reference{n}."}
        )
        for n in range(questions)
    ]
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))
    with tempfile.TemporaryDirectory() as folder:
        RubricDocument(Path(folder, "rubric.yaml")).save(example.model_copy(update={"questions": many}))
        settings = {"XDG_CONFIG_HOME": folder, "COLUMNS": str(columns), "LINES": str(rows)}
        command = [sys.executable, "-m", "judgekit", "write"]
        app = subprocess.Popen(
            command, cwd=folder, env=os.environ | settings, stdin=theirs, stdout=theirs, stderr=theirs
        )
        try:
            yield Terminal(ours)
        finally:
            app.kill()
            app.wait()


def main() -> None:
    print("questions  terminal  open ms  key ms: median, 95%, most  next question ms  save ms")
    for questions, columns, rows in [(3, 80, 24), (200, 80, 24), (200, 200, 50)]:
        with opened(questions, columns, rows) as terminal:
            opening = terminal.time("", "The rubric: ")
            terminal.rest(0.5)
            terminal.time("\r", "Reference0.")
            terminal.rest(0.5)
            # Each letter is new to the screen, so its appearance can only be the echo.
            letters = [chr(0x410 + n) for n in range(64)] + [chr(0x3B1 + n) for n in range(25)]
            keys = sorted(terminal.time(letter, letter) for letter in letters)
            turns = [terminal.time(PAGE_DOWN, f"Reference{n}.") for n in range(1, min(questions, 20))]
            saving = terminal.time(SAVE, "saved")
        spread = f"{statistics.median(keys):.0f}, {keys[int(0.95 * len(keys))]:.0f}, {keys[-1]:.0f}"
        size = f"{columns}x{rows}"
        print(
            f"{questions:9}  {size:8}  {opening:7.0f}  {spread:25}  {statistics.median(turns):16.0f}  {saving:7.0f}"
        )


if __name__ == "__main__":
    main()
