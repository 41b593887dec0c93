"""The marks being ruled on, each beside the judge's reason. A row's tag is its position."""

from collections.abc import Iterator, Sequence

from judgekit.calibrate.marks import what_it_asks
from judgekit.outcome import Compared, Scored
from judgekit.review.drafts import AnswerDraft, PairDraft
from judgekit.store.judgements import Judgement

from .case_text import PREFERENCES, Quotes, in_brief, preference
from .paragraphs import Look, Paragraph, Piece, paragraph

_MOST_TERMS = 4
_GATE: dict[bool | None, Piece] = {
    True: ("passes", "good"),
    False: ("fails", "bad"),
    None: ("not decided", "muted"),
}


def component_rows(
    draft: AnswerDraft, quotes: Quotes, panel: Sequence[Judgement], chosen: int, *, roomy: bool
) -> Iterator[Paragraph]:
    judged = draft.case.judged if isinstance(draft.case.judged, Scored) else None
    awards = draft.awards
    for position, part in enumerate(draft.case.question.components):
        tag, points = str(position), awards.get(part.id)
        award = judged.components[position] if judged else None
        look: Look = "good" if points == part.points else "bad" if points == 0 else "warn"
        yield paragraph(
            _key(position, chosen),
            (f" {part.id}{' gate' if part.gate else ''}  ", "heading"),
            (f"{'?' if points is None else points}/{part.points}", look),
            (f"  judge gave {award.awarded}" if award and award.awarded != points else "", "muted"),
            tag=tag,
        )
        details: list[tuple[Piece, ...]] = [(what_it_asks(part),)]
        if judged and award:
            whys = dict.fromkeys(filter(None, [judged.gate_reason if part.gate else None, award.reason]))
            details.append((("Judge: ", "key"), (" ".join(whys), "muted")))
            if award.quote and quotes.get(part.id) is None:
                details.append((("Not in the answer: ", "bad"), f'"{award.quote}"'))
            elif award.quote and (roomy or not quotes[part.id]):
                details.append((("Quote: ", "key"), (f'"{award.quote}"', "muted")))
        for member in panel:
            if isinstance(member.outcome, Scored):
                own = member.outcome.components[position]
                details.append(((f"{member.judge} gave {own.awarded}: ", "key"), (own.reason, "muted")))
        yield from (paragraph(*pieces, indent=1, tag=tag) for pieces in details)
        yield paragraph()


def preference_rows(draft: PairDraft, panel: Sequence[Judgement], chosen: int) -> Iterator[Paragraph]:
    case = draft.case
    judged = case.judged if isinstance(case.judged, Compared) else None
    for position, verdict in enumerate(PREFERENCES):
        yield paragraph(
            _key(position, chosen),
            preference(verdict, draft.verdict, draft.gates),
            ("  the judge's" if judged and judged.verdict == verdict else "", "muted"),
            tag=str(position),
        )
    if case.question.gate:
        for name, passed in zip("ab", draft.gates, strict=True):
            yield paragraph((f" {name} ", "key"), f" Gate: {name.upper()} ", _GATE[passed], tag=name)
    yield paragraph()
    if judged:
        yield paragraph(("Judge: ", "key"), (judged.reason, "muted"))
    for member in panel:
        yield paragraph((f"{member.judge}: ", "key"), (in_brief(member.outcome), "muted"))
    yield paragraph()
    for part in case.question.components:
        heading = f"{part.id}{' gate' if part.gate else ''}, {part.points}: "
        yield paragraph((heading, "heading"), what_it_asks(part), hang=1)
    yield paragraph()


def ruled_as(draft: AnswerDraft | PairDraft) -> str:
    if isinstance(draft, PairDraft):
        return f'"{PREFERENCES[draft.verdict]}"' if draft.verdict else "?"
    return f"{'?' if draft.undecided else sum(draft.awards.values())}/{draft.case.question.points}"


def title_of(draft: AnswerDraft | PairDraft) -> str:
    unsaved = " (unsaved)" if draft.changed else ""
    if isinstance(draft, PairDraft):
        return f"Which is better?{unsaved}"
    question = draft.case.question
    terms = "+".join(str(draft.awards.get(part.id, "?")) for part in question.components)
    summed = f"{terms} = " if 1 < len(question.components) <= _MOST_TERMS else ""
    return f"Marks: {summed}{ruled_as(draft)}{unsaved}"


def _key(position: int, chosen: int) -> Piece:
    number = position + 1 if position < 9 else " "
    return (f"▸{number} ", "chosen") if position == chosen else (f" {number} ", "key")
