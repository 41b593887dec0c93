"""Taking people's work into the store, from packs and label files: all of it, or after any error none."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from judgekit.calibrate.sheet import merge_label_file
from judgekit.calibrate.subjects import Subjects
from judgekit.errors import FileProblems
from judgekit.review.merge_names import Naming, named
from judgekit.review.merge_rulings import Conflict, Keep, Settled, merge_rulings
from judgekit.review.pack_reading import Returned, brought_home, read_pack
from judgekit.store.database import Store, is_store
from judgekit.store.labels import Label, add_exposures, add_labels, standing_labels
from judgekit.store.rulings import Ruling
from judgekit.store.runs import all_runs

Kind = Literal["label", "ruling"]


@dataclass(frozen=True)
class Brought:
    """What one file brought. Each answer that it has work on is counted once, in the figures up to `overruled`."""

    path: Path
    kind: Kind
    raters: tuple[str, ...]
    added: int = 0
    replaced: int = 0
    withdrawn: int = 0
    unchanged: int = 0
    stale: int = 0
    conflicting: int = 0
    overruled: int = 0
    empty: int = 0
    """Answers that nobody has come to."""
    not_blind: int = 0
    """Of its labels, those on answers where the rater has no blind one."""


@dataclass(frozen=True)
class MergeResult:
    files: list[Brought]
    conflicts: list[Conflict]


def is_pack_file(path: Path, store_path: Path | None) -> bool:
    if path.is_file() and store_path and store_path.exists() and path.samefile(store_path):
        raise FileProblems.at(path, None, "this is the store itself. Name the store to merge into with --db.")
    try:
        return is_store(path)
    except OSError as error:
        raise FileProblems.at(path, None, f"cannot read it: {error.strerror}.") from None


def merge_files(
    store: Store,
    paths: Sequence[Path],
    names: Mapping[Path, Naming] | None = None,
    keep: Keep | None = None,
    encoding: str | None = None,
    *,
    rehearse: bool = False,
) -> MergeResult:
    """With `rehearse` it stores nothing, so that questions can be asked without holding up other writers."""
    paths, names = list(dict.fromkeys(paths)), names or {}
    returned = {
        path: brought_home(store, read_pack(path)) for path in paths if is_pack_file(path, store.path)
    }
    is_stale = _staleness(store) if returned else {}
    packs, fates, sheets = [], {}, {}
    with store.writing(durable=True):
        pending: dict[str, str] = {}
        for path in paths:
            naming = names.get(path, {})
            if path not in returned:
                merged = merge_label_file(store, path, naming.get(None), encoding=encoding)
                sheets[path] = Brought(path, "label", **vars(merged))
                continue
            owners = _owners(store) | pending
            pack = named(returned[path], naming, owners)
            packs.append(pack)
            fates[path] = _fates(store, pack, owners)
            pending = {ruling.uid: ruling.rater for ruling in pack.rulings} | pending
            add_labels(store, pack.labels)
            add_exposures(store, pack.exposures)
        settled = merge_rulings(store, packs, keep or {})
        counted = {pack.path: _count(store, pack, fates[pack.path], settled, is_stale) for pack in packs}
        if rehearse:
            store.execute("ROLLBACK")
    return MergeResult([(sheets | counted)[path] for path in paths], settled.conflicts)


def _owners(store: Store) -> dict[str, str]:
    sql = "SELECT uid, rater FROM labels WHERE kind = 'human' UNION ALL SELECT uid, rater FROM rulings"
    return dict(store.execute(sql).fetchall())


def _staleness(store: Store) -> dict[str, bool]:
    subjects = Subjects(store)
    subjects.add_runs(all_runs(store))
    return {seen: subjects.by_name[each.name].seen != seen for seen, each in subjects.by_seen.items()}


def _fates(store: Store, pack: Returned, owners: Mapping[str, str]) -> list[tuple[Label | Ruling, str]]:
    """For each person's label and each answer's ruling, its last row and what that row does to the store."""
    had = {label.slot for label in standing_labels(store)}
    withdrawn = {label.withdraws for label in pack.labels}
    given = {label.slot for label in pack.labels if not label.withdraws and label.uid not in withdrawn}
    ruled = {ruling.seen for ruling in pack.rulings if ruling.uid in owners}
    lasts: list[tuple[Label | Ruling, bool, bool]] = [
        *(
            (row, row.slot in given, row.slot in had)
            for row in {row.slot: row for row in pack.labels}.values()
        ),
        *(
            (row, bool(row.outcome), row.seen in ruled)
            for row in {row.seen: row for row in pack.rulings}.values()
        ),
    ]
    fates = {(True, True): "replaced", (True, False): "added", (False, True): "withdrawn"}
    return [
        (row, "unchanged" if row.uid in owners else fates[stands, before])
        for row, stands, before in lasts
        if stands or (before and row.uid not in owners)
    ]


def _count(
    store: Store,
    pack: Returned,
    fates: list[tuple[Label | Ruling, str]],
    settled: Settled,
    is_stale: Mapping[str, bool],
) -> Brought:
    counts: Counter[str] = Counter()
    for row, fate in fates:
        if row.uid in settled.held or row.uid in settled.overruled:
            fate = "conflicting" if row.uid in settled.held else "overruled"
        counts["stale" if is_stale.get(row.seen) and fate != "conflicting" else fate] += 1
    standing = [row for row, fate in fates if fate != "withdrawn"]
    blind = {label.slot for label in standing_labels(store, blind_only=True)}
    return Brought(
        pack.path,
        "label" if pack.job == "label" else "ruling",
        tuple(dict.fromkeys(row.rater for row, _ in fates)),
        **counts,
        empty=len(pack.seens) - len({row.seen for row in standing}),
        not_blind=sum(isinstance(row, Label) and row.slot not in blind for row in standing),
    )
