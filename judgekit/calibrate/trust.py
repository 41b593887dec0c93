"""One plain sentence on whether a judge can be trusted."""

from collections.abc import Sequence
from typing import Literal

from judgekit.display import counted
from judgekit.stats.agreement import Agreement
from judgekit.stats.raters import HeldOut

DEFAULT_BAR = 0.7

Trust = Literal["yes", "no", "unsure", "unknown"]


def trust_in(found: Agreement, bar: float) -> Trust:
    if found.kappa_ci is None:
        return "unknown"
    lower, upper = found.kappa_ci
    return "yes" if lower > bar else "no" if upper < bar else "unsure"


def trust_sentence(
    name: str, found: Agreement, bar: float, more: int | None, person: HeldOut | None, biases: Sequence[str]
) -> str:
    kappa = f"its kappa of {kappa_text(found)}"
    leaning = f"it {' and '.join(biases)}" if biases else ""
    match trust_in(found, bar):
        case "yes":
            short = "agrees less well than a person does" if person and person.gap_ci[1] < 0 else ""
            caveats = " and ".join(filter(None, [short, *biases]))
            opening = f"{name} can be trusted{' with care' if biases else ''}"
            return f"{opening}: {kappa} is above {bar:g}{f', though it {caveats}' if caveats else ''}."
        case "no" if person and person.gap >= 0 and (person.person.kappa or 0) < bar:
            return (
                f"{name} cannot be trusted until the rubric is clearer: {kappa} is below {bar:g}, "
                "and a person does no better."
            )
        case "no":
            return (
                f"{name} cannot be trusted alone: {kappa} is below {bar:g}{leaning and f', and {leaning}'}."
            )
    settle = (
        f"about {counted(more, 'more labelled answer')} would settle it"
        if more
        else "it is too close for more labels to settle"
    )
    doubts = ", ".join(filter(None, [f"{kappa} could be either side of {bar:g}", leaning]))
    return f"It is too early to trust {name}: {doubts}, and {settle}."


def kappa_text(found: Agreement) -> str:
    if found.kappa is None or found.kappa_ci is None:
        return "unknown"
    return f"{found.kappa:.2f} ({found.kappa_ci[0]:.2f} to {found.kappa_ci[1]:.2f})"
