"""Answers, verdicts and reasons: the only part of a report that holds any such text."""

from collections.abc import Iterable, Iterator, Sequence

from judgekit.outcome import Compared, Outcome, Scored
from judgekit.report.document import Card, Facts, Section
from judgekit.report.verdict import WHY_MISSING, headline
from judgekit.rubric.model import Question, Rubric
from judgekit.store.answers import stored_answer
from judgekit.store.database import Store
from judgekit.store.judgements import parts_of
from judgekit.store.results import Result


def card_key(first_row: Result) -> str:
    return f"a{first_row.id}"


def answers_section(store: Store, rubric: Rubric, cells: Iterable[tuple[str, Sequence[Result]]]) -> Section:
    """A card for each title and its rows."""
    cards = [
        Card(
            card_key(rows[0]),
            title,
            [Facts(list(_entries(store, rubric, row, row is rows[0]))) for row in rows],
        )
        for title, rows in cells
    ]
    return Section("Answers", cards)


def _entries(store: Store, rubric: Rubric, row: Result, first: bool) -> Iterator[tuple[str, str]]:
    answer, outcome = stored_answer(store, row.answer_id), row.outcome
    if first:
        yield "Question", answer.question_text(rubric)
    yield f"Trial {row.trial}", headline(outcome) if outcome else f"missing: {WHY_MISSING[row.absent]}"
    yield "Answer A" if row.other_system else "Answer", answer.answer
    if row.other_answer_id:
        yield "Answer B", stored_answer(store, row.other_answer_id).answer
    if outcome:
        yield from _reasons(outcome, rubric.question(row.question_id))
    if row.ruling:
        yield f"Ruled by {row.ruling.rater}", row.ruling.note or "no note"
    if judgement := row.judgement:
        parts = "; ".join(f"{part.judge} {headline(part.outcome)}" for part in parts_of(store, judgement))
        yield "Judged by", f"{judgement.judge}: {headline(judgement.outcome)}{parts and f', from {parts}'}"


def _reasons(outcome: Outcome, question: Question) -> Iterator[tuple[str, str]]:
    if isinstance(outcome, Scored):
        components = {component.id: component for component in question.components}
        for award in outcome.components:
            component = components[award.id]
            why = dict.fromkeys(filter(None, [outcome.gate_reason if component.gate else None, award.reason]))
            lines = [component.credit_if, f"Why: {' '.join(why)}", award.quote and f'Quote: "{award.quote}"']
            name = f"{award.id}{' (gate)' * component.gate}: {award.awarded}/{award.maximum}"
            yield name, "\n".join(filter(None, lines))
    else:
        yield "Why", outcome.reason if isinstance(outcome, Compared) else outcome.detail
    for flag in outcome.flags:
        yield f"Flagged ({flag.kind})", flag.note
