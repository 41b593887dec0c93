"""Times the real app in a pseudo-terminal: from its start, or a key, until the words appear.

python benchmarks/tui_review.py [ANSWERS]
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
from contextlib import contextmanager
from pathlib import Path

from judgekit.answers.model import Answer
from judgekit.judge.pointwise import pointwise_items
from judgekit.outcome import Award, Flag, Scored
from judgekit.rubric.load import load_rubric
from judgekit.store.database import Store
from judgekit.store.judgements import Judgement, add_judgement
from judgekit.store.results import item_states, record_judgement
from judgekit.store.runs import RunPlan, close_run, open_run

QUESTIONS, SYSTEMS, FLAGGED_EVERY, PRESSES = 200, 5, 20, 100
SENTENCE = "The clay held water, which turned to steam and split the wall. "
QUESTION = """\
  - id: Q{0}
    question: Why did pot {0} crack in the kiln?
    components:
      - {{id: C1, points: 4, gate: true, credit_if: Blames water trapped in the clay.}}
      - {{id: C2, points: 3, binary: true, credit_if: Says that steam expands.}}
      - {{id: C3, points: 3, binary: true, credit_if: Suggests drying it for longer.}}
"""


def word_for(place):
    return f"case{place:06}x"


def build(folder, count):
    """One answer in twenty is flagged. Of those, one in ten has 50,000 characters, and the rest 1,200."""
    path = folder / "rubric.yaml"
    path.write_text("name: kilns\nquestions:\n" + "".join(map(QUESTION.format, range(QUESTIONS))))
    rubric, each = load_rubric(path), count // QUESTIONS
    answers = [
        Answer(
            question_id=f"Q{number // each}",
            system=f"system-{number % each % SYSTEMS}",
            trial=number % each // SYSTEMS + 1,
            answer=f"{word_for(number)} {SENTENCE * (794 if is_long(number) else 19)}",
        )
        for number in range(count)
    ]
    awards = [
        Award(id=part.id, awarded=part.points, maximum=part.points, reason=SENTENCE, quote="turned to steam")
        for part in rubric.questions[0].components
    ]
    judge = {"label": "made-up", "role": "judge", "model": "made-up", "prompts": ""}
    with Store(folder / "judgekit.db", create=True) as store, store.writing():
        run = open_run(store, RunPlan("pointwise", rubric, [judge], list(pointwise_items(rubric, answers))))
        for number, state in enumerate(item_states(store, run)):
            flags = [Flag(kind="adjudication", note="A close call.")] * (number % FLAGGED_EVERY == 0)
            judgement = Judgement(0, 0, "made-up", True, True, Scored.of(awards, "C1", flags=flags))
            record_judgement(store, state.item_id, add_judgement(store, str(number), judgement).id)
        close_run(store, run, None)


def is_long(number):
    return number % (10 * FLAGGED_EVERY) == 9 * FLAGGED_EVERY


@contextmanager
def terminal(folder, columns, rows):
    """Gives a function that sends keys, and returns the seconds until some words are written."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
    environment = os.environ | {"TERM": "xterm-256color", "XDG_CONFIG_HOME": str(folder)}
    app = subprocess.Popen(
        [sys.executable, "-m", "judgekit", "tui", "--rater", "timer"],
        cwd=folder,
        env={name: value for name, value in environment.items() if name not in ("COLUMNS", "LINES")},
        **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
    )

    def until(keys, words, rest=0.15):
        started, written = time.perf_counter(), b""
        os.write(ours, keys.encode())
        while words.encode() not in written:
            if not select.select([ours], [], [], 60)[0]:
                raise TimeoutError(f"Never saw {words!r} in {written[-3000:]!r}")
            written += os.read(ours, 1 << 16)
        seconds = time.perf_counter() - started
        while rest and select.select([ours], [], [], rest)[0]:
            os.read(ours, 1 << 16)
        return seconds

    try:
        yield until
    finally:
        app.kill()
        app.wait()
        os.close(ours)
        os.close(theirs)


def show(what, seconds):
    ranked = sorted(seconds)
    spread = f", 95th percentile {ranked[int(0.95 * len(ranked))] * 1000:.0f}" if len(ranked) >= 20 else ""
    print(
        f"{what}: median {statistics.median(ranked) * 1000:.0f} ms{spread}, most {ranked[-1] * 1000:.0f}",
        flush=True,
    )


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 100_000
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder, count)
        firsts, counted = [], []
        for _ in range(5):
            with terminal(folder, 80, 24) as until:
                firsts.append(until("", "Results", rest=0))
                counted.append(firsts[-1] + until("", "flagged", rest=0))
        show("First screen", firsts)
        show("Home's counts", counted)
        presses = min(PRESSES, count // FLAGGED_EVERY // 2 - 1)
        for start, size in ((0, (80, 24)), (presses, (200, 50))):
            with terminal(folder, *size) as until:
                until("", "flagged")
                show(f"{size}: open Review", [until("r", word_for(start * FLAGGED_EVERY))])
                numbers = [place * FLAGGED_EVERY for place in range(start + 1, start + presses + 1)]
                times = {number: until("u", word_for(number), rest=0.05) for number in numbers}
                show(f"{size}: uphold to next answer", times.values())
                show(f"{size}: the long ones alone", [times[number] for number in filter(is_long, times)])
        with terminal(folder, 80, 24) as until:
            until("", "flagged")
            show("Runs", [until("s", "finished")])
            show("Systems, with their figures", [until("\r", "interval")])
            show("Questions", [until("\r", "pot 1 crack")])
            show("One system's answers", [until("a", word_for(0))])
            show("Every answer", [until("e", word_for(1))])
            show("Last page", [until("\x1b[F", word_for(count - 1))])
            until("/", "Search")
            until(word_for(count // 2), word_for(count // 2))
            show("Search", [until("\r", "1 answer with")])


if __name__ == "__main__":
    main()
