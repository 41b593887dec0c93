"""One answer being graded, on a thread of its own, so that loading a provider never holds up the keys."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from secrets import token_hex

from judgekit.errors import RunStopped
from judgekit.judge.options import Progress, RunOptions
from judgekit.outcome import Compared, Scored, Unscored
from judgekit.rubric.model import Fixture, Rubric

from ..workspace import Workspace

PURPOSE = "try"


async def try_answer(
    workspace: Workspace, rubric: Rubric, question_id: str, trial: Fixture, notify: Callable[[str], None]
) -> tuple[Scored | Unscored, Progress]:
    """Cancelling this stops the call. `notify` is called on the other thread. Raises JudgekitError."""

    async def grade() -> tuple[Scored | Unscored, Progress]:
        from judgekit.answers.read import check_answers
        from judgekit.judge.job import Job, run_job
        from judgekit.store.runs import FIXTURES

        row = trial.model_dump(include={"answer", "question", "reference", "context"}, exclude_none=True)
        answers = check_answers(rubric, [row | {"question_id": question_id, "system": "trial"}])
        # A name of its own leaves the numbered names to real runs.
        name = f"{PURPOSE}-{token_hex(4)}"
        options = RunOptions(db=workspace.store_path, name=name, retry_unscored=True, notify=notify)
        job = Job.grading(rubric, answers, workspace.judges(), options)
        # Like a fixture, it tests the rubric: it is on the ledger, and in no report or queue.
        job = replace(job, purpose=PURPOSE, settings={FIXTURES: True})
        finished = await run_job(job, keep_outcomes=True)
        if (outcome := finished.outcomes.get(0)) is None or isinstance(outcome, Compared):
            raise RunStopped(finished.run.stopped or "The judge gave no verdict.")
        return outcome, finished.progress

    loop = asyncio.new_event_loop()
    task = loop.create_task(grade())

    def run() -> tuple[Scored | Unscored, Progress]:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            return runner.get_loop().run_until_complete(task)

    try:
        return await asyncio.shield(asyncio.to_thread(run))
    finally:
        with suppress(RuntimeError):  # it has finished, and its loop is closed
            loop.call_soon_threadsafe(task.cancel)
