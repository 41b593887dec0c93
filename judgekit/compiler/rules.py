"""The eleven rules of a pointwise reply. The first, `ends_with_json`, is in contract.py."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, TypeGuard

from judgekit.compiler.contract import Block, Rule, Shape, is_written, requiring
from judgekit.compiler.question import CompiledQuestion
from judgekit.rubric.model import Component

_WHOLE = {"type": "integer"}
_GATE = Shape(requiring(gate_passed={"type": "boolean"}))
_LISTED = Shape(requiring(components={"type": "array", "items": {"type": "object", "required": ["id"]}}))
_NUMBERS = Shape(
    {
        "required": ["total"],
        "properties": {"total": _WHOLE, "components": {"items": requiring(awarded=_WHOLE, maximum=_WHOLE)}},
    }
)


def gate_decided(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    if question.judged_gate:
        yield from _GATE.faults(reply)


def known_components(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    yield from _LISTED.faults(reply)
    asked = [component.id for component in question.judged]
    for entry in _entries(reply):
        if "id" in entry and entry["id"] not in asked:
            yield f"the id {repr(entry['id'])[:40]} is not one of {asked}"


def no_repeats(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    for name, count in Counter(component.id for component, _ in _marks(reply, question)).items():
        if count > 1:
            yield f"{name} appears {count} times"


def all_reported(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    reported = {component.id for component, _ in _marks(reply, question)}
    if absent := [component.id for component in question.judged if component.id not in reported]:
        yield f"there is no entry for {', '.join(absent)}"


def whole_numbers(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    yield from _NUMBERS.faults(reply)


def maximum_matches(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    for component, entry in _marks(reply, question):
        if _is_whole(maximum := entry.get("maximum")) and maximum != component.points:
            yield f"the maximum of {component.id} is {component.points}, not {maximum}"


def award_in_range(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    for component, entry in _marks(reply, question):
        if _is_whole(awarded := entry.get("awarded")) and not component.allows(awarded):
            yield f"{component.id} earns {component.span}, not {awarded}"


def gate_consistent(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    if (gate := question.judged_gate) is None:
        return
    if reply.get("gate_passed") is False:
        numbers = [reply.get("total"), *(entry.get("awarded") for entry in _entries(reply))]
        if any(_is_whole(number) and number != 0 for number in numbers):
            yield "the gate failed, so every award and the total must be 0"
    elif reply.get("gate_passed") is True:
        for component, entry in _marks(reply, question):
            if component is gate and _is_whole(entry.get("awarded")) and entry["awarded"] != gate.points:
                yield f"the gate passed, so {gate.id} earns its full {gate.points}"


def total_is_sum(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    awards = [entry.get("awarded") for entry in _entries(reply)]
    if awards and _is_whole(total := reply.get("total")) and all(map(_is_whole, awards)):
        summed = sum(int(award) for award in awards if _is_whole(award))
        if summed != total:
            yield f"the awards sum to {summed}, not {total}"


def auditable(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    if question.judged_gate and not is_written(reply.get("gate_reason")):
        yield "gate_reason must give a reason"
    for component, entry in _marks(reply, question):
        if not is_written(entry.get("reason")):
            yield f"{component.id} must have a reason"
        if not isinstance(entry.get("quote"), str | None):
            yield f"the quote of {component.id} must be text or null"
    yield from flag_faults(reply.get("adjudication_required"), reply.get("adjudication_note"))


RULES: tuple[Rule, ...] = (
    gate_decided,
    known_components,
    no_repeats,
    all_reported,
    whole_numbers,
    maximum_matches,
    award_in_range,
    gate_consistent,
    total_is_sum,
    auditable,
)


def flag_faults(required: object, note: object) -> Iterator[str]:
    if not isinstance(required, bool):
        yield "adjudication_required must be true or false"
    elif required and not is_written(note):
        yield "a raised flag needs an adjudication_note"


def _entries(reply: Block) -> list[dict[str, Any]]:
    listed = reply.get("components")
    return [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []


def _marks(reply: Block, question: CompiledQuestion) -> Iterator[tuple[Component, dict[str, Any]]]:
    for entry in _entries(reply):
        if isinstance(name := entry.get("id"), str) and name in question.judged_by_id:
            yield question.judged_by_id[name], entry


def _is_whole(value: object) -> TypeGuard[float]:
    return type(value) is int or (type(value) is float and value.is_integer())
