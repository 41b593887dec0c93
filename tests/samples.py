"""Small rubrics and answer files for tests. They are written in the current folder."""

import json
from pathlib import Path

RUBRIC = """\
name: kilns
questions:
  - id: Q1
    question: Why did the pot crack in the kiln?
    components:
      - {id: C1, points: 3, gate: true, credit_if: Blames water trapped in the clay.}
      - {id: C2, points: 3, binary: true, credit_if: Says that steam expands.}
      - {id: C3, points: 4, credit_if: "Remedies, 2 points each: dry it longer; heat it slowly."}
"""

SECOND_QUESTION = """\
  - id: Q2
    question: Why has the glaze crazed?
    components:
      - {id: C1, points: 6, gate: true, credit_if: Says that it shrank more than the body.}
      - {id: C2, points: 4, binary: true, credit_if: Suggests adding silica.}
"""

GENERAL = """\
name: helpful
gated: false
components:
  - {id: H, points: 10, binary: true, credit_if: Does what the question asks.}
"""


def write_rubric(text=RUBRIC, name="rubric.yaml"):
    Path(name).write_text(text, encoding="utf-8")
    return name


def write_answers(rows, name="answers.jsonl"):
    """A row is a dict, or else the text of one more trial of Q1."""
    records = [
        row if isinstance(row, dict) else {"question_id": "Q1", "trial": trial, "answer": row}
        for trial, row in enumerate(rows, 1)
    ]
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return name


def numbered(count):
    return [f"answer {number}" for number in range(count)]
