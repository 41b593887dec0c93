"""The embedded judge's verdicts, built from the probabilities of one-word replies.

Asked to write a verdict, a small model passes nearly anything fluent. Asked one yes-or-no question at a
time, its first token's probabilities separate good answers from near misses far better.
"""

import json
import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from judgekit.compiler.question import CompiledQuestion, Shown
from judgekit.judge.coded import coded_awards
from judgekit.judge.probability_requests import Check, Poll, checks_of, comparison
from judgekit.providers.call import CallFailed, Fault, Reply, Request
from judgekit.rubric.model import Component

VERSION = 4
DEFAULT_THRESHOLD = 0.5

# Distances from a threshold, in log-odds, because a fitted threshold can lie close to 0 or 1.
_CLOSE_CALL = 1.0
_TIE = 0.1
_CLEAR_WIN = 3.0

Ask = Callable[[Request], Awaitable[Reply]]


@dataclass(frozen=True, slots=True)
class _Mark:
    awarded: int
    reason: str
    probability: float | None = None
    """Of earning any credit: the award is above 0 exactly when this reaches the threshold."""
    close: bool = False


def first_requests(question: CompiledQuestion, answer: Shown) -> list[Request]:
    return [checks_of(question, component, answer)[0].poll.request for component in question.judged]


async def pointwise_reply(
    ask: Ask, question: CompiledQuestion, answer: Shown, thresholds: Mapping[str, float]
) -> str:
    gate = question.judged_gate
    marks = await _marks(ask, question, answer, thresholds)
    reply: dict[str, Any] = {}
    if gate:
        reply = {"gate_reason": marks[gate.id].reason, "gate_passed": marks[gate.id].awarded > 0}
    reply["components"] = [_entry(component, marks[component.id]) for component in question.judged]
    reply["total"] = sum(mark.awarded for mark in marks.values())
    return json.dumps(reply | _flag([name for name, mark in marks.items() if mark.close]))


async def pairwise_reply(
    ask: Ask, question: CompiledQuestion, first: Shown, second: Shown, thresholds: Mapping[str, float]
) -> str:
    reply: dict[str, Any] = {}
    close: list[str] = []
    reason = ""
    if gate := question.judged_gate:
        a, b = [await _mark(ask, question, gate, shown, thresholds) for shown in (first, second)]
        reply = {"gate_a": a.awarded > 0, "gate_b": b.awarded > 0}
        close = [f"{letter}'s gate" for letter, mark in (("A", a), ("B", b)) if mark.close]
        reason = f"A's gate: {a.reason} B's gate: {b.reason} "
        if not (a.awarded and b.awarded):
            verdict = "A>>B" if a.awarded else "B>>A" if b.awarded else "A=B"
            return json.dumps(reply | {"reason": reason.strip(), "verdict": verdict} | _flag(close))
    coded = [await _coded_points(question, shown) for shown in (first, second)]
    if coded[0] != coded[1]:
        # A small model cannot weigh points that code awarded against its own impression.
        totals = []
        for letter, shown, points in zip("AB", (first, second), coded, strict=True):
            marks = await _marks(ask, question, shown, thresholds)
            totals.append(points + sum(mark.awarded for mark in marks.values()))
            close += [f"{letter}'s {name}" for name, mark in marks.items() if mark.close]
        verdict = "A=B" if totals[0] == totals[1] else "A>B" if totals[0] > totals[1] else "B>A"
        reason += f"With the coded checks, A earns {totals[0]} points and B earns {totals[1]}."
        return json.dumps(reply | {"reason": reason, "verdict": verdict} | _flag(close))
    probability = await _first_choice(ask, comparison(question, first, second))
    lead = _log_odds(probability)
    margin = ">>" if abs(lead) >= _CLEAR_WIN else ">"
    verdict = "A=B" if abs(lead) < _TIE else f"A{margin}B" if lead > 0 else f"B{margin}A"
    if abs(lead) < _CLOSE_CALL:
        close.append("which answer is better")
    reason += f"The judge puts {_percent(probability)} on A, shown first, being the better answer."
    return json.dumps(
        reply | {"reason": reason, "verdict": verdict, "probability": probability} | _flag(close)
    )


async def _coded_points(question: CompiledQuestion, answer: Shown) -> int:
    return sum(award.awarded for award in (await coded_awards(question, answer.answer)).values())


async def _marks(
    ask: Ask, question: CompiledQuestion, answer: Shown, thresholds: Mapping[str, float]
) -> dict[str, _Mark]:
    gate = question.judged_gate
    marks: dict[str, _Mark] = {}
    for component in sorted(question.judged, key=lambda component: not component.gate):
        if gate and gate.id in marks and not marks[gate.id].awarded:
            marks[component.id] = _Mark(0, "Not asked, because the gate was missed.")
        else:
            marks[component.id] = await _mark(ask, question, component, answer, thresholds)
    return marks


async def _mark(
    ask: Ask, question: CompiledQuestion, component: Component, answer: Shown, thresholds: Mapping[str, float]
) -> _Mark:
    threshold = thresholds.get(component.id, DEFAULT_THRESHOLD)
    asked: list[tuple[Check, float]] = []
    awarded, doubt = 0, ""
    for check in checks_of(question, component, answer):
        if check.needs_credit and not awarded:
            break
        probability = await _first_choice(ask, check.poll)
        if probability >= threshold and check.objections:
            likeliest = max([await _first_choice(ask, objection) for objection in check.objections])
            if likeliest > 0.5:
                probability = _probability(_log_odds(probability) - _log_odds(likeliest))
                doubt = f" That allows for {_percent(likeliest)} on its matching a fail example."
        asked.append((check, probability))
        if probability >= threshold:
            awarded = min(component.points, awarded + check.points)
        if awarded == component.points:
            break
    findings = ", ".join(f"{_percent(probability)} on {check.claim}" for check, probability in asked)
    return _Mark(
        awarded,
        f"The judge puts {findings}; credit needs {_percent(threshold)}.{doubt}",
        max(probability for check, probability in asked if not check.needs_credit),
        any(abs(_log_odds(probability) - _log_odds(threshold)) < _CLOSE_CALL for _, probability in asked),
    )


async def _first_choice(ask: Ask, poll: Poll) -> float:
    """The probability of the first choice, less the model's lean towards it."""
    request = poll.request
    probability = ((await ask(request)).probabilities or {}).get(request.choices[0])
    if probability is None or not 0 <= probability <= 1:
        raise CallFailed(Fault.REJECTED, "The model gave no probability to decide by.")
    return _probability(_log_odds(probability) - poll.lean)


def _entry(component: Component, mark: _Mark) -> dict[str, Any]:
    entry = {"id": component.id, "reason": mark.reason, "awarded": mark.awarded, "maximum": component.points}
    return entry if mark.probability is None else entry | {"probability": mark.probability}


def _flag(close_calls: list[str]) -> dict[str, Any]:
    note = f"A close call on {' and '.join(close_calls)}." if close_calls else None
    return {"adjudication_required": bool(close_calls), "adjudication_note": note}


def _log_odds(probability: float) -> float:
    bounded = min(max(probability, 1e-9), 1 - 1e-9)
    return math.log(bounded / (1 - bounded))


def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))


def _percent(probability: float) -> str:
    if 0.01 <= probability <= 0.99:
        return f"{probability:.0%}"
    return (
        "under 0.1%" if probability < 0.001 else "over 99.9%" if probability > 0.999 else f"{probability:.1%}"
    )
