"""What needs no model: coded checks, and answers with nothing in them."""

import asyncio

from judgekit.compiler.question import CompiledQuestion
from judgekit.outcome import GATE_FAILED, Award, Scored
from judgekit.rubric.checks import run_check


async def coded_awards(question: CompiledQuestion, answer: str) -> dict[str, Award]:
    """Raises Undecided. It runs in a thread, so that a slow check holds up no other answer."""
    return await asyncio.to_thread(_run_checks, question, answer) if question.coded else {}


def scored_in_code(question: CompiledQuestion, awards: dict[str, Award]) -> Scored | None:
    """The whole verdict, if the checks leave a judge nothing to decide."""
    gate = question.question.gate
    if gate and gate.id in awards and not awards[gate.id].awarded:
        return question.scored(_zeroes(question, GATE_FAILED) | {gate.id: awards[gate.id]})
    return None if question.judged else question.scored(awards)


def scored_zero(question: CompiledQuestion, reason: str) -> Scored:
    return question.scored(_zeroes(question, reason))


def _run_checks(question: CompiledQuestion, answer: str) -> dict[str, Award]:
    awards = {}
    for component in sorted(question.coded, key=lambda component: not component.gate):
        assert component.check
        passed, reason = run_check(component.check, answer)
        points = component.points
        awards[component.id] = Award(id=component.id, awarded=points * passed, maximum=points, reason=reason)
        if component.gate and not passed:
            break
    return awards


def _zeroes(question: CompiledQuestion, reason: str) -> dict[str, Award]:
    return {
        component.id: Award(id=component.id, awarded=0, maximum=component.points, reason=reason)
        for component in question.question.components
    }
