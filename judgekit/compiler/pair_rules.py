"""The rules of a pairwise reply. The first, `ends_with_json`, is in contract.py."""

from collections.abc import Iterator

from judgekit.compiler.contract import Block, Rule, Shape, is_written, requiring
from judgekit.compiler.question import CompiledQuestion
from judgekit.compiler.rules import flag_faults
from judgekit.outcome import MARGINS

_VERDICT = Shape(requiring(verdict={"enum": list(MARGINS)}))
_GATES = Shape(requiring(gate_a={"type": "boolean"}, gate_b={"type": "boolean"}))
_FORCED_BY_GATES = {(True, False): ("A>>B", "A>B"), (False, True): ("B>>A", "B>A"), (False, False): ("A=B",)}


def known_verdict(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    yield from _VERDICT.faults(reply)


def gate_decided(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    if question.judged_gate:
        yield from _GATES.faults(reply)


def gate_consistent(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    gate_a, gate_b = reply.get("gate_a"), reply.get("gate_b")
    if question.judged_gate and isinstance(gate_a, bool) and isinstance(gate_b, bool):
        forced = _FORCED_BY_GATES.get((gate_a, gate_b))
        verdict = reply.get("verdict")
        if forced and verdict in list(MARGINS) and verdict not in forced:
            yield f"with those gates, the verdict must be {' or '.join(forced)}"


def auditable(reply: Block, question: CompiledQuestion) -> Iterator[str]:
    if not is_written(reply.get("reason")):
        yield "reason must give a reason"
    yield from flag_faults(reply.get("adjudication_required", False), reply.get("adjudication_note"))


PAIR_RULES: tuple[Rule, ...] = (known_verdict, gate_decided, gate_consistent, auditable)
