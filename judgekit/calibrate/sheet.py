"""The blind sheet that a person fills in."""

from collections.abc import Sequence
from pathlib import Path

from judgekit.calibrate import spelling
from judgekit.calibrate.label_files import holds_labels
from judgekit.calibrate.marks import what_it_asks
from judgekit.calibrate.sheet_files import Cell, writer_for
from judgekit.errors import FileProblems
from judgekit.rubric.model import Component, Question, Rubric
from judgekit.store.answers import stored_answer
from judgekit.store.database import Store
from judgekit.store.runs import Run, rubric_of
from judgekit.store.samples import Drawn

_PAIR_INSTRUCTIONS = (
    "Which answer is better? In `verdict`, write A>>B (A, by far), A>B, A=B (neither), B>A or B>>A."
)


def check_sheet_path(path: Path) -> None:
    writer_for(path)
    if path.is_file() and holds_labels(path):
        raise FileProblems.at(
            path, None, "someone has filled this in, so it was left alone. Name another file."
        )


def write_sheet(store: Store, run: Run, drawn: Sequence[Drawn], path: Path, rater: str | None = None) -> None:
    """CSV, XLSX or JSONL, by the path's ending. It holds no system's name and no verdict."""
    check_sheet_path(path)
    rubric = rubric_of(store, run)
    rows = [_row(store, rubric, item) | {"rater": rater or ""} for item in drawn]
    shown = [name for name in spelling.SHOWN if any(name in row for row in rows)]
    to_fill = list(dict.fromkeys(name for row in rows for name in row if name not in spelling.RESERVED))
    to_fill = to_fill if run.kind == "pointwise" else ["verdict"]
    columns = ["question_id", *shown, *to_fill, "note", "rater", "kind", "trial", "rubric", "seen"]
    writer_for(path)(path, columns, rows)


def _row(store: Store, rubric: Rubric, item: Drawn) -> dict[str, Cell]:
    question = rubric.question(item.question_id)
    answers = [stored_answer(store, answer_id) for answer_id in item.shown_answer_ids]
    shown = [answer.shown(rubric) for answer in answers]
    row: dict[str, Cell] = {
        "question_id": item.question_id,
        "question": answers[0].question_text(rubric),
        "marking": _marking(question, is_pair=len(answers) == 2),
        "kind": "human",
        "trial": item.trial,
        "rubric": rubric.name,
        "seen": spelling.seen_cell(item.seen),
    }
    if reference := question.reference or shown[0].reference or shown[-1].reference:
        row["reference"] = reference
    contexts = [each.context for each in shown]
    if len(set(contexts)) > 1:
        row["context"] = f"For A:\n{contexts[0] or ''}\n\nFor B:\n{contexts[1] or ''}"
    elif contexts[0]:
        row["context"] = contexts[0]
    if len(shown) == 2:
        return row | {"answer_a": shown[0].answer, "answer_b": shown[1].answer}
    to_fill = {spelling.heading_of(component.id): "" for component in question.components}
    return row | {"answer": shown[0].answer} | to_fill


def _marking(question: Question, is_pair: bool) -> str:
    """All that the judge is told about marking, so that both are held to one standard."""
    lines = [_PAIR_INSTRUCTIONS] if is_pair else []
    if is_pair and question.gate:
        lines.append("An answer that alone passes the gate wins, and two that miss it tie.")
    for component in question.components:
        lines.append(f"{component.id} ({_terms(component, is_pair)}): {what_it_asks(component)}")
        lines += [f"    Does not earn it: {example}" for example in component.fail_examples]
    lists = {
        "Principle": [question.principle] if question.principle else [],
        "A full answer covers": question.required_concepts,
        "Accept": question.accept,
        "Do not credit": question.do_not_credit,
        "Words that earn nothing by themselves": question.indicative_terms,
    }
    return "\n".join(
        [*lines, *(f"{heading}: {entry}" for heading, entries in lists.items() for entry in entries)]
    )


def _terms(component: Component, is_pair: bool) -> str:
    terms = (
        component.span if is_pair or not component.all_or_nothing else f"yes or no, for {component.points}"
    )
    return f"{terms}; the gate: without it the answer scores 0" if component.gate else terms
