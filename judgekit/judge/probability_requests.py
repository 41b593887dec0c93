"""The one-word questions that the embedded judge is asked."""

from dataclasses import dataclass

from judgekit.compiler.question import CompiledQuestion, Shown
from judgekit.compiler.templates import render
from judgekit.judge.probability_parts import parts_of
from judgekit.providers.call import Request
from judgekit.rubric.model import Component


@dataclass(frozen=True, slots=True)
class Check:
    """One yes-or-no question about an answer, and what a yes earns."""

    request: Request
    claim: str
    points: int
    needs_credit: bool = False
    """Asked only once an earlier check has earned something."""


def checks_of(question: CompiledQuestion, component: Component, answer: Shown) -> list[Check]:
    parts = parts_of(component)

    def request(criterion: str, extent: str) -> Request:
        # The engine rereads only what follows the first difference from the last prompt. So a lone
        # criterion is read once for all answers; with several, the answer is read once for them all.
        return _request(
            "embedded_component",
            ("Yes", "No"),
            question=question.question,
            shown=answer,
            criterion=criterion,
            criterion_first=len(question.judged) == 1 and not parts,
            fail_examples=component.fail_examples,
            extent=extent,
        )

    if parts:
        return [Check(request(part.text, "fully"), f'"{part.text}"', part.points) for part in parts]
    whole = request(component.credit_if, "fully")
    if component.all_or_nothing:
        return [Check(whole, "the criterion being met", component.points)]
    half = component.points // 2
    return [
        Check(
            request(component.credit_if, "at least partly"), "the criterion being met at least in part", half
        ),
        Check(whole, "its being met in full", component.points - half, needs_credit=True),
    ]


def comparison(question: CompiledQuestion, first: Shown, second: Shown) -> Request:
    values = {"question": question.question, "components": question.judged, "first": first, "second": second}
    return _request("embedded_pair", ("A", "B"), **values)


def _request(template: str, choices: tuple[str, ...], /, **values: object) -> Request:
    system = {"role": "system", "content": render("embedded_system")}
    return Request([system, {"role": "user", "content": render(template, **values)}], choices=choices)
