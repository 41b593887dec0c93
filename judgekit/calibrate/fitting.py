"""Fitting the embedded judge's thresholds to labels, from the probabilities that it stored. It costs no call."""

from dataclasses import dataclass

import numpy as np

from judgekit.calibrate.cells import Cells
from judgekit.calibrate.evidence import Evidence
from judgekit.calibrate.judged import Judged
from judgekit.errors import InputError
from judgekit.judge.probability import DEFAULT_THRESHOLD
from judgekit.providers.judges import LOCAL
from judgekit.stats.agreement import Agreement, agreement
from judgekit.stats.raters import majority
from judgekit.stats.thresholds import cross_validated, fit_thresholds

_FEWEST_ANSWERS = 5


@dataclass(frozen=True)
class Fit:
    judge: str
    model: str
    thresholds: dict[str, dict[str, float]]
    """By question id and component id, for every component that a judge decides."""
    before: Agreement
    after: Agreement
    """Both are on credit or none. Before, by the default threshold; after, by fits that never saw the answer."""
    seen: list[str]


@dataclass(frozen=True)
class _Decision:
    seen: str
    component: tuple[str, str]
    is_gate: bool
    probability: float
    credited: bool


def fit_judge(evidence: Evidence) -> Fit:
    judge = _the_embedded_judge(evidence)
    decisions = _decisions(Cells(evidence, pairs=False), judge)
    answers = [decision.seen for decision in decisions]
    if len(set(answers)) < _FEWEST_ANSWERS:
        raise InputError(
            f"A fit needs labels on the components of {_FEWEST_ANSWERS} or more answers that {judge.name} graded, "
            f"and there are {len(set(answers))}. `judgekit sample` draws some; ten a question is a good start."
        )
    chances, truth = [each.probability for each in decisions], [each.credited for each in decisions]
    components = [decision.component for decision in decisions]
    fitted = fit_thresholds(chances, truth, components, DEFAULT_THRESHOLD)
    unseen = cross_validated(chances, truth, components, answers, DEFAULT_THRESHOLD)
    by_default = [chance >= DEFAULT_THRESHOLD for chance in chances]
    before, after = (agreement(_gated(decisions, said), truth, answers) for said in (by_default, unseen))
    thresholds = {
        question.id: own
        for question in evidence.rubric.by_id.values()
        if (
            own := {
                part.id: _short(fitted.of((question.id, part.id)))
                for part in question.components
                if not part.check
            }
        )
    }
    return Fit(
        judge.name,
        f"{LOCAL}:{judge.seats[0]['model']}",
        thresholds,
        before,
        after,
        list(dict.fromkeys(answers)),
    )


def _the_embedded_judge(evidence: Evidence) -> Judged:
    """Fitted judges share their model's probabilities, so only another model is another choice."""
    able = [judge for judge in evidence.judges if judge.probabilities and len(judge.seats) == 1]
    if not able:
        raise InputError(
            "Only the embedded judge has thresholds to fit, and it has graded no answer that has a blind label. "
            "Run `judgekit grade --judge local`, then `judgekit sample`, and label those."
        )
    if len({judge.seats[0]["model"] for judge in able}) > 1:
        raise InputError(f"Choose the judge to fit with --judge: {', '.join(judge.name for judge in able)}.")
    prompts = able[0].seats[0]["prompts"]
    alike = [judge for judge in able if judge.seats[0]["prompts"] == prompts]
    return max(alike, key=lambda judge: sum(map(len, judge.probabilities.values())))


def _decisions(cells: Cells, judge: Judged) -> list[_Decision]:
    credited = majority(np.sign(cells.ratings))
    decisions = []
    for owner, component, credit in zip(cells.owners.tolist(), cells.components, credited, strict=True):
        subject = cells.subjects[owner]
        probability, gate = judge.probabilities.get(subject.seen, {}).get(component), subject.question.gate
        is_gate = gate is not None and gate.id == component
        # Behind a failed gate, a 0 says nothing of what the answer holds.
        if credit is not None and probability is not None and (is_gate or cells.people_gates[owner] != 0):
            decisions.append(
                _Decision(subject.seen, (subject.question.id, component), is_gate, probability, credit > 0)
            )
    return decisions


def _gated(decisions: list[_Decision], said: list[bool]) -> list[bool]:
    both = list(zip(decisions, said, strict=True))
    failed = {decision.seen for decision, yes in both if decision.is_gate and not yes}
    return [yes and decision.seen not in failed for decision, yes in both]


def _short(probability: float) -> float:
    """Three digits of its distance from 0 or 1."""
    near = float(f"{min(probability, 1 - probability):.3g}")
    return near if probability <= 0.5 else round(1 - near, 12)
