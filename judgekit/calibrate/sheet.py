"""The blind sheet that a person fills in, and taking it, or any other label file, back into the store."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from pathlib import Path

from judgekit.calibrate import spelling
from judgekit.calibrate.label_files import LabelFile, holds_labels, read_label_file, refuse
from judgekit.calibrate.matching import Matcher
from judgekit.calibrate.sheet_files import Cell, writer_for
from judgekit.calibrate.subjects import Subjects
from judgekit.errors import FileProblems, Problem
from judgekit.files.text import read_bytes
from judgekit.hashing import digest
from judgekit.rubric.model import Component, Question, Rubric
from judgekit.store.answers import stored_answer
from judgekit.store.database import Store
from judgekit.store.labels import Label, add_labels, label_history, standing_labels
from judgekit.store.runs import Run, all_runs, rubric_of
from judgekit.store.samples import Drawn

_PAIR_INSTRUCTIONS = (
    "Which answer is better? In `verdict`, write A>>B (A, by far), A>B, A=B (neither), B>A or B>>A."
)


@dataclass(frozen=True)
class Merged:
    """What one label file brought. Each of its rows is counted in one of the five figures."""

    raters: tuple[str, ...]
    added: int
    replaced: int
    """Labels that differ from the same rater's earlier one, which stays in its history."""
    unchanged: int
    empty: int
    stale: int
    """About an earlier text of the answer, question or components. They are kept, and not counted."""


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


def merge_label_file(
    store: Store, path: Path, rater: str | None = None, *, encoding: str | None = None
) -> Merged:
    """Store a file's labels, all of them or, raising FileProblems, none. Merging it again changes nothing.

    `rater` names the rows that name nobody, or renames the file's one rater. Where the store has differing
    labels under a name, from anywhere but this file, they may be another person's: the file is refused
    unless `rater` gives that name.
    """
    subjects = Subjects(store)
    subjects.add_runs(all_runs(store))
    rater = rater.strip() if rater else None
    file = read_label_file(path, Matcher(subjects), rater=rater, encoding=encoding)
    refuse([Problem(str(path), line, str(stale)) for line, stale, _ in file.stale if not stale.namesake])
    if not (file.labels or file.stale or file.empty):
        raise FileProblems.at(path, None, "the file has a header and no rows.")
    source, contents = str(path.resolve()), sha256(read_bytes(path)).hexdigest()
    placed = [
        (line, replace(label, source=source, uid=digest(contents, label.slot)))
        for line, label in [*file.labels, *((line, label) for line, _, label in file.stale if label)]
    ]
    with store.writing(durable=True):
        fates = _fates(store, file, placed, rater)
        add_labels(
            store, (label for (_, label), fate in zip(placed, fates, strict=True) if fate != "unchanged")
        )
    current = [
        subjects.by_name[subjects.by_seen[label.seen].name].seen == label.seen for _, label in file.labels
    ]
    counts = Counter(
        fate if is_current else "stale" for fate, is_current in zip(fates, current, strict=False)
    )
    return Merged(
        raters=tuple(dict.fromkeys(label.rater for _, label in placed)),
        added=counts["added"],
        replaced=counts["replaced"],
        unchanged=counts["unchanged"],
        empty=file.empty,
        stale=counts["stale"] + len(file.stale),
    )


def _fates(
    store: Store, file: LabelFile, placed: Sequence[tuple[int, Label]], rater: str | None
) -> list[str]:
    history = label_history(store)
    uids = {label.uid for label in history}
    standing = {label.slot: label for label in standing_labels(store)}
    # A sheet comes back fuller each time. Its old rows must not undo what was corrected elsewhere since.
    from_files = {label.slot: label for label in history if label.source}
    given = {(label.slot, label.created_at): label for label in history}
    fates = []
    clashes: dict[str, int] = {}
    for line, label in placed:
        before = standing.get(label.slot)
        known = before, from_files.get(label.slot), given.get((label.slot, label.created_at))
        if label.uid in uids or any(
            each and each.says_the_same(label) and each.note == label.note for each in known
        ):
            fates.append("unchanged")
            continue
        fates.append("replaced" if before else "added")
        if (
            before
            and not before.says_the_same(label)
            and before.source != label.source
            and label.rater != rater
        ):
            clashes.setdefault(label.rater, line)
    refuse([Problem(str(file.path), line, _same_name(name)) for name, line in clashes.items()])
    return fates


def _same_name(name: str) -> str:
    return (
        f"the store has a different label by {name!r} on this answer, from elsewhere. If this is the same "
        "person, give that name to --rater. If not, give --rater a new name, or change `rater` in the file."
    )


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
        lines.append(f"{component.id} ({_terms(component, is_pair)}): {_asks(component)}")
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


def _asks(component: Component) -> str:
    check = component.check.model_dump_json(exclude_none=True) if component.check else ""
    return component.credit_if.strip() or f"Passes the check {check}"
