"""Matching two systems' answers into pairs."""

import random
from collections.abc import Sequence

from judgekit.answers.model import Answer, seen_of_pair
from judgekit.errors import InputError, did_you_mean
from judgekit.rubric.model import Rubric
from judgekit.store.runs import Item


def pairwise_items(
    rubric: Rubric, answers: Sequence[Answer], systems: tuple[str, str], seed: int
) -> list[Item]:
    """Pairs by question and trial, the questions in seeded random order. An answer with no partner stands alone."""
    _require_both(answers, systems)
    found: dict[str, dict[int, dict[str, Answer]]] = {}
    for answer in answers:
        if answer.system in systems:
            found.setdefault(answer.question_id, {}).setdefault(answer.trial, {})[answer.system] = answer
    order = sorted(found)
    random.Random(seed).shuffle(order)
    items = [
        item
        for question_id in order
        for _, by_system in sorted(found[question_id].items())
        for item in _paired(rubric, [by_system[system] for system in systems if system in by_system])
    ]
    if all(item.absent for item in items):
        raise InputError(
            f"{systems[0]} and {systems[1]} have no question and trial in common, so nothing can be compared."
        )
    return items


def _paired(rubric: Rubric, answers: list[Answer]) -> list[Item]:
    if len(answers) < 2 or any(answer.absence(rubric) for answer in answers):
        return [
            Item((answer,), answer.seen(rubric), answer.absence(rubric) or "unpaired") for answer in answers
        ]
    a, b = answers
    if a.question and b.question and a.question.split() != b.question.split():
        raise InputError(
            f"{a.system} and {b.system} were asked different things under the id {a.question_id!r}. "
            "Make their `question` the same, or give each its own id."
        )
    return [Item((a, b), seen_of_pair(a.seen(rubric), b.seen(rubric)))]


def _require_both(answers: Sequence[Answer], systems: tuple[str, str]) -> None:
    if systems[0] == systems[1]:
        raise InputError(f"Both sides are {systems[0]!r}. Name two different systems.")
    present = dict.fromkeys(answer.system for answer in answers)
    for system in systems:
        if system not in present:
            hint = did_you_mean(system, present) or f" The systems are {', '.join(present)}."
            raise InputError(f"There are no answers from {system!r}.{hint}")
