"""Where each of a run's answers stands."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from judgekit.outcome import Compared, Outcome, Unscored
from judgekit.store import judgements
from judgekit.store.database import Store
from judgekit.store.judgements import Judgement
from judgekit.store.rulings import Ruling, standing_rulings
from judgekit.store.runs import Absence, Run

_ITEM = "items.id, question_id, system, other_system, trial, seen, answer_id, other_answer_id, absent"


@dataclass(frozen=True, slots=True)
class Result:
    id: int
    question_id: str
    system: str
    other_system: str | None
    trial: int
    seen: str
    answer_id: int
    other_answer_id: int | None
    absent: Absence | None
    details: dict[str, Any]
    """The answer's short columns, such as `model` and `cost_usd`. `stored_answer` has its text."""
    judgement: Judgement | None
    """None until it is judged."""
    ruling: Ruling | None

    @property
    def outcome(self) -> Outcome | None:
        """What counts: a person's ruling, or else the judge's verdict."""
        if self.absent:
            return None
        if self.ruling is None:
            return self.judgement.outcome if self.judgement else None
        ruled = self.ruling.outcome
        return ruled.swapped() if isinstance(ruled, Compared) and self.ruling.system != self.system else ruled

    @property
    def status(self) -> Literal["scored", "unscored", "missing"]:
        outcome = self.outcome
        return "missing" if outcome is None else "unscored" if isinstance(outcome, Unscored) else "scored"

    @property
    def flagged(self) -> bool:
        """It waits for a person."""
        return self.outcome is not None and bool(self.outcome.flags)


def results(store: Store, run: Run, where: str = "1", parameters: Sequence[object] = ()) -> Iterator[Result]:
    """In the run's order. `where` is SQL over `items` and `judgements`."""
    rulings = standing_rulings(store, "rubric = ?", [run.rubric_name])
    rows = store.execute(
        f"SELECT {_ITEM}, details, {judgements.COLUMNS} FROM items "
        "JOIN answers ON answers.id = answer_id LEFT JOIN judgements ON judgements.id = judgement_id "
        f"WHERE run_id = ? AND ({where}) ORDER BY items.id",
        [run.id, *parameters],
    )
    for row in rows:
        yield _result(row, rulings)


class ItemState(NamedTuple):
    item_id: int
    judgement_id: int | None
    settled: bool | None


def item_states(store: Store, run: Run) -> list[ItemState]:
    rows = store.execute(
        "SELECT items.id, judgement_id, settled FROM items LEFT JOIN judgements ON judgements.id = judgement_id "
        "WHERE run_id = ? ORDER BY items.id",
        [run.id],
    )
    return [ItemState(*row) for row in rows]


def record_judgement(store: Store, item_id: int, judgement_id: int) -> None:
    store.execute("UPDATE items SET judgement_id = ? WHERE id = ?", [judgement_id, item_id])


def mark_not_needed(store: Store, run: Run, first_item_id: int | None) -> None:
    """Set aside the pairs from this one on, and no others: a retry can move the point of decision."""
    with store.writing():
        store.execute(
            "UPDATE items SET absent = CASE WHEN id >= ? THEN 'not_needed' END "
            "WHERE run_id = ? AND coalesce(absent, 'not_needed') = 'not_needed'",
            [first_item_id, run.id],
        )


def tally(store: Store, run: Run) -> dict[str, int]:
    """How many of the run's rows the judge has scored or left unscored, and how many wait."""
    rows = store.execute(
        "SELECT coalesce(status, 'pending'), count(*) FROM items LEFT JOIN judgements "
        "ON judgements.id = judgement_id WHERE run_id = ? AND absent IS NULL GROUP BY 1",
        [run.id],
    )
    return {"scored": 0, "unscored": 0, "pending": 0} | dict(rows.fetchall())


def results_by_id(store: Store, item_ids: Sequence[int]) -> list[tuple[int, Result]]:
    """A few rows of any runs, in the order asked, each with its run's id. It reads only their own rulings."""
    marks = ", ".join("?" * len(item_ids))
    rulings = standing_rulings(store, f"seen IN (SELECT seen FROM items WHERE id IN ({marks}))", item_ids)
    rows = store.execute(
        f"SELECT run_id, {_ITEM}, details, {judgements.COLUMNS} FROM items "
        "JOIN answers ON answers.id = answer_id LEFT JOIN judgements ON judgements.id = judgement_id "
        f"WHERE items.id IN ({marks})",
        item_ids,
    )
    found = {row[0]: (run_id, _result(row, rulings)) for run_id, *row in rows}
    return [found[item_id] for item_id in item_ids]


def _result(row: Sequence[Any], rulings: dict[str, Ruling]) -> Result:
    judgement = None if row[10] is None else Judgement.from_row(row[10:])
    return Result(*row[:9], json.loads(row[9]), judgement, rulings.get(row[5]))  # type: ignore[call-arg]
