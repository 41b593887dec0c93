"""Who gave a run's verdicts, at what cost, and how to get them again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from judgekit.store.database import Store
from judgekit.store.ledger import Spend, spend_by_purpose
from judgekit.store.provenance import consulted, served_as
from judgekit.store.results import Result
from judgekit.store.runs import Run

PEOPLE = "people"


@dataclass(frozen=True)
class Decider:
    name: str
    role: str
    """judge, escalation, panel (its judges' majority), code or people."""
    decided: int
    """The verdicts that count, and are this one's."""
    spend: Spend | None = None
    """None where it made no call in this run."""
    asked: int | None = None
    """Like `unscored`, given only where the run has several judges and this one was asked."""
    unscored: int | None = None


@dataclass(frozen=True)
class Methods:
    run: str
    created_at: str
    version: str
    rubric: str
    rubric_hash: str
    judges: list[dict[str, Any]]
    """Each one's model, endpoint, parameters and hash of `prompts`, and what it was `served_as`."""
    draw: int
    settings: dict[str, Any]
    rows: int
    stopped: str | None
    deciders: list[Decider]
    flags: dict[str, int]


def methods(store: Store, run: Run, rows: Sequence[Result]) -> Methods:
    served = served_as(store, run)
    outcomes = filter(None, (row.outcome for row in rows))
    flags = Counter[str](kind for outcome in outcomes for kind in {flag.kind for flag in outcome.flags})
    return Methods(
        run=run.name,
        created_at=run.created_at,
        version=run.version,
        rubric=run.rubric_name,
        rubric_hash=run.rubric_hash,
        judges=[judge | {"served_as": served.get(judge["label"], [])} for judge in run.judges],
        draw=run.draw,
        settings=run.settings,
        rows=len(rows),
        stopped=run.stopped,
        deciders=_deciders(store, run, rows),
        flags=dict(sorted(flags.items())),
    )


def _deciders(store: Store, run: Run, rows: Sequence[Result]) -> list[Decider]:
    scored = [row for row in rows if row.status == "scored"]
    decided = Counter(row.judgement.judge for row in scored if row.judgement and not row.ruling)
    # A lone judge's share is in the table of scores, and tracing it takes a second on a large run.
    asked = consulted(store, run) if len(run.judges) > 1 else {}
    spent = {model: spend for _, model, _, spend in spend_by_purpose(store, [run.id])}
    judges = [
        Decider(name, role, decided.pop(name, 0), spent.get(name), *asked.get(name, ()))
        for name, role in ((judge["label"], judge["role"]) for judge in run.judges)
    ]
    # A stored verdict may carry another name for the same judge, from the run that first asked for it.
    others = [
        Decider(name, name if name in ("code", "panel") else "judge", count, None, *asked.get(name, ()))
        for name, count in decided.items()
    ]
    ruled = sum(row.ruling is not None for row in scored)
    return [*judges, *others, *([Decider(PEOPLE, PEOPLE, ruled)] if ruled else [])]
