"""A drafted question, its tests and its source, in words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from judgekit.authoring.vetting import edited_since_tests
from judgekit.display import counted
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import DraftTest, DraftTestName, Evidence, Question, Rubric

from ..paragraphs import Paragraph, Piece, marked, one_line, paragraph
from .drawing import SIGNS, fitted
from .words import reworded

if TYPE_CHECKING:
    from judgekit.sources.library import Citation

# Each test's name, then what it means when it is ok, and when it is marked.
_TESTS: dict[DraftTestName, tuple[str, str, str]] = {
    "closed_book": (
        "Closed book",
        "a model with no documents missed the gate",
        "a model passed with no documents, so it may only test recall",
    ),
    "reference": ("Reference", "it earned full marks", "it missed full marks"),
    "full_answer": ("Full answer in other words", "it earned full marks", "it missed full marks"),
    "bare_pass": ("Bare pass", "it earned the gate and no more", "it did not earn the gate alone"),
    "near_miss": ("Near miss", "it was stopped at the gate", "this wrong answer passed the gate"),
}
_LIST_WIDTH = 29
_OUTDATED = "The tests are out of date: it has been edited since."
_UNTESTED = "It has not been tested."


def standing(question: Question) -> Paragraph:
    if vetter := question.drafted and question.drafted.vetted_by:
        return paragraph((f"Model-written, vetted by {one_line(vetter, 40)}", "good"))
    return paragraph(("Model-written, not yet vetted", "warn"))


def headlines(question: Question, findings: Sequence[Finding]) -> Iterator[Paragraph]:
    """What to know before deciding."""
    for finding in sorted(findings, key=lambda finding: finding.severity):
        yield paragraph(
            SIGNS[finding.severity], one_line(reworded(finding).split(" The nearest text")[0]), hang=2
        )
    tests = question.drafted.tests if question.drafted else []
    if not tests or edited_since_tests(question):
        yield paragraph(("? ", "warn"), _OUTDATED if tests else _UNTESTED, (" t runs them.", "muted"))
    elif doubtful := [test for test in tests if test.result != "ok"]:
        yield from (_result(test) for test in doubtful)
    else:
        names = ", ".join(_TESTS[test.name][0].lower().removesuffix(" in other words") for test in tests)
        yield paragraph(("✓ ", "good"), f"Tests passed: {names}.", hang=2)


def tests(question: Question, total: int) -> Iterator[Paragraph]:
    record = question.drafted
    if record is None:
        return
    if not record.tests or edited_since_tests(question):
        yield paragraph((_OUTDATED if record.tests else _UNTESTED, "warn"))
    else:
        for test in record.tests:
            yield _result(test, total)
            if test.answer:
                yield paragraph((f"It said: {test.answer}", "muted"), indent=2)
    for fixture in question.fixtures:
        awards = ", ".join(f"{name} {points}" for name, points in fixture.awards.items())
        note = one_line(fixture.note or "test answer", 60)
        yield paragraph()
        yield paragraph((note[:1].upper() + note[1:], "key"), (f" should earn {awards}", "muted"))
        yield paragraph(fixture.answer)
    models = {"Question": record.by_model, "Marking": record.key_by_model, "Tests graded": record.judged_by}
    yield paragraph()
    yield paragraph((" ".join(f"{job} by {model}." for job, model in models.items() if model), "muted"))


def draft(question: Question) -> Iterator[Paragraph]:
    yield paragraph((question.question, "heading"))
    yield paragraph()
    for part in question.components:
        kind = f"{part.id}, {'the gate, ' * part.gate}{counted(part.points, 'point')}: "
        yield paragraph((kind, "key"), part.credit_if, hang=2)
        for miss in part.fail_examples:
            yield paragraph(("Not: ", "muted"), miss, indent=2)
    others: dict[str, Sequence[str | None]] = {
        "Reference": [question.reference],
        "Principle": [question.principle],
        "Also accept": question.accept,
        "Do not credit": question.do_not_credit,
        "Key concept": question.required_concepts,
        "Mere term": question.indicative_terms,
    }
    for label, texts in others.items():
        if given := [text for text in texts if text]:
            yield paragraph()
            yield from (paragraph((f"{label}: ", "key"), text, hang=2) for text in given)


def source(
    question: Question, known: Mapping[Evidence, "Citation"], new: Sequence[Evidence]
) -> Iterator[Paragraph]:
    """Each passage once, with all its quotes marked, and those that are new more strongly."""
    if not question.evidence:
        yield paragraph(("It cites no source. ", "warn"), ("s finds a passage to attach.", "muted"))
    shown: dict[object, list[Evidence]] = {}
    for evidence in question.evidence:
        citation = known.get(evidence)
        passage = citation.place.passage if citation and citation.exact and citation.place else None
        shown.setdefault(passage or evidence, []).append(evidence)
    for number, group in enumerate(shown.values()):
        if number:
            yield paragraph()
        yield from _passage(group[0], {each: known[each] for each in group if each in known}, new)


def listed(rubric: Rubric, shown: Question) -> Iterator[Paragraph]:
    """Every draft, tagged with its index."""
    for index, question in enumerate(rubric.questions):
        if question.drafted:
            title = fitted(f"{question.id}: {question.title or question.question}", _LIST_WIDTH)
            sign: Piece = "  " if question.unvetted else ("✓ ", "good")
            yield paragraph(sign, (title, "chosen" if question is shown else "plain"), tag=str(index))


def cited(question: Question) -> str:
    """The place comes first, since a narrow pane cuts the end."""
    places = ((each.locator, each.source.rpartition("/")[2]) for each in question.evidence)
    return one_line("; ".join(dict.fromkeys(", ".join(filter(None, place)) for place in places)))


def _passage(
    evidence: Evidence, citations: Mapping[Evidence, "Citation"], new: Sequence[Evidence]
) -> Iterator[Paragraph]:
    citation = citations.get(evidence)
    place = citation.place if citation else None
    locator = place.locator if place and citation and citation.exact else evidence.locator
    yield paragraph((", ".join(filter(None, (evidence.source.rpartition("/")[2], locator))), "key"))
    if not (evidence.quote or "").strip():
        yield paragraph(("No quote is given. ", "muted"), evidence.claim or "")
    elif citation is None:
        yield paragraph(("Reading the document… The draft quotes: ", "muted"), evidence.quote or "")
    elif not citation.exact:
        is_absent = any(finding.location == ("quote",) for finding in citation.findings)
        yield paragraph(
            ("This quote is not in it: " if is_absent else "Not verified: ", "bad"), evidence.quote or ""
        )
        if place:
            yield paragraph((f"The nearest text ({place.locator}): ", "key"), (place.text, "mark"))
        if place and place.passage:
            yield paragraph("\n", (place.passage.text, "muted"))
    elif place and place.passage:
        spans = {own: each.place.span for own, each in citations.items() if each.place and each.place.span}
        yield marked(place.passage.text, spans.values(), [spans[each] for each in new if each in spans])
    elif place:
        yield paragraph((place.text, "mark"))


def _result(test: DraftTest, total: int | None = None) -> Paragraph:
    name, fine, wrong = _TESTS[test.name]
    if test.result == "unscored":
        return paragraph(("? ", "warn"), (f"{name}: ", "heading"), "the judge gave no verdict.", hang=2)
    score = f" ({test.score} of {total})" if total and test.score is not None else ""
    sign: Piece = ("✓ ", "good") if test.result == "ok" else ("! ", "warn")
    return paragraph(
        sign, (f"{name}: ", "heading"), f"{fine if test.result == 'ok' else wrong}{score}.", hang=2
    )
