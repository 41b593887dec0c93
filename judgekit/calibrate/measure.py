"""How well each judge agrees with people, beside how well people agree with each other."""

from dataclasses import dataclass, replace

import numpy as np

from judgekit.calibrate.biases import Biases, biases_of
from judgekit.calibrate.cells import Cells
from judgekit.calibrate.disputes import Dispute, disputes
from judgekit.calibrate.evidence import Evidence, LeftOut, gather
from judgekit.calibrate.judged import Judged, Role
from judgekit.calibrate.trust import DEFAULT_BAR, Trust, kappa_text, trust_in, trust_sentence
from judgekit.stats.agreement import Agreement, agreement, answers_to_settle
from judgekit.stats.errors import GateErrors, TotalErrors, gate_errors, total_errors
from judgekit.stats.intervals import Floats
from judgekit.stats.raters import HeldOut, ceiling, held_out
from judgekit.store.database import Store
from judgekit.store.runs import Run, RunKind, rubric_of

_NO_PEOPLE = "no person has given a blind label on these answers"


@dataclass(frozen=True)
class Humans:
    raters: int
    names: list[str]
    answers: int
    cells: int
    no_majority: int
    """Cells that are left out because no award has more than half of their labels."""
    shared_cells: int
    """Those that two or more people labelled, which the two figures rest on."""
    fleiss_kappa: float | None
    krippendorff_alpha: float | None
    reason: str | None


@dataclass(frozen=True)
class Measured:
    rater: str
    role: Role
    agreement: Agreement
    trusted: Trust
    sentence: str
    more_labels: int | None
    """Further answers to label before kappa's interval would lie to one side of the bar."""
    unscored: int
    """Labelled answers that it gave no verdict on. They are in none of its figures."""
    seen_by_fit: int | None
    """Labelled answers that its thresholds were fitted on, also left out. None if that is not on record."""
    gate: GateErrors | None
    totals: TotalErrors | None
    held_out: HeldOut | None
    wins: dict[str, int] | None
    """For pairs: how many it gave to each system."""
    biases: Biases
    components: list[Dispute]
    questions: list[Dispute]
    scores: list[tuple[float, float]]
    """The people's total and its own, for each answer that has both."""


@dataclass(frozen=True)
class Calibration:
    rubric: str
    kind: RunKind
    bar: float
    against: str | None
    """A model whose labels stand where people's would."""
    humans: Humans
    judges: list[Measured]
    left_out: LeftOut

    def failures(self) -> list[str]:
        """Who is under the bar. An unknown kappa does not pass; parts of a panel, and bystanders, are not tried."""
        whole = [judge for judge in self.judges if judge.role in ("judge", "labels")] or self.judges
        tried = [judge for judge in whole if judge.agreement.n or judge.unscored or judge.totals] or whole
        failures = [
            f"{judge.rater} has no kappa: {judge.agreement.reason}."
            if kappa is None
            else f"{judge.rater} has a kappa of {kappa:.4f}, which is under {self.bar:g}."
            for judge in tried
            if (kappa := judge.agreement.kappa) is None or kappa < self.bar
        ]
        return failures if tried else ["There is no judge to check."]


def calibrate_run(store: Store, run: Run) -> Calibration:
    """One run against the store's labels. `judges[0]` is the run's judge, and has a `sentence` to show."""
    return calibrations(gather(store, rubric_of(store, run), run=run), run=run)[0]


def calibrations(evidence: Evidence, bar: float = DEFAULT_BAR, run: Run | None = None) -> list[Calibration]:
    """One for single answers and one for pairs, where there are labels on both. A run has only its own kind."""
    both = [Cells(evidence, pairs=pairs) for pairs in ([run.kind == "pairwise"] if run else [False, True])]
    return [_measured(evidence, cells, bar) for cells in [each for each in both if each.subjects] or both[:1]]


def _measured(evidence: Evidence, cells: Cells, bar: float) -> Calibration:
    labelled = ~np.isnan(cells.ratings).all(axis=1)
    among = ceiling(cells.ratings)
    humans = Humans(
        raters=len(cells.raters),
        names=cells.raters,
        answers=len(cells.subjects),
        cells=int(labelled.sum()),
        no_majority=int((labelled & np.isnan(cells.majority)).sum()),
        shared_cells=among.n,
        fleiss_kappa=among.fleiss_kappa,
        krippendorff_alpha=among.krippendorff_alpha,
        reason=among.reason if cells.subjects else _NO_PEOPLE,
    )
    if evidence.against:
        humans = Humans(
            0, [], 0, 0, 0, 0, None, None, f"the labels are those of the model {evidence.against}"
        )
    judges = [_judge(cells, judged, bar, evidence.against) for judged in evidence.judges]
    kind: RunKind = "pairwise" if cells.pairs else "pointwise"
    return Calibration(evidence.rubric.name, kind, bar, evidence.against, humans, judges, evidence.left_out)


def _judge(cells: Cells, judged: Judged, bar: float, against: str | None) -> Measured:
    labelled = {subject.seen for subject in cells.subjects}
    spent = labelled & judged.labels.keys() & (judged.fitted_on or set())
    labels = {seen: label for seen, label in judged.labels.items() if seen not in spent}
    given, scores = cells.given_by(labels), cells.scores_by(labels)
    owners = cells.owners.tolist()
    found = agreement(given, cells.majority, owners)
    totals = None if cells.pairs else total_errors(scores, cells.people_scores)
    if not found.n:
        found = replace(found, reason=_why_no_cells(cells, bool(spent), totals) or found.reason)
    gate = None if cells.pairs else gate_errors(cells.gates_by(labels), cells.people_gates)
    person = held_out(given, cells.ratings, owners) if found.n else None
    orders = {seen: both for seen, both in judged.orders.items() if seen not in spent}
    biases = biases_of(cells, scores - cells.people_scores, orders)
    more = answers_to_settle(given, cells.majority, owners, bar) if found.n else None
    trusted = "unknown" if against else trust_in(found, bar)
    if found.kappa is None:
        sentence = f"There is no telling whether {judged.name} can be trusted: {found.reason}."
    elif against:
        sentence = (
            f"{judged.name} has a kappa of {kappa_text(found)} with the model {against}, which is no person."
        )
    else:
        sentence = trust_sentence(judged.name, found, bar, more, person, biases.found)
    both = ~np.isnan(scores + cells.people_scores)
    return Measured(
        rater=judged.name,
        role=judged.role,
        agreement=found,
        trusted=trusted,
        sentence=sentence,
        more_labels=more,
        unscored=len(labelled & judged.unscored),
        seen_by_fit=None if judged.fitted_on is None else len(spent),
        gate=gate if gate and gate.false_passes.of + gate.false_fails.of else None,
        totals=totals,
        held_out=person,
        wins=_wins(cells, given) if cells.pairs else None,
        biases=biases,
        components=[] if cells.pairs else disputes(cells, given, by_component=True),
        questions=disputes(cells, given, by_component=False),
        scores=list(zip(cells.people_scores[both].tolist(), scores[both].tolist(), strict=True)),
    )


def _why_no_cells(cells: Cells, fitted: bool, totals: TotalErrors | None) -> str | None:
    if not cells.subjects:
        return _NO_PEOPLE
    if fitted:
        return "it was fitted on all of these labels, so it needs new ones"
    if totals is None:
        return None
    weighted = (
        "" if totals.weighted_kappa is None else f", on which weighted kappa is {totals.weighted_kappa:.2f}"
    )
    return f"no component can be compared, only totals{weighted}"


def _wins(cells: Cells, given: Floats) -> dict[str, int]:
    counts = dict.fromkeys(sorted({system for subject in cells.subjects for system in subject.systems}), 0)
    for subject, share in zip(cells.subjects, given.tolist(), strict=True):
        if share in (0, 1):
            counts[subject.systems[share == 0]] += 1
    return counts
