"""Draws the app's picture: `python docs/images/make.py`. Given a folder, it draws every screen there instead.

It runs the real app on the example. The judge is a script, so the verdicts are the same each time.
"""

import json
import os
import re
import sys
import tempfile
from contextlib import chdir
from itertools import product
from pathlib import Path

import judgekit

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "tests"))

from scripted import Server  # noqa: E402
from tui_driver import running  # noqa: E402

# By an answer's first words: each component's points, reason and quote, and any doubt.
VERDICTS = {
    "Pasteurised milk is short": (
        [
            (4, "It names the lack of available calcium.", "short of available calcium"),
            (3, "It recommends calcium chloride.", "Stir in a little calcium chloride"),
            (3, "It addresses the use of more rennet.", "Doubling the rennet"),
        ],
        "It mentions rennet but calls it harmless. Does that earn C3?",
    ),
    "This is the classic": (
        [(0, "It blames antibiotics, not phage.", None), *[(0, "The gate failed.", None)] * 2],
        None,
    ),
}

# Each screen, the keys that lead to it from the one before, and words that it then shows.
STEPS = [
    ("empty", [], "Example"),
    ("grade", ["e", "g", "enter"], "Calls"),
    ("systems", ["y"], "from-memory"),
    ("questions", ["down", "enter"], "Q3"),
    ("answers", ["a", "e"], "6 answers"),
    ("home", ["escape"] * 3, "1 flagged"),
    ("review", ["r", "3"], "asks for a person"),
    ("help", ["question_mark"], "Press u"),
    ("note", ["escape", "enter"], "Why 7/10?"),
    ("unscored", [*"Harmless rennet", "enter"], "Unscored"),
    ("replies", ["i"], "Attempt 1"),
    ("teach", ["escape", "x", "enter"], "next grading"),
    ("done", ["y", "0", "enter", *"Coliforms", "enter"], "Nothing waits"),
    ("runs", ["escape", "s"], "finished"),
]


def judge(call):
    if len(call.answers) == 2:
        return call.prefers("A>B", reason="The first names the cause more plainly.")
    if call.answer.startswith("Coliform"):
        return "This seems reasonable to me."
    for opening, (marks, doubt) in VERDICTS.items():
        if call.answer.startswith(opening):
            awards = {name: mark[0] for name, mark in zip(call.points, marks, strict=True)}
            verdict = call.marks(awards, adjudication_required=bool(doubt), adjudication_note=doubt)
            for component, (_, reason, quote) in zip(verdict["components"], marks, strict=True):
                component |= {"reason": reason, "quote": quote}
            return verdict | {"gate_reason": marks[0][1]}
    return call.marks()


def tour(server, size, theme):
    """Each screen's name, while it is showing."""
    with running(size=size, server=server, rater="reviewer") as ui:
        ui.press(*["ctrl+t"] * (theme == "light"))
        for name, keys, words in STEPS:
            ui.press(*keys)
            ui.wait_for(words)
            ui.call(ui.app.clear_notifications)
            yield name, ui
    rows = map(json.loads, Path("answers.jsonl").read_text(encoding="utf-8").splitlines())
    pair = [{key: row[key] for key in row.keys() - {"note"}} for row in rows if row["question_id"] == "Q2"]
    judgekit.compare(judgekit.load_rubric("rubric.yaml"), *pair, judge="scripted", api_base=server.url)
    with running("review", size=size, rater="reviewer") as ui:
        yield "pair", ui


def draw(ui, path):
    """Without Rich's rules that would fetch a font."""
    ui.picture(path)
    picture = re.sub(r"\s*@font-face \{.*?\}", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    path.write_text(picture, encoding="utf-8")


def main():
    for name in ("NO_COLOR", "COLORFGBG"):
        os.environ.pop(name, None)
    everything = Path(sys.argv[1]).resolve() if sys.argv[1:] else None
    looks = product([(80, 24), (200, 50)], ["dark", "light"]) if everything else [((140, 28), "dark")]
    server = Server()
    server.script = judge
    for size, theme in looks:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            for name, ui in tour(server, size, theme):
                if everything:
                    draw(ui, everything / f"{name}-{size[0]}-{theme}.svg")
                elif name == "review":
                    draw(ui, HERE / f"{name}.svg")
    server.close()


if __name__ == "__main__":
    main()
