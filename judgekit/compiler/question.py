"""A question, compiled into the prompts that a judge is shown."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from judgekit.compiler import schemas
from judgekit.compiler.templates import render
from judgekit.hashing import digest
from judgekit.outcome import Award, Flag, Scored
from judgekit.rubric.model import Component, Question, Rubric

CONTRACT_VERSION = 1


@dataclass(frozen=True, slots=True)
class Shown:
    """All that a judge sees of an answer. It has no place for a system's name."""

    answer: str
    question: str | None = None
    reference: str | None = None
    context: str | None = None

    @property
    def parts(self) -> tuple[str | None, ...]:
        return (self.answer, self.question, self.reference, self.context)


class CompiledQuestion:
    def __init__(self, question: Question) -> None:
        self.question = question
        self.judged = [component for component in question.components if component.check is None]
        self.judged_by_id = {component.id: component for component in self.judged}
        self.coded = [component for component in question.components if component.check is not None]
        self.judged_gate: Component | None = next((part for part in self.judged if part.gate), None)

    @cached_property
    def instructions(self) -> str:
        """The part of a pointwise prompt that is the same for every answer."""
        return self._render("pointwise")

    @cached_property
    def pairwise_instructions(self) -> str:
        return self._render("pairwise")

    @property
    def schema(self) -> dict[str, Any]:
        return schemas.GATED if self.judged_gate else schemas.UNGATED

    @property
    def pairwise_schema(self) -> dict[str, Any]:
        return schemas.GATED_PAIR if self.judged_gate else schemas.UNGATED_PAIR

    @cached_property
    def digest(self) -> str:
        """Changes when anything that bears on marking does, and not for a fixture or a section."""
        return digest(CONTRACT_VERSION, self.instructions, self.question.components_digest)

    def messages(self, shown: Shown) -> list[dict[str, str]]:
        return _conversation(self.instructions, render("pointwise_answer", shown=shown))

    def pairwise_messages(
        self, first: Shown, second: Shown, coded_points: tuple[int, int]
    ) -> list[dict[str, str]]:
        has_coded_points = any(not component.gate for component in self.coded)
        answers = render(
            "pairwise_answers", first=first, second=second, coded_points=has_coded_points and coded_points
        )
        return _conversation(self.pairwise_instructions, answers)

    def scored(
        self, awards: Mapping[str, Award], gate_reason: str | None = None, flags: Iterable[Flag] = ()
    ) -> Scored:
        gate = self.question.gate
        in_order = [awards[component.id] for component in self.question.components]
        return Scored.of(in_order, gate.id if gate else None, gate_reason, flags)

    def _render(self, template: str) -> str:
        return render(template, question=self.question, components=self.judged, gate=self.judged_gate)


class CompiledRubric:
    """Compiles each question when it is first needed."""

    def __init__(self, rubric: Rubric) -> None:
        self.rubric = rubric
        self._compiled: dict[str, CompiledQuestion] = {}

    def __getitem__(self, question_id: str) -> CompiledQuestion:
        question = self.rubric.question(question_id)
        if question.id not in self._compiled:
            self._compiled[question.id] = CompiledQuestion(question)
        return self._compiled[question.id]


def _conversation(instructions: str, answers: str) -> list[dict[str, str]]:
    return [{"role": "system", "content": instructions}, {"role": "user", "content": answers}]
