"""The one-word questions that the embedded judge is asked.

The engine rereads only what follows the first difference from a recent prompt, so what is shared comes first.
"""

from dataclasses import dataclass, replace

from judgekit.compiler.question import CompiledQuestion, Shown
from judgekit.judge.probability_parts import parts_of
from judgekit.judge.turns import render_turns
from judgekit.providers.call import Request
from judgekit.rubric.model import Component

# How far the default model leans to each wording's first choice, in log-odds, on the tuning data.
_GUIDE_LEAN = 1.75
_CLAIM_LEAN = 0.25
_CLAIM_LEAN_BESIDE_A_REFERENCE = 1.0
_PAIR_LEAN = 0.75

_SHORTEST_GUIDE = 200


@dataclass(frozen=True, slots=True)
class Poll:
    request: Request
    lean: float


@dataclass(frozen=True, slots=True)
class Check:
    """One yes-or-no question about an answer, and what a yes earns."""

    poll: Poll
    claim: str
    points: int
    needs_credit: bool = False
    """Asked only once an earlier check has earned something."""
    objections: tuple[Poll, ...] = ()
    """Whether the answer matches each fail example. Merely listed in the prompt, they are not heeded."""


def checks_of(question: CompiledQuestion, component: Component, answer: Shown) -> list[Check]:
    marking = question.question
    values = {"question": marking, "shown": answer, "component": component}
    reference = marking.reference if marking.question else answer.reference
    sees_reference = reference or marking.principle or marking.required_concepts

    def claim(criterion: str, *, in_full: bool = False) -> Poll:
        request = _request(
            "embedded_claim", ("True", "False"), criterion=criterion, in_full=in_full, **values
        )
        return Poll(request, _CLAIM_LEAN_BESIDE_A_REFERENCE if sees_reference else _CLAIM_LEAN)

    if _is_marking_guide(question):
        request = _request("embedded_guide", ("Yes", "No"), criterion=component.credit_if, **values)
        return [Check(Poll(request, _GUIDE_LEAN), "the criterion being met", component.points)]
    objections = tuple(replace(claim(example), lean=0) for example in component.fail_examples)
    if parts := parts_of(component):
        return [Check(claim(part.text), f'"{part.text}"', part.points, False, objections) for part in parts]
    half = 0 if component.all_or_nothing else component.points // 2
    met = Check(
        claim(component.credit_if), "the criterion being met", component.points - half, False, objections
    )
    if not half:
        return [met]
    return [met, Check(claim(component.credit_if, in_full=True), "nothing being left out", half, True)]


def comparison(question: CompiledQuestion, first: Shown, second: Shown) -> Poll:
    values = {"question": question.question, "components": question.judged, "first": first, "second": second}
    return Poll(_request("embedded_pair", ("A", "B"), **values), _PAIR_LEAN)


def _is_marking_guide(question: CompiledQuestion) -> bool:
    """Whether the whole question is one right-or-wrong decision, described at length."""
    only, *others = question.judged
    guide = "".join([only.credit_if, *only.fail_examples, *question.question.accept])
    return not others and only.all_or_nothing and len(guide) >= _SHORTEST_GUIDE


def _request(template: str, choices: tuple[str, ...], /, **values: object) -> Request:
    return Request(render_turns(template, **values), choices=choices)
