"""Which answers' labels a judge's thresholds were fitted on, so that those labels never measure that judge."""

from collections.abc import Iterable, Mapping
from typing import Any

from judgekit.hashing import digest
from judgekit.store.database import Store


def add_fit(store: Store, thresholds: Mapping[str, Mapping[str, float]], seen: Iterable[str]) -> None:
    """`thresholds` are one rubric's, as a run records them."""
    fit = digest(thresholds)
    with store.writing(durable=True):
        for each in seen:
            store.execute("INSERT OR IGNORE INTO fitted_answers VALUES (?, ?)", [fit, each])


def fitted_on(store: Store, judges: Iterable[Mapping[str, Any]]) -> frozenset[str] | None:
    """For any of `Run.judges`. None if one has thresholds that were not fitted in this store."""
    sql = "SELECT seen FROM fitted_answers WHERE fit = ?"
    fits = [
        {seen for (seen,) in store.execute(sql, [digest(judge["thresholds"])])}
        for judge in judges
        if judge.get("thresholds")
    ]
    return None if fits and not any(fits) else frozenset().union(*fits)
