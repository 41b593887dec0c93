"""Groundtruth grading keys (schema 2.0), read as rubrics."""

from collections.abc import Iterator
from typing import Any

from judgekit.files.tree import Location
from judgekit.rubric.lint import Finding

SCHEMA_VERSION = "2.0"

_THEIR_NAMES: dict[str | int, str] = {
    "reference": "model_answer",
    "accept": "accepted_variants",
    "fixtures": "calibration",
    "answer": "response_text",
    "awards": "expected_component_awards",
}


def is_grading_key(data: dict[str, Any]) -> bool:
    return "schema_version" in data


def location_in_key(location: Location) -> Location:
    if location[:1] == ("accept",):
        return ("global_variants", *location[1:])
    return tuple(_THEIR_NAMES.get(step, step) for step in location)


def as_rubric(key: dict[str, Any]) -> dict[str, Any]:
    return {
        "name": _object(key.get("benchmark")).get("name"),
        "total": _object(key.get("scoring_model")).get("total_points"),
        "accept": _variants(key.get("global_variants")),
        "questions": [_question(question) for question in _objects(key.get("questions"))],
    }


def contradictions(key: dict[str, Any]) -> Iterator[Finding]:
    """A key states some things twice. The rubric keeps one, so the two must agree."""
    if key["schema_version"] != SCHEMA_VERSION:
        yield Finding(("schema_version",), f"only Groundtruth schema {SCHEMA_VERSION} can be read.")
    for index, question in enumerate(_objects(key.get("questions"))):
        at = ("questions", index)
        gate = _object(question.get("gate"))
        points = {str(part.get("id")): part.get("points") for part in _objects(question.get("components"))}
        gate_id = str(gate.get("component_id"))
        if gate and gate_id not in points:
            yield Finding((*at, "gate"), f"the gate names {gate_id!r}, which is not one of the components.")
        elif "points" in gate and gate["points"] != points[gate_id]:
            yield Finding((*at, "gate", "points"), f"the gate's points differ from those of {gate_id}.")
        for number, fixture in enumerate(_objects(question.get("calibration"))):
            awards = {name: int(award) for name, award in _awards(fixture).items() if str(award).isdecimal()}
            implied = {"expected_total": str(sum(awards.values()))}
            if gate:
                implied["expected_gate_passed"] = "true" if awards.get(gate_id) else "false"
            for name, value in implied.items():
                if fixture.get(name, value) != value:
                    yield Finding((*at, "calibration", number, name), f"by the awards, `{name}` is {value}.")


def _question(question: dict[str, Any]) -> dict[str, Any]:
    gate = _object(question.get("gate"))
    alike = ("id", "section", "title", "question", "difficulty", "principle")
    lists = ("required_concepts", "indicative_terms", "do_not_credit")
    return {name: question.get(name) for name in (*alike, *lists)} | {
        "reference": question.get("model_answer"),
        "components": [_component(component, gate) for component in _objects(question.get("components"))],
        "accept": _variants(question.get("accepted_variants")),
        "evidence": [
            {name: evidence.get(name) for name in ("source", "locator", "claim")}
            for evidence in _objects(question.get("evidence"))
        ],
        "fixtures": [
            {
                "answer": fixture.get("response_text"),
                "awards": _awards(fixture),
                "note": fixture.get("rationale"),
            }
            for fixture in _objects(question.get("calibration"))
        ],
    }


def _component(component: dict[str, Any], gate: dict[str, Any]) -> dict[str, Any]:
    own_gate = gate if gate.get("component_id") == component.get("id") else {}
    conditions = dict.fromkeys(
        str(text) for text in (own_gate.get("pass_condition"), component.get("credit_if")) if text
    )
    credit_if = "\n".join(conditions)
    return {
        "id": component.get("id"),
        "points": component.get("points"),
        "gate": True if own_gate else component.get("is_gate"),
        "binary": "[binary]" in credit_if.casefold(),
        "credit_if": credit_if,
        "fail_examples": own_gate.get("fail_examples"),
    }


def _awards(fixture: dict[str, Any]) -> dict[str, Any]:
    return {
        str(award.get("id")): award.get("awarded")
        for award in _objects(fixture.get("expected_component_awards"))
    }


def _variants(variants: Any) -> Any:
    return [_variant(variant) for variant in variants] if isinstance(variants, list) else variants


def _variant(variant: Any) -> Any:
    term = isinstance(variant, dict) and (variant.get("canonical") or variant.get("term"))
    if not term:
        return variant
    others = variant.get("accepted_variants") or variant.get("variants") or ""
    listed = ", ".join(map(str, others)) if isinstance(others, list) else others
    return (f"{term}: {listed}" if listed else term) + (
        f" ({variant['note']})" if variant.get("note") else ""
    )


def _object(value: Any) -> dict[str, Any]:
    """Anything else reads as empty, which lint then reports as missing."""
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [_object(item) for item in value] if isinstance(value, list) else []
