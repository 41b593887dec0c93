"""Which calibration set a person gets, and drawing one when there is none."""

from dataclasses import dataclass

from judgekit.review.blindfold import still_to_label
from judgekit.store.database import Store
from judgekit.store.runs import Run, all_runs
from judgekit.store.samples import Sample, all_samples, latest_sample, sample_items

PACK = "pack"
"""The setting that marks a run as a pack's."""

_SIZES = (20, 50, 100, 200)


def next_set(store: Store, rater: str) -> Sample | None:
    """The latest that has work left for this person, or else the latest of all."""
    waiting = {each.seen for each in still_to_label(store, rater)}
    samples = all_samples(store)
    current = {sample.run_id: sample for sample in reversed(samples)}.values()
    unfinished = (
        sample
        for sample in samples
        if sample in current and any(each.seen in waiting for each in sample_items(store, sample))
    )
    return next(unfinished, samples[0] if samples else None)


@dataclass(frozen=True)
class Offer:
    """More to label, from the latest run."""

    run: Run
    drawn: int
    seed: int
    sizes: list[int]
    """How many could be added to those drawn."""

    def take(self, store: Store, more: int) -> Sample:
        from judgekit.calibrate.sampling import draw_sample

        return draw_sample(store, self.run, self.drawn + more, self.seed)


def offer_to_draw(store: Store) -> Offer | None:
    """Never in a pack, whose answers are no random draw or are all drawn already."""
    runs = all_runs(store)
    if not runs or PACK in runs[0].settings:
        return None
    sample = latest_sample(store, runs[0])
    drawn, seed = (sample.size, sample.seed) if sample else (0, 0)
    sql = "SELECT count(*) FROM items WHERE run_id = ? AND absent IS NULL"
    rest = store.execute(sql, [runs[0].id]).fetchone()[0] - drawn
    return Offer(runs[0], drawn, seed, sorted({min(size, rest) for size in _SIZES})) if rest > 0 else None
