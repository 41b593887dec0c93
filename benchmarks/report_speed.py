"""Time the report on 100,000 answers, as a whole process.

python benchmarks/report_speed.py FOLDER

The large store is made once, with random verdicts: 25 systems, 4,000 questions of three components, and a
call in the ledger for each answer.
"""

import random
import sys
from pathlib import Path

from report_realsumm import time_formats

from judgekit.answers.model import Answer
from judgekit.outcome import Award, Scored
from judgekit.providers.call import Reply, Usage
from judgekit.rubric.model import Component, Question, Rubric
from judgekit.store import ledger, results, runs
from judgekit.store.database import Store
from judgekit.store.judgements import Judgement, add_judgement

SYSTEMS, QUESTIONS = 25, 4000
POINTS = {"C1": 3, "C2": 3, "C3": 4}
REASON = "The answer names the cause, and says how it follows from what was observed."


def rubric_of(questions):
    components = [
        Component(id=name, points=points, gate=name == "C1", credit_if="Names the cause.")
        for name, points in POINTS.items()
    ]
    made = [
        Question(id=f"Q{number}", section=f"part {number % 8}", question="Why?", components=components)
        for number in range(questions)
    ]
    return Rubric(name="large", questions=made)


def fill(path):
    chance = random.Random(0)
    answers = [
        Answer(
            question_id=f"Q{question}",
            system=f"system-{system}",
            answer="Because of the weather. " * 50,
            cost_usd=chance.uniform(0, 0.002) * (1 + system * 7 % SYSTEMS),
            tokens=chance.randrange(200, 3000),
        )
        for system in range(SYSTEMS)
        for question in range(QUESTIONS)
    ]
    items = [runs.Item((answer,), str(number)) for number, answer in enumerate(answers)]
    judges = [{"label": "random", "role": "judge", "model": "random"}]
    with Store(path, create=True) as store, store.writing():
        run = runs.open_run(store, runs.RunPlan("pointwise", rubric_of(QUESTIONS), judges, items))
        for number, state in enumerate(results.item_states(store, run)):
            passed = chance.random() < 0.3 + 0.02 * (number // QUESTIONS)
            awards = [
                Award(
                    id=name,
                    awarded=most * (passed and (name == "C1" or chance.random() < 0.7)),
                    maximum=most,
                    reason=REASON,
                )
                for name, most in POINTS.items()
            ]
            verdict = Scored.of(awards, "C1")
            call = ledger.open_call(store, run.id, str(number), "random", "grade", 1, None)
            ledger.close_call(
                store, call, Reply(verdict.model_dump_json(), "stop", "random", Usage(700, 150)), 1, 0.001
            )
            judgement = add_judgement(
                store, str(number), Judgement(0, 0, "random", True, True, verdict, [(call, [])])
            )
            results.record_judgement(store, state.item_id, judgement.id)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    if not (folder / "judgekit.db").exists():
        fill(folder / "judgekit.db")
    time_formats(folder, repeats=2)
