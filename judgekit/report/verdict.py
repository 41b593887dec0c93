"""One answer's verdict, for a person to read."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from judgekit.display import dollars, printable
from judgekit.outcome import Compared, Outcome, Scored, Unscored
from judgekit.rubric.model import Question, Rubric
from judgekit.store.answers import stored_answer
from judgekit.store.database import Store
from judgekit.store.judgements import attempts_of, parts_of
from judgekit.store.results import Result

WHY_MISSING = {
    None: "not judged yet",
    "stale": "it answers another wording of the question",
    "provider": "its provider failed",
    "unpaired": "the other system has no answer to pair it with",
    "not_needed": "the comparison was decided without it",
}


def headline(outcome: Outcome) -> str:
    if isinstance(outcome, Unscored):
        return f"unscored ({outcome.cause})"
    if isinstance(outcome, Compared):
        return outcome.verdict
    gate = {None: "", True: ", gate passed", False: ", gate failed"}[outcome.gate_passed]
    return f"{outcome.total}/{outcome.maximum}{gate}"


def verdict_view(store: Store, rubric: Rubric, result: Result, *, replies: bool) -> Iterator[RenderableType]:
    outcome, judgement = result.outcome, result.judgement
    systems = (
        f"{result.system} (A) against {result.other_system} (B)" if result.other_system else result.system
    )
    standing = headline(outcome) if outcome else f"missing: {WHY_MISSING[result.absent]}"
    yield Text(printable(f"{result.question_id}, {systems}, trial {result.trial}: {standing}"), style="bold")
    answer = stored_answer(store, result.answer_id)
    yield _entry("Question", answer.question_text(rubric))
    yield _entry("Answer A" if result.other_answer_id else "Answer", answer.answer)
    if result.other_answer_id:
        yield _entry("Answer B", stored_answer(store, result.other_answer_id).answer)
    if outcome:
        yield from _reasons(outcome, rubric.question(result.question_id))
    if result.ruling:
        yield _entry(f"Ruled by {result.ruling.rater}", result.ruling.note or "no note")
    if judgement:
        parts = "; ".join(f"{part.judge} {headline(part.outcome)}" for part in parts_of(store, judgement))
        yield _entry(
            f"Judged by {judgement.judge}", headline(judgement.outcome) + (f", from {parts}" if parts else "")
        )
        if replies or isinstance(judgement.outcome, Unscored):
            for call in attempts_of(store, judgement):
                broken = "".join(f"\nBroke {breach}" for breach in call["broken"])
                heading = f"Attempt {call['attempt']} ({call['model']}, {dollars(call['usd'])})"
                yield _entry(heading, f"{call['probabilities'] or call['reply'] or '(empty)'}{broken}")
    yield ""


def _reasons(outcome: Outcome, question: Question) -> Iterator[RenderableType]:
    if isinstance(outcome, Scored):
        for component, award in zip(question.components, outcome.components, strict=True):
            gate = " (gate)" if component.gate else ""
            reasons = dict.fromkeys(filter(None, [component.gate and outcome.gate_reason, award.reason]))
            lines = [
                component.credit_if,
                *(f"Why: {reason}" for reason in reasons),
                award.quote and f'Quote: "{award.quote}"',
            ]
            yield _entry(f"{award.id}{gate} {award.awarded}/{award.maximum}", "\n".join(filter(None, lines)))
    else:
        yield _entry("Why", outcome.reason if isinstance(outcome, Compared) else outcome.detail)
    for flag in outcome.flags:
        yield _entry(f"Flagged ({flag.kind})", flag.note)


def _entry(heading: str, body: str) -> RenderableType:
    return Padding(
        Text.assemble((printable(heading), "cyan"), ": ", printable(body)), (0, 0, 0, 2), expand=False
    )
