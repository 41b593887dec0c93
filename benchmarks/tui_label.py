"""Times the Label screen in a pseudo-terminal, and `pack` and `merge`, on the store that tui_review.py builds.

python benchmarks/tui_label.py [ANSWERS]
"""

import multiprocessing
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tui_review import build, show, terminal

from judgekit.calibrate.sampling import draw_sample
from judgekit.review.labelling import Sitting
from judgekit.store.answers import stored_answer
from judgekit.store.database import Store
from judgekit.store.runs import find_run
from judgekit.store.samples import latest_sample, sample_items

SET_SIZE, PRESSES = 1000, 100


def write_like_a_grade(path):
    """Fifty commits a second, of twenty ledger rows each."""
    with Store(path) as store:
        while True:
            with store.writing():
                for _ in range(20):
                    store.insert(
                        "calls",
                        request_key="",
                        model="",
                        purpose="",
                        attempt=1,
                        started_at="",
                        reply="x" * 600,
                    )
            time.sleep(0.02)


def time_labels(folder, what, size, words):
    with terminal(folder, *size) as until:
        until("", "still to give")
        show(f"{what}: open Label", [until("l", words[0])])
        times = []
        for number, word in enumerate(words[1 : PRESSES + 1]):
            if number % 2:
                until("yyn", "Enter saves", rest=0.05)
            times.append(until("\r" if number % 2 else "n", word, rest=0.05))
        show(f"{what}: key to next answer", times)


def time_command(folder, *arguments):
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "judgekit", *arguments], cwd=folder, check=True, capture_output=True
    )
    show(" ".join(arguments), [time.perf_counter() - started])


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder, int(sys.argv[1]) if sys.argv[1:] else 100_000)
        with Store(folder / "judgekit.db") as store:
            items = sample_items(store, draw_sample(store, find_run(store), SET_SIZE))
            words = [stored_answer(store, item.answer_id).answer.split()[0] for item in items]
        time_labels(folder, "80 by 24", (80, 24), words)
        time_labels(folder, "200 by 50", (200, 50), words[PRESSES:])
        writer = multiprocessing.Process(
            target=write_like_a_grade, args=[folder / "judgekit.db"], daemon=True
        )
        writer.start()
        time_labels(folder, "80 by 24, beside a writer", (80, 24), words[2 * PRESSES :])
        writer.kill()

        time_command(folder, "pack", "--output", "labels.db")
        time_command(folder, "pack", "--review", "--output", "queue.db")
        with Store(folder / "labels.db") as pack:
            sitting = Sitting(pack, latest_sample(pack), "sent")
            while not sitting.at_end:
                sitting.form.decide(False)
                sitting.save()
        time_command(folder, "merge", "labels.db")
        for file in ("judgekit.db", "labels.db", "queue.db"):
            print(f"{file}: {(folder / file).stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
