"""How a label file spells things so that they survive a spreadsheet, and how they are read back."""

import re
from collections.abc import Collection
from contextlib import suppress

from judgekit.answers.read import matching_name
from judgekit.files.cells import as_number, as_text, as_whole, is_empty
from judgekit.files.columns import Columns
from judgekit.outcome import MARGINS, Verdict
from judgekit.rubric.model import Component

NAMES = ("rubric", "question_id", "system", "system_a", "system_b", "trial", "seen")
GIVEN = ("rater", "kind", "total", "verdict", "note", "blind", "labelled_at")
SHOWN = ("question", "reference", "context", "answer", "answer_a", "answer_b", "marking")
CONTINUED = " (continued"
RESERVED = frozenset((*NAMES, *GIVEN, *SHOWN))
LAYOUT = Columns(RESERVED, [("question_id", "seen")])

_AWARD = "award "
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_PLAIN_ID = re.compile(rf"(?!({_MONTH}[ -]?\d+|true|false)$)[^\W\d_]", re.IGNORECASE)
_LEFT_AS_TYPED = re.compile(r"(0|[1-9]\d{0,10})(\.\d{0,5}[1-9])?")
_NUMBER_OR_DATE = re.compile(rf"(?=.*\d)([\d\s.,:/%()$€£e+-]|{_MONTH}|[ap]m){{1,40}}", re.IGNORECASE)
_SEEN = re.compile(r"[#']?([0-9a-f]{32})")
_NO_LABEL = {"n/a", "na", "-", "–", "—", "?", "skip"}
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "pass"), True) | dict.fromkeys(
    ("no", "n", "false", "fail"), False
)
_VERDICTS: dict[str, Verdict] = {verdict: verdict for verdict in MARGINS} | {
    **{"A": "A>B", "B": "B>A", "TIE": "A=B", "B=A": "A=B"},
    **{"A<B": "B>A", "A<<B": "B>>A", "B<A": "A>B", "B<<A": "A>>B"},
}


def heading_of(component_id: str) -> str:
    """Its id, unless that is another column's name, or a spreadsheet would make a number or a date of it."""
    plain = _PLAIN_ID.match(component_id) and LAYOUT.names([component_id])[0] not in RESERVED
    return component_id if plain else _AWARD + component_id


def component_under(heading: str, ids: Collection[str]) -> str | None:
    return name_meant(heading, ids) or name_meant(heading.removeprefix(_AWARD), ids)


def kept_as_text(text: str) -> str:
    """For a CSV that a person will read: a spreadsheet would show the answer 3/4 as a date, and 007 as 7."""
    return f"'{text}" if _NUMBER_OR_DATE.fullmatch(text) and not _LEFT_AS_TYPED.fullmatch(text) else text


def seen_cell(seen: str) -> str:
    """One hash in a million reads as a number, of which a spreadsheet would keep 15 digits."""
    return f"#{seen}" if re.fullmatch(r"\d+(e\d+)?", seen) else seen


def read_seen(cell: object) -> str:
    if found := _SEEN.fullmatch(as_text(cell).strip().lower()):
        return found[1]
    raise ValueError(
        f"`seen` is {as_text(cell)[:40]!r}, which is not what judgekit wrote. Copy it back from the original."
    )


def read_words(cell: object) -> str:
    """Without the apostrophe that kept it from running as a formula."""
    return "" if is_empty(cell) else re.sub(r"^'(?=\s*[=+\-@])", "", as_text(cell).strip())


def name_meant(typed: str, names: Collection[str]) -> str | None:
    """Also allows for a spreadsheet that made 7 of 007 or 1.1 of 1.10, where only one name can be meant."""
    if found := matching_name(typed, names) or matching_name(typed.removeprefix("'"), names):
        return found
    number = _number(typed)
    alike = [name for name in names if number is not None and _number(name) == number]
    return alike[0] if len(alike) == 1 else None


def is_no_label(cell: object) -> bool:
    return is_empty(cell) or read_words(cell).lower() in _NO_LABEL


def is_award(cell: object) -> bool:
    return yes_or_no(cell) is not None or _number(as_text(cell)) is not None


def yes_or_no(cell: object) -> bool | None:
    return _YES_OR_NO.get(as_text(cell).strip().lower())


def read_award(cell: object, component: Component) -> int:
    if (said := yes_or_no(cell)) is not None:
        return component.points if said else 0
    try:
        return as_whole(read_words(cell))
    except ValueError as error:
        raise ValueError(f"in {component.id}, {error}. Give {component.span} points, or yes or no.") from None


def read_verdict(cell: object) -> Verdict:
    typed = as_text(cell)
    if verdict := _VERDICTS.get("".join(typed.upper().split())):
        return verdict
    raise ValueError(f"{typed[:40]!r} is not a verdict. Write one of {', '.join(MARGINS)}.")


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return as_number(text)
    return None
