"""Carrying out a plan: drafting each question, and writing it as soon as it is tested."""

import asyncio
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

from judgekit.authoring.desk import Authors, Desk
from judgekit.authoring.plan import PASSAGES_PER_QUESTION, Plan
from judgekit.authoring.replies import Unfit
from judgekit.authoring.stages import Brief
from judgekit.authoring.vetting import has_unscored_tests
from judgekit.errors import RunStopped
from judgekit.judge.options import Progress, RunOptions
from judgekit.judge.runner import Shared
from judgekit.providers.call import CallFailed, Fault
from judgekit.rubric.model import Question
from judgekit.store.database import Store, StoreFailed

_MAY_PASS = (Fault.TRANSIENT, Fault.TIMEOUT)
# Saving a long rubric takes a while, so after each save this many times as long passes before the next.
_REST_AFTER_SAVING = 10


@dataclass(frozen=True)
class Dropped:
    source: str
    locator: str
    reason: str
    detail: str


@dataclass(frozen=True)
class Authored:
    questions: list[Question]
    """The plan's questions that are in the file."""
    resumed: int
    """How many of them were there before this command."""
    dropped: list[Dropped]
    calls: int
    usd: float | None
    stopped: str | None
    """Why it is unfinished. The same command then resumes."""


async def author(plan: Plan, authors: Authors, options: RunOptions) -> Authored:
    """Opens no run: the calls are on the ledger by purpose, and no report or queue shows them."""
    with Store(options.db, create=True) as store:
        shared = Shared.over(store, replace(options, retry_unscored=True))
        desk = Desk(authors, shared, plan.target.rubric.name, plan.wanted.seed)
        try:
            return await _Batch(plan, desk, shared).carry_out()
        finally:
            shared.commit.flush()
            await desk.close()


class _Batch:
    def __init__(self, plan: Plan, desk: Desk, shared: Shared) -> None:
        self._plan, self._desk, self._shared = plan, desk, shared
        self._earlier = plan.target.own()
        self._drafts: dict[int, Question] = {}
        self._done: set[int] = set()
        self._tries = Counter[int]()
        self._lost: dict[int, str] = {}
        self._dropped: list[tuple[int, Dropped]] = []
        self._next_save = 0.0
        self._in_hand = asyncio.Semaphore(desk.width)

    async def carry_out(self) -> Authored:
        plan, target, shared = self._plan, self._plan.target, self._shared
        tasks = [asyncio.create_task(self._fill(place)) for place in plan.places]
        try:
            # Written in the plan's order, so that ids do not depend on which reply came first.
            for place, task in enumerate(tasks):
                await task
                if place + 1 == len(tasks) or (
                    not tasks[place + 1].done() and time.monotonic() > self._next_save
                ):
                    self._write(place)
            for place in plan.places:
                if place not in target.own() and place not in self._lost:
                    await self._fill(place, from_any=True)
                    self._write(place)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
        own = target.own()
        stopped = shared.halt.reason or next((why for at, why in self._lost.items() if at not in own), None)
        if not stopped and any(map(has_unscored_tests, own.values())):
            stopped = "Some tests are unscored, because a model gave no usable reply. Another --judge may."
        if not stopped:
            target.finish()
        dropped = [each for _, each in sorted(self._dropped, key=lambda entry: entry[0])]
        return Authored(
            [*own.values()], len(self._earlier), dropped, shared.budget.calls, shared.budget.usd, stopped
        )

    def _write(self, last: int) -> None:
        started = time.monotonic()
        ready = sorted(place for place in self._drafts if place <= last)
        self._plan.target.write([(place, self._drafts.pop(place)) for place in ready])
        self._next_save = started + (time.monotonic() - started) * (1 + _REST_AFTER_SAVING)

    async def _fill(self, place: int, *, from_any: bool = False) -> None:
        async with self._in_hand:
            with suppress(RunStopped):
                self._shared.halt.check()
                try:
                    if place not in self._earlier:
                        await self._draft(place, from_any)
                    elif has_unscored_tests(question := self._earlier[place]):
                        self._drafts[place] = await self._desk.tested(question, self._plan.target.rubric)
                except StoreFailed as failed:
                    raise self._shared.halt.stop(str(failed)) from None
                self._done.add(place)
                self._report()

    async def _draft(self, place: int, from_any: bool) -> None:
        for brief in self._plan.briefs(place, from_any=from_any)[
            : PASSAGES_PER_QUESTION - self._tries[place]
        ]:
            self._plan.taken.add(brief.excerpt.passage)
            self._tries[place] += 1
            try:
                self._drafts[place] = await self._desk.draft(brief)
                return
            except Unfit as unfit:
                self._drop(place, brief, unfit.reason, unfit.advice)
            except CallFailed as failed:
                self._drop(place, brief, "the provider failed", str(failed))
                if failed.fault in _MAY_PASS:
                    self._lost[place] = f"The provider failed: {failed}"

    def _drop(self, place: int, brief: Brief, reason: str, detail: str) -> None:
        passage = brief.excerpt.passage
        self._dropped.append((place, Dropped(str(passage.source), passage.locator, reason, detail)))
        self._report()

    def _report(self) -> None:
        budget, drafts = self._shared.budget, self._plan.target.own() | self._drafts
        unscored = sum(map(has_unscored_tests, drafts.values()))
        self._shared.options.progress(
            Progress(len(self._done), len(self._plan.places), unscored, budget.calls, budget.usd)
        )
