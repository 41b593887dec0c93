"""A run's figures."""

from collections import defaultdict
from dataclasses import asdict
from statistics import fmean
from typing import Any

from judgekit.judge.early_stop import observation
from judgekit.outcome import Compared, Scored
from judgekit.stats.intervals import mean_interval
from judgekit.stats.winrate import win_rate
from judgekit.store.database import Store
from judgekit.store.ledger import spend
from judgekit.store.results import Result, results
from judgekit.store.runs import Run, rubric_of


def run_figures(store: Store, run: Run) -> dict[str, Any]:
    rows = list(results(store, run))
    common = {"run": run.name, "judge": run.judge_label, "spend": asdict(spend(store, [run.id]))}
    if run.kind == "pairwise":
        return common | _comparison([row for row in rows if not row.absent and row.outcome])
    rubric = rubric_of(store, run)
    questions = list(dict.fromkeys(row.question_id for row in rows) if rubric.is_general else rubric.by_id)
    by_system = defaultdict(list)
    for row in rows:
        by_system[row.system].append(row)
    return common | {"systems": [_system(name, own, questions) for name, own in by_system.items()]}


def _system(name: str, rows: list[Result], questions: list[str]) -> dict[str, Any]:
    trials: dict[str, list[Scored | None]] = {question: [] for question in questions}
    for row in rows:
        trials[row.question_id].append(row.outcome if isinstance(row.outcome, Scored) else None)
    scored = [marks for each in trials.values() if (marks := [mark for mark in each if mark])]
    means = [fmean(mark.score for mark in marks) for marks in scored]
    gates = [
        fmean(bool(mark.gate_passed) for mark in marks)
        for marks in scored
        if marks[0].gate_passed is not None
    ]
    return {
        "system": name,
        "scored": sum(map(len, scored)),
        "unscored": sum(row.status == "unscored" for row in rows),
        "missing": sum(row.status == "missing" for row in rows) + sum(not each for each in trials.values()),
        "failed": sum(row.details.get("error") == "agent" for row in rows),
        "flagged": sum(row.flagged for row in rows),
        "mean": fmean(means) if means else None,
        "ci": mean_interval(means),
        "bounds": [
            fmean(fmean(mark.score if mark else fill for mark in each or [None]) for each in trials.values())
            for fill in (0, 10)
        ],
        "gate_pass_rate": fmean(gates) if gates else None,
    }


def _comparison(rows: list[Result]) -> dict[str, Any]:
    compared = [row.outcome for row in rows if isinstance(row.outcome, Compared)]
    by_question = defaultdict(list)
    for row in rows:
        by_question[row.question_id].append(row.outcome)
    rate = win_rate(
        [value for outcomes in by_question.values() if (value := observation(outcomes)) is not None]
    )
    return {
        "pairs": len(rows),
        "a_wins": sum(outcome.share_for_a == 1 for outcome in compared),
        "b_wins": sum(outcome.share_for_a == 0 for outcome in compared),
        "ties": sum(outcome.share_for_a == 0.5 for outcome in compared),
        "flips": sum(outcome.flipped for outcome in compared),
        "unscored": len(rows) - len(compared),
        "win_rate": rate and rate.rate,
        "ci": rate and rate.ci,
        "decision": rate.decision if rate else "indistinguishable",
    }
