"""One line of the form, and how what is typed there becomes a value."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from judgekit.errors import InputError
from judgekit.files.cells import as_number, as_whole
from judgekit.files.strict_json import unique_keys
from judgekit.files.tree import Location

from .words import FIELDS


@dataclass(frozen=True, slots=True)
class Row:
    kind: Literal["text", "entry", "short", "choice", "button", "heading"]
    """An entry is text in a list, and goes when left blank. A short text is replaced by typing."""
    at: Location
    label: str
    text: str = ""
    hint: str = ""
    read: Callable[[str], Any] = str
    """From the text to the value. Raises InputError. A choice gives its next value."""
    placeholder: str = ""

    @property
    def is_typed(self) -> bool:
        return self.kind in ("text", "entry", "short")


def field(
    kind: Any, at: Location, value: Any, read: Callable[[str], Any] = str, placeholder: str = ""
) -> Row:
    label, hint = FIELDS[next(step for step in reversed(at) if isinstance(step, str))]
    return Row(kind, at, label, "" if value is None else str(value), hint, read, placeholder)


def choice(at: Location, shown: str, following: Any) -> Row:
    return field("choice", at, shown, lambda _: following)


def switch(at: Location, on: bool) -> Row:
    return choice(at, "[x] yes" if on else "[ ] no", not on)


def optional(text: str) -> str | None:
    return text or None


def whole(text: str) -> int:
    try:
        return as_whole(text)
    except ValueError:
        raise InputError("Type a whole number.") from None


def optional_whole(text: str) -> int | None:
    return whole(text) if text.strip() else None


def number(text: str) -> float:
    try:
        return as_number(text)
    except ValueError as error:
        raise InputError(f"{error}." if text.strip() else "Type a number.") from None


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(text, object_pairs_hook=unique_keys, parse_constant=int)
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not yet JSON: {error}.") from None
    if not isinstance(value, dict):
        raise InputError("A schema starts with { and ends with }.")
    return value


def nearest(rows: Sequence[Row], at: Location) -> int:
    """The row for this place: its own, or else the first of the smallest part that holds it."""
    for length in range(len(at), -1, -1):
        within = [index for index, row in enumerate(rows) if row.at[:length] == at[:length]]
        if within:
            return next((index for index in within if rows[index].at == at), within[0])
    return 0
