"""What a plan would cost, without a call."""

from contextlib import suppress

from judgekit.authoring.desk import CLOSED_BOOK_TOKENS, Authors, Desk, own_answers
from judgekit.authoring.plan import Plan
from judgekit.authoring.replies import Unfit
from judgekit.authoring.stages import FIXTURE_NOTES, KEY_STAGES, QUESTION, Brief, scheme
from judgekit.judge.estimate import CHARACTERS_PER_TOKEN, Estimate, Estimator, NotAsked
from judgekit.judge.options import RunOptions
from judgekit.judge.runner import Shared
from judgekit.providers.call import CallFailed
from judgekit.rubric.model import Fixture, Question
from judgekit.store.database import Store


async def estimate(plan: Plan, authors: Authors, options: RunOptions) -> Estimate:
    """Writes nothing. Its `answers` counts the questions that still need a call."""
    estimator, written = Estimator(), plan.target.own()
    with Store.if_present(options.db) as store:
        desk = Desk(
            authors, Shared.over(store, options), plan.target.rubric.name, plan.wanted.seed, estimator
        )
        for place in plan.places:
            calls = estimator.estimate.calls
            for brief in [] if place in written else plan.briefs(place):
                with suppress(Unfit, CallFailed):
                    await _follow(desk, brief, place)
                    break
            estimator.estimate.answers += estimator.estimate.calls > calls
    return estimator.estimate


async def _follow(desk: Desk, brief: Brief, place: int) -> None:
    """Stored replies are followed as far as they go. Past them, filler of the usual length is measured."""
    draft = _filler(brief, place)
    for stage in (QUESTION, *KEY_STAGES):
        with suppress(NotAsked):
            draft = await desk.step(stage, brief, draft)
    unaided = None
    with suppress(NotAsked):
        unaided = await desk.closed_book(draft)
    with suppress(NotAsked):
        answers = [*own_answers(draft)]
        await desk.graded(
            draft, brief.rubric, [("closed_book", unaided or _text(place, CLOSED_BOOK_TOKENS)), *answers]
        )


def _filler(brief: Brief, place: int) -> Question:
    fixtures = [Fixture(answer=_text(note, 40), awards={}, note=note) for note in FIXTURE_NOTES.values()]
    draft = Question(
        question=_text(place, 60), principle=_text("", 30), reference=_text("", 80), fixtures=fixtures
    )
    return draft.model_copy(
        update=scheme([_text(claim, 20) for claim in range(3)], _text("", 20), brief.rubric)
    )


def _text(start: object, tokens: int) -> str:
    return str(start).ljust(tokens * CHARACTERS_PER_TOKEN, "x")
