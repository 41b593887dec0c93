"""The rows of each page of the form: the rubric's own, and one for each question."""

import json
from collections.abc import Iterator

from judgekit.files.tree import Location
from judgekit.rubric.model import Check, Component, Fixture, Marking, NumberCheck, Rubric

from .rows import Row, choice, field, json_object, number, optional, optional_whole, switch, whole

ADD, NEXT_PAGE, VET, FIND, KIND = "+", ">", "vet", "find", ("kind",)

DECIDERS: dict[str, Check | None] = {
    "the judge": None,
    "a test: the answer is exactly some text": Check(equals=""),
    "a test: the answer contains some words": Check(contains=""),
    "a test: the answer ends on a number": Check(number=NumberCheck(value=0)),
    "a test: the answer matches a pattern": Check(regex=""),
    "a test: the answer is JSON that fits a schema": Check(json_schema={}),
}


def page_rows(rubric: Rubric, page: Location) -> list[Row]:
    rows = list(_question(rubric, page) if page else _rubric(rubric))
    following = int(page[1]) + 1 if page else 0
    if following < len(rubric.questions):
        label = f"→ On to question {rubric.questions[following].id}"
        rows.append(Row("button", (*page, NEXT_PAGE), "", label, "PgDn and PgUp also turn the pages."))
    elif page:
        rows.append(
            Row("button", (*page, ADD), "", "+ Add a question", "It gets an id and a first component.")
        )
    return rows


def decider(component: Component) -> str:
    tests = component.check.given.keys() if component.check else None
    named = (name for name, check in DECIDERS.items() if (check.given.keys() if check else None) == tests)
    return next(named, "a test that is not yet settled")


def answer_rows(fixture: Fixture, at: Location, is_general: bool) -> Iterator[Row]:
    for name in ("question", "reference"):
        if is_general or getattr(fixture, name):
            yield field("text", (*at, name), getattr(fixture, name), optional)
    yield field("text", (*at, "answer"), fixture.answer)


def award_rows(marking: Marking, fixture: Fixture, at: Location) -> Iterator[Row]:
    components = {component.id: component for component in marking.components}
    for name in components | fixture.awards:
        part, awarded = components.get(name), str(fixture.awards.get(name, ""))
        hint = f"{part.span} points. {part.credit_if}" if part else "There is no such component. Clear this."
        span = part.span if part else ""
        yield Row("short", (*at, "awards", name), f"{name} earns", awarded, hint, optional_whole, span)


def _rubric(rubric: Rubric) -> Iterator[Row]:
    yield field("short", ("name",), rubric.name, str.strip)
    yield field("text", ("description",), rubric.description, optional)
    kind = "general: one marking for any answer" if rubric.is_general else "a marking for each question"
    yield choice(KIND, f"{kind} ▾", None)
    yield switch(("gated",), rubric.gated)
    yield field("short", ("total",), rubric.total, optional_whole, "10")
    yield from _entries(("sources",), rubric.sources)
    # What strayed here in a file with questions is shown too, so that it can be put right.
    strays = rubric.model_dump(include=set(Marking.model_fields), exclude_defaults=True)
    if rubric.is_general or strays.keys() - {"total", "accept", "do_not_credit"}:
        yield from _marking(rubric, rubric, ())
    else:
        yield Row("heading", ("accept", "*"), "For every question")
        yield from _entries(("accept",), rubric.accept)
        yield from _entries(("do_not_credit",), rubric.do_not_credit)


def _question(rubric: Rubric, at: Location) -> Iterator[Row]:
    question = rubric.questions[int(at[1])]
    if question.drafted:
        state = "not yet vetted" if question.unvetted else f"vetted by {question.drafted.vetted_by}"
        hint = "Enter shows it beside its source passage and its tests."
        yield Row("button", (*at, VET), "Model-written", f"{state} →", hint)
    yield field("text", (*at, "question"), question.question)
    yield field("text", (*at, "reference"), question.reference, optional)
    yield from _marking(rubric, question, at)
    yield Row("heading", (*at, "details"), "Details")
    yield field("short", (*at, "id"), question.id, str.strip)
    for name in ("title", "section", "difficulty"):
        yield field("text", (*at, name), getattr(question, name), optional)
    yield field("short", (*at, "total"), question.total, optional_whole, str(rubric.total_of(rubric)))


def _marking(rubric: Rubric, marking: Marking, at: Location) -> Iterator[Row]:
    yield field("text", (*at, "principle"), marking.principle, optional)
    for index, component in enumerate(marking.components):
        yield from _component(component, (*at, "components", index), rubric.gated)
    yield Row("button", (*at, "components"), "", "+ Add a component", "One more thing that earns points.")
    yield Row("heading", (*at, "guidance"), "Guidance for the judge")
    for name in ("accept", "do_not_credit", "required_concepts", "indicative_terms"):
        yield from _entries((*at, name), getattr(marking, name))
    for index, fixture in enumerate(marking.fixtures):
        place = (*at, "fixtures", index)
        yield Row("heading", place, f"Fixture {index + 1}")
        yield from answer_rows(fixture, place, rubric.is_general)
        yield from award_rows(marking, fixture, place)
        for name in ("note", "context"):
            yield field("text", (*place, name), getattr(fixture, name), optional)
    hint = (
        "An answer whose right marks you know, to test the judge. Trying an answer (Ctrl+R) also makes one."
    )
    yield Row("button", (*at, "fixtures"), "", "+ Add a fixture", hint)
    for index, evidence in enumerate(marking.evidence):
        place = (*at, "evidence", index)
        yield Row("heading", place, f"Evidence {index + 1}")
        yield field("text", (*place, "source"), evidence.source)
        for name in ("locator", "quote", "claim"):
            yield field("text", (*place, name), getattr(evidence, name), optional)
    yield Row("button", (*at, "evidence"), "", "+ Add evidence", "A passage that backs this marking.")
    yield Row(
        "button", (*at, FIND), "", "→ Find evidence in the sources", "Search them, and pick a sentence."
    )


def _component(component: Component, at: Location, gated: bool) -> Iterator[Row]:
    yield Row("heading", at, f"Component {component.id}" + (", the gate" if component.gate else ""))
    yield field("text", (*at, "credit_if"), component.credit_if)
    yield field("short", (*at, "points"), component.points, whole)
    if gated or component.gate:
        yield switch((*at, "gate"), component.gate)
    if not (component.gate or component.check):
        yield switch((*at, "binary"), component.binary)
    yield from _entries((*at, "fail_examples"), component.fail_examples)
    yield choice((*at, "check"), f"{decider(component)} ▾", None)
    for name, value in component.check.given.items() if component.check else ():
        place = (*at, "check", name)
        if isinstance(value, NumberCheck):
            for part, amount in value:
                yield field("short", (*place, part), repr(amount).removesuffix(".0"), number)
        elif isinstance(value, dict):
            yield field("text", place, json.dumps(value, ensure_ascii=False), json_object)
        else:
            yield field("text", place, value)
    yield field("short", (*at, "id"), component.id, str.strip)


def _entries(at: Location, texts: list[str]) -> Iterator[Row]:
    """One blank row follows, and typing there makes a new entry."""
    for index, text in enumerate([*texts, ""]):
        yield field("entry", (*at, index), text, placeholder="another…" if texts else "")
