"""Comparing two answers, in both orders."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from judgekit.compiler.question import CompiledQuestion, Shown
from judgekit.compiler.verdicts import read_preference
from judgekit.hashing import digest
from judgekit.judge.asking import Member
from judgekit.judge.coded import coded_awards, scored_in_code, scored_zero
from judgekit.judge.session import Inquiry, together
from judgekit.judge.votes import Vote, vote_on_pair
from judgekit.outcome import MARGINS, VERDICTS, Award, Compared, Flag, Outcome, Scored, Unscored
from judgekit.providers.call import Request
from judgekit.store.judgements import Judgement

_ROOM_TO_REPLY = 1024


@dataclass
class Comparing:
    question: CompiledQuestion
    a: Shown
    b: Shown
    _coded_points: tuple[int, int] = (0, 0)

    @cached_property
    def identity(self) -> str:
        return digest(self.question.digest, self.a.parts, self.b.parts)

    async def in_code(self) -> Outcome | None:
        if (self.a.answer.strip(), self.a.context) == (self.b.answer.strip(), self.b.context):
            return Compared(verdict="A=B", reason="The two answers are identical.")
        awards = [await self._coded_awards(shown) for shown in (self.a, self.b)]
        points_a, points_b = (sum(award.awarded for award in each.values()) for each in awards)
        self._coded_points = (points_a, points_b)
        marks = [scored_in_code(self.question, each) for each in awards]
        if not any(marks):
            return None
        # Code has decided all of both, or failed one at the gate, which the other then passed.
        gate_a, gate_b = (each.gate_passed if each else True for each in marks)
        lead = (points_a > points_b) - (points_a < points_b)
        return Compared(
            verdict=VERDICTS[lead * (1 if gate_a == gate_b else 2)],
            reason=f"Coded checks give A {points_a} and B {points_b} points.",
            gate_a=gate_a,
            gate_b=gate_b,
        )

    async def by(self, member: Member, inquiry: Inquiry) -> Outcome:
        orders = [(self.a, self.b, self._coded_points), (self.b, self.a, self._coded_points[::-1])]
        inquiry.parts += await together(*(self._in_order(member, inquiry, *order) for order in orders))
        as_given, swapped = (part.outcome for part in inquiry.parts)
        return self._unless_a_blank_wins(settle(as_given, swapped))

    def vote(self, votes: Sequence[Vote]) -> Outcome:
        return vote_on_pair(votes)

    async def _coded_awards(self, shown: Shown) -> dict[str, Award]:
        """A blank answer earns nothing, even from a check that only forbids."""
        if shown.answer.strip():
            return await coded_awards(self.question, shown.answer)
        coded = {component.id for component in self.question.coded}
        return {award.id: award for award in scored_zero(self.question, "").components if award.id in coded}

    def _unless_a_blank_wins(self, outcome: Outcome) -> Outcome:
        if isinstance(outcome, Compared) and (margin := MARGINS[outcome.verdict]):
            winner = self.a if margin > 0 else self.b
            if not winner.answer.strip():
                reason = f"A blank answer scores 0, so it can tie but not win.\n{outcome.reason}"
                return outcome.model_copy(update={"verdict": "A=B", "reason": reason})
        return outcome

    async def _in_order(
        self, member: Member, pair: Inquiry, first: Shown, second: Shown, coded_points: tuple[int, int]
    ) -> Judgement:
        question, question_id = self.question, self.question.question.id
        read = partial(read_preference, question=question, first=first, second=second)

        async def decide(inquiry: Inquiry) -> Outcome:
            if member.is_embedded:
                from judgekit.judge.probability import pairwise_reply

                thresholds = member.thresholds(question_id)
                return await member.by_probability(
                    inquiry, lambda ask: pairwise_reply(ask, question, first, second, thresholds), read
                )
            messages = question.pairwise_messages(first, second, coded_points)
            request = Request(messages, _ROOM_TO_REPLY, question.pairwise_schema)
            return await member.in_writing(inquiry, request, read, has_siblings=True)

        identity = ("order", question.digest, first.parts, second.parts, member.identity(question_id))
        return await pair.session.judgement(identity, member.label, decide)


def settle(as_given: Outcome, swapped: Outcome) -> Outcome:
    """A win needs both orders, and takes the weaker margin."""
    for name, order in (("as given", as_given), ("swapped", swapped)):
        if isinstance(order, Unscored):
            return Unscored(cause=order.cause, detail=f"With the order {name}: {order.detail}")
    assert not isinstance(as_given, Scored | Unscored) and not isinstance(swapped, Scored | Unscored)
    restored = swapped.swapped()
    one, other = MARGINS[as_given.verdict], MARGINS[restored.verdict]
    flags = [*as_given.flags, *swapped.flags]
    if one * other < 0:
        position = "first" if one > 0 else "second"
        flags.append(Flag(kind="flip", note=f"In both orders, the judge chose the answer shown {position}."))
    return Compared(
        verdict=VERDICTS[min(one, other, key=abs) if one * other > 0 else 0],
        reason=f"As given: {as_given.reason}\nSwapped, so that its A is B: {swapped.reason}",
        gate_a=as_given.gate_a if as_given.gate_a == restored.gate_a else None,
        gate_b=as_given.gate_b if as_given.gate_b == restored.gate_b else None,
        orders=(as_given.verdict, swapped.verdict),
        flags=tuple(dict.fromkeys(flags)),
    )
