"""Read-only questions about where a run's answers and verdicts came from."""

import json
from typing import Any

from judgekit.store.database import Store
from judgekit.store.runs import Run

_BEHIND = """
    WITH RECURSIVE behind (item, id) AS (
        SELECT id, judgement_id FROM items WHERE run_id = ? AND absent IS NULL
        UNION ALL
        SELECT item, part.value FROM behind JOIN judgements USING (id), json_each(parts) AS part
    )
"""


def consulted(store: Store, run: Run) -> dict[str, tuple[int, int]]:
    """For each judge: how many of the run's rows it was asked about, and how many of those it left unscored."""
    rows = store.execute(
        f"{_BEHIND} SELECT judge, count(DISTINCT item), count(DISTINCT item) FILTER (WHERE status = 'unscored') "
        "FROM behind JOIN judgements USING (id) GROUP BY judge",
        [run.id],
    )
    return {judge: (asked, unscored) for judge, asked, unscored in rows}


def served_as(store: Store, run: Run) -> dict[str, list[str]]:
    """For each judge, the models that its server said it used, in the calls that this run made itself."""
    served: dict[str, list[str]] = {}
    for judge, model in store.execute(
        "SELECT DISTINCT model, served_model FROM calls WHERE run_id = ? AND served_model != '' ORDER BY 2",
        [run.id],
    ):
        served.setdefault(judge, []).append(model)
    return served


def partner_details(store: Store, run: Run) -> dict[int, dict[str, Any]]:
    """The short columns of each pair's second answer, by the pair's id."""
    rows = store.execute(
        "SELECT items.id, details FROM items JOIN answers ON answers.id = other_answer_id WHERE run_id = ?",
        [run.id],
    )
    return {item_id: json.loads(details) for item_id, details in rows}
