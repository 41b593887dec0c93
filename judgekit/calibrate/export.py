"""The store's labels as rows that `calibrate` and `merge` read."""

from typing import Any

from judgekit.calibrate.spelling import heading_of, seen_cell
from judgekit.store.database import Store
from judgekit.store.labels import Label, standing_labels
from judgekit.store.runs import Run

_BEFORE_AWARDS = ("rubric", "question_id", "system", "system_a", "system_b", "trial", "rater", "kind")
_AFTER_AWARDS = ("total", "verdict", "note", "blind", "labelled_at", "seen")


def label_rows(store: Store, run: Run | None = None) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns, and a row for each rater and answer: on this run's answers, or with no run on all.

    The row is the rater's latest blind label, as that is the one that counts, or failing that their latest.
    """
    where, parameters = ("seen IN (SELECT seen FROM items WHERE run_id = ?)", [run.id]) if run else ("1", [])
    labels = {
        label.slot: label
        for blind_only in (False, True)
        for label in standing_labels(store, where, parameters, blind_only=blind_only)
    }
    rows = [_row(label) for label in labels.values()]
    used = dict.fromkeys(name for row in rows for name in row) or dict.fromkeys(_BEFORE_AWARDS)
    awards = [name for name in used if name not in (*_BEFORE_AWARDS, *_AFTER_AWARDS)]
    return [name for name in (*_BEFORE_AWARDS, *awards, *_AFTER_AWARDS) if name in used], rows


def _row(label: Label) -> dict[str, Any]:
    row: dict[str, Any] = {"rubric": label.rubric, "question_id": label.question_id}
    if label.other_system is None:
        row["system"] = label.system
    else:
        row |= {"system_a": label.system, "system_b": label.other_system}
    row |= {"trial": label.trial, "rater": label.rater, "kind": label.kind}
    row |= {heading_of(name): points for name, points in (label.awards or {}).items()}
    row |= {name: given for name in ("total", "verdict") if (given := getattr(label, name)) is not None}
    return row | {
        "note": label.note,
        "blind": label.blind,
        "labelled_at": label.created_at,
        "seen": seen_cell(label.seen),
    }
