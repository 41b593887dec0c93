"""How a panel's verdicts become one. A majority is of the whole panel, so a failure never casts a vote."""

from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from judgekit.compiler.question import CompiledQuestion
from judgekit.outcome import MARGINS, VERDICTS, Compared, Flag, Outcome, Scored, Unscored

Number = TypeVar("Number", int, float)

Vote = tuple[str, Outcome]
"""A member's label, and its verdict."""


def vote_by_component(question: CompiledQuestion, votes: Sequence[Vote]) -> Outcome:
    marks = [(label, outcome) for label, outcome in votes if isinstance(outcome, Scored)]
    awards, splits = {}, []
    for index, component in enumerate(question.question.components):
        cast = [(label, outcome.components[index]) for label, outcome in marks]
        points = [award.awarded for _, award in cast]
        if not _has_majority(points, len(votes)):
            splits.append(
                f"{component.id} ({', '.join(f'{label} {award.awarded}' for label, award in cast)})"
            )
        if (middle := _middle(points, len(votes))) is not None:
            label, award = next((label, award) for label, award in cast if award.awarded == middle)
            reason = f"{points.count(middle)} of {len(votes)} judges. {label}: {award.reason}"
            awards[component.id] = award.model_copy(update={"reason": reason, "probability": None})
    flags = _flags(votes, splits)
    if len(awards) < len(question.question.components):
        return _undecided(votes, flags)
    return question.scored(awards, flags=flags)


def vote_on_pair(votes: Sequence[Vote]) -> Outcome:
    cast = [(label, outcome) for label, outcome in votes if isinstance(outcome, Compared)]
    shares = [outcome.share_for_a for _, outcome in cast]
    listed = ", ".join(f"{label} {outcome.verdict}" for label, outcome in cast)
    flags = _flags(votes, [] if _has_majority(shares, len(votes)) else [f"the winner ({listed})"])
    if (middle := _middle(shares, len(votes))) is None:
        return _undecided(votes, flags)
    agreeing = [outcome for _, outcome in cast if outcome.share_for_a == middle]
    # A member's flip is the panel's only when it is why the panel tied.
    flipped = sum(outcome.flipped for outcome in agreeing) * 2 > len(votes)
    return Compared(
        verdict=VERDICTS[min((MARGINS[outcome.verdict] for outcome in agreeing), key=abs)],
        reason=f"{len(agreeing)} of {len(votes)} judges ({listed}).\n{agreeing[0].reason}",
        orders=tuple(verdict for _, outcome in cast for verdict in outcome.orders),
        flags=tuple(flag for flag in flags if flipped or flag.kind != "flip"),
    )


def _has_majority(values: Sequence[float], panel_size: int) -> bool:
    return max(Counter(values).values(), default=0) * 2 > panel_size


def _middle(values: Sequence[Number], panel_size: int) -> Number | None:
    """The value that a majority would go as high as, and a majority as low as: 0, 2 and 4 give 2."""
    for value in values:
        at_least, at_most = sum(other >= value for other in values), sum(other <= value for other in values)
        if min(at_least, at_most) * 2 > panel_size:
            return value
    return None


def _flags(votes: Sequence[Vote], splits: Sequence[str]) -> list[Flag]:
    flags = [
        Flag(kind=flag.kind, note=f"{label}: {flag.note}")
        for label, outcome in votes
        for flag in outcome.flags
    ]
    if splits:
        silent = [label for label, outcome in votes if isinstance(outcome, Unscored)]
        aside = f" Unscored by {', '.join(silent)}." if silent else ""
        flags.append(Flag(kind="split", note=f"The panel has no majority on {'; '.join(splits)}.{aside}"))
    return flags


def _undecided(votes: Sequence[Vote], flags: Sequence[Flag]) -> Unscored:
    failures = [f" {label}: {outcome.detail}" for label, outcome in votes if isinstance(outcome, Unscored)]
    return Unscored(
        cause="panel", detail="The panel has no majority." + "".join(failures), flags=tuple(flags)
    )
