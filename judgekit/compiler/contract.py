"""Holding a reply to a list of rules. Nothing is clamped, repaired or guessed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from jsonschema import Draft202012Validator

from judgekit.compiler.last_block import last_block
from judgekit.compiler.question import CompiledQuestion, Shown
from judgekit.outcome import Flag

Block = dict[str, Any]
Rule = Callable[[Block, CompiledQuestion], Iterator[str]]
"""Yields what is wrong. It passes over what another rule owns, so that one fault names one rule."""

_UNFINISHED = {
    "length": "the reply was cut off at the token limit",
    "content_filter": "the provider's content filter stopped the reply",
    "refusal": "the model refused",
    "error": "the provider failed in mid-reply",
    "no_choices": "the provider's response held no choices",
}
_DETAILS_PER_RULE = 4


@dataclass(frozen=True, slots=True)
class Breach:
    rule: str
    detail: str

    def __str__(self) -> str:
        return f"{self.rule}: {self.detail}"


class BrokenReply(Exception):
    def __init__(self, breaches: Sequence[Breach]) -> None:
        super().__init__("; ".join(map(str, breaches)))
        self.breaches = breaches


def ends_with_json(text: str | None, finish_reason: str | None, answers: Sequence[Shown]) -> Block:
    """Rule 1, of both contracts. The other rules need the block that it finds."""
    if finish_reason in _UNFINISHED:
        raise ValueError(_UNFINISHED[finish_reason])
    if not text or not text.strip():
        raise ValueError("the reply is empty")
    block, spelling = last_block(text)
    planted = [part for shown in answers for part in (shown.answer, shown.context) if part and "{" in part]
    if any("".join(spelling.split()) in "".join(part.split()) for part in planted):
        raise ValueError("its last JSON block is copied from the answer")
    return block


def enforce(
    rules: Sequence[Rule],
    text: str | None,
    finish_reason: str | None,
    question: CompiledQuestion,
    answers: Sequence[Shown],
) -> Block:
    """The reply's JSON object, if it keeps every rule. Otherwise raises BrokenReply."""
    try:
        block = ends_with_json(text, finish_reason, answers)
    except ValueError as error:
        raise BrokenReply([Breach(ends_with_json.__name__, str(error))]) from None
    breaches = [
        Breach(rule.__name__, ", ".join(details))
        for rule in rules
        if (details := list(islice(rule(block, question), _DETAILS_PER_RULE)))
    ]
    if breaches:
        raise BrokenReply(breaches)
    return block


def requiring(**properties: dict[str, Any]) -> dict[str, Any]:
    return {"required": [*properties], "properties": properties}


class Shape:
    """The part of a rule that a JSON Schema says best."""

    def __init__(self, schema: dict[str, Any]) -> None:
        self._validator = Draft202012Validator(schema)

    def faults(self, block: Block) -> Iterator[str]:
        for error in self._validator.iter_errors(block):
            place = error.json_path.removeprefix("$").removeprefix(".")
            message = error.message[-120:]
            yield f"{place}: {message}" if place else message


def is_written(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def raised_flags(block: Block) -> list[Flag]:
    if block.get("adjudication_required"):
        return [Flag(kind="adjudication", note=block["adjudication_note"])]
    return []
