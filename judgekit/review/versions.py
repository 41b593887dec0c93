"""Telling when a later run holds a newer text of an answer, or of its question."""

from judgekit.store.database import Store
from judgekit.store.runs import all_runs
from judgekit.store.samples import Drawn, Sample, drawable, sample_items

_UNNAMED_SYSTEM = "default"


def name_of(
    question_id: str, system: str, other_system: str | None, trial: int, answer_id: int, other_id: int | None
) -> object:
    # Answers that come one at a time, from code, share a name without being versions of one another.
    if system == _UNNAMED_SYSTEM or (system, other_system) == ("A", "B"):
        return (answer_id, other_id)
    return (question_id, trial, system if other_system is None else frozenset((system, other_system)))


def worth_labelling(store: Store, sample: Sample) -> list[Drawn]:
    """Its items in order, less those that a run since the draw has made stale."""
    items = sample_items(store, sample)
    (own,) = all_runs(store, "id = ?", [sample.run_id])
    since = "rubrics.name = ? AND kind = ? AND touched_at > ?"
    undecided, stale = {_name(item): item.seen for item in items}, set()
    for run in all_runs(store, since, [own.rubric_name, own.kind, sample.created_at]):
        # Most later runs hold the same answers, which the index shows without reading a large run.
        held = "SELECT 1 FROM items INDEXED BY items_by_seen WHERE seen = ? AND run_id = ?"
        undecided = {
            name: seen
            for name, seen in undecided.items()
            if not store.execute(held, [seen, run.id]).fetchone()
        }
        for item in drawable(store, run.id) if undecided else ():
            stale.add(undecided.pop(_name(item), None))
    return [item for item in items if item.seen not in stale]


def _name(item: Drawn) -> object:
    return name_of(
        item.question_id, item.system, item.other_system, item.trial, item.answer_id, item.other_answer_id
    )
