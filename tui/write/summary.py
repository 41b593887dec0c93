"""What is said about the page being edited: its points, its problems and its prompt."""

from collections.abc import Sequence

from textual.content import Content

from judgekit.display import counted
from judgekit.files.tree import Location
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Marking, Rubric
from judgekit.rubric.places import value_at

from ..paragraphs import Paragraph, one_line, paragraph


def tally(rubric: Rubric, page: Location, findings: Sequence[Finding]) -> Content:
    errors = sum(finding.severity == "error" for finding in findings)
    verdict = (
        [(counted(errors, "error"), "bold $text-error")] if errors else [("ready to grade", "$text-success")]
    )
    if warnings := len(findings) - errors:
        verdict += [(", ", ""), (counted(warnings, "warning"), "$text-warning")]
    if waiting := sum(question.unvetted for question in rubric.questions):
        verdict += [(", ", ""), (f"{waiting:,} to vet", "$text-warning")]
    if not page and not rubric.is_general:
        return Content.assemble(
            ("The rubric", "bold"), f" · {counted(len(rubric.questions), 'question')} · ", *verdict
        )
    marking: Marking = value_at(rubric, page)
    gap = rubric.total_of(marking) - marking.points
    points = f"{marking.points} of {rubric.total_of(marking)} points"
    points += f", {gap} to give" if gap > 0 else f", {-gap} too many" if gap else " ✓"
    name = "The rubric"
    if page:
        name = f"{one_line(value_at(marking, ('id',)), 16)} ({int(page[1]) + 1} of {len(rubric.questions)})"
    colour = "bold $text-error" if gap else "bold $text-success"
    return Content.assemble(
        (name, "bold"), " · ", (points, colour), " · rubric: " if page else " · ", *verdict
    )


def alone(rubric: Rubric, page: Location) -> tuple[Rubric, str]:
    """The rubric cut down to what the judge is told about this page, and the id to ask it for."""
    bare: dict[str, object] = {"fixtures": [], "evidence": []}
    questions = [value_at(rubric, page).model_copy(update=bare)] if page else []
    rubric = rubric.model_copy(update=bare | {"questions": questions})
    return rubric, next(iter(rubric.by_id))


def prompt(rubric: Rubric, page: Location) -> list[Paragraph]:
    from judgekit.compiler.preview import preview

    if not page and not rubric.is_general:
        return [paragraph(("Each question has a prompt of its own. Go to one to see it.", "muted"))]
    if not value_at(rubric, page).components:
        return [paragraph(("Add a component first.", "muted"))]
    lines = []
    for message in preview(*alone(rubric, page))["messages"]:
        heading = "Instructions" if message["role"] == "system" else "With each answer"
        lines += [paragraph((heading, "key")), paragraph(message["content"] + "\n")]
    return lines or [paragraph(("Tests decide every component, so no judge is asked.", "muted"))]
