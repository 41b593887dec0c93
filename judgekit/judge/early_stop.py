"""Ending a comparison once it is decided."""

import asyncio
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal

from judgekit.outcome import Compared, Outcome
from judgekit.stats.sequential import WinRateSequence

_FEWEST_QUESTIONS_AHEAD = 4


def observation(outcomes: Iterable[Outcome | None]) -> float | None:
    """A question counts once: A's mean share of its scored trials."""
    shares = [outcome.share_for_a for outcome in outcomes if isinstance(outcome, Compared)]
    return sum(shares) / len(shares) if shares else None


class EarlyStop:
    """Counts questions strictly in their seeded order, so that quick replies weigh no more than slow ones."""

    def __init__(self, question_ids: Sequence[tuple[int, str]]) -> None:
        """Takes each pair's position in the run, and its question."""
        self._questions = [
            [position for position, _ in pairs] for _, pairs in groupby(question_ids, lambda pair: pair[1])
        ]
        self._question_of = {
            position: number for number, pairs in enumerate(self._questions) for position in pairs
        }
        self._outcomes: dict[int, Outcome] = {}
        self._counted = 0
        self._sequence = WinRateSequence()
        self._abandoned = False
        self._advanced = asyncio.Event()

    @property
    def decision(self) -> Literal["a", "b"] | None:
        return self._sequence.decision

    @property
    def first_unneeded(self) -> int | None:
        """The position of the first pair that the decision did not use."""
        if self.decision and self._counted < len(self._questions):
            return self._questions[self._counted][0]
        return None

    async def admits(self, position: int) -> bool:
        """Waits while this pair is so far ahead of the count that its calls might be wasted."""
        while not (self.decision or self._abandoned):
            if self._question_of[position] < self._counted + max(
                _FEWEST_QUESTIONS_AHEAD, self._counted // 10
            ):
                return True
            self._advanced.clear()
            await self._advanced.wait()
        return False

    def record(self, position: int, outcome: Outcome) -> None:
        self._outcomes[position] = outcome
        while not self.decision and self._counted < len(self._questions):
            positions = self._questions[self._counted]
            if any(position not in self._outcomes for position in positions):
                return
            if (value := observation(self._outcomes.pop(position) for position in positions)) is not None:
                self._sequence.update(value)
            self._counted += 1
            self._advanced.set()

    def abandon(self) -> None:
        self._abandoned = True
        self._advanced.set()
