"""What one rater's label implies, and what several people's labels come to together."""

from collections.abc import Iterable
from statistics import median

from judgekit.rubric.model import Component, Question
from judgekit.store.labels import Label


def what_it_asks(component: Component) -> str:
    """For a person. One that is decided in code need have no words of its own."""
    check = component.check.model_dump(exclude_none=True) if component.check else {}
    return component.credit_if.strip() or " ".join(
        f"Passes the check {name}: {each}" for name, each in check.items()
    )


def cells_of(question: Question, label: Label) -> dict[str, int]:
    """The components that it marks. A total alone marks one only where the question has no other."""
    if label.awards:
        return label.awards
    only, *others = question.components
    return {only.id: label.total} if label.total is not None and not others else {}


def total_of(question: Question, label: Label) -> int | None:
    """None while the row is half filled in."""
    awards = _all_awards(question, label)
    return label.total if awards is None else sum(awards)


def passed_gate(question: Question, label: Label) -> bool | None:
    if (gate := question.gate) is None:
        return None
    if label.awards and gate.id in label.awards:
        return label.awards[gate.id] > 0
    # Someone who marks the whole may give less than the gate is worth, which says neither.
    return None if label.total is None or 0 < label.total < gate.points else label.total > 0


def people_score(question: Question, labels: Iterable[Label]) -> float | None:
    """From 0 to 10: the sum of each component's median award, or the median total if someone gave only that.

    On all-or-nothing components this is the total of the majority's awards, with a tied vote earning half.
    """
    whole = [(label, total) for label in labels if (total := total_of(question, label)) is not None]
    if not whole:
        return None
    rows = [row for label, _ in whole if (row := _all_awards(question, label)) is not None]
    if len(rows) < len(whole):
        return 10 * median(total for _, total in whole) / question.points
    return 10 * float(sum(map(median, zip(*rows, strict=True)))) / question.points


def _all_awards(question: Question, label: Label) -> list[int] | None:
    awards = label.awards or {}
    if len(awards) == len(question.components):
        return [awards[component.id] for component in question.components]
    if (gate := question.gate) and awards.get(gate.id) == 0:
        return [0] * len(question.components)
    return None
