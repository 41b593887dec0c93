"""Reading a criterion that lists separately rewarded parts. A small model can spot a part, but not count."""

import re
from dataclasses import dataclass

from judgekit.rubric.model import Component

_NUMBERS = {"one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_NUMBER = rf"\b([0-9]{{1,4}}|{'|'.join(_NUMBERS)})"
_UNIT = r"(?:points?|pts?|marks?)\b"
# "Remedies, 2 points each: a; b" and "One point for each of a, b and c"
_EACH = re.compile(rf"{_NUMBER}\s+{_UNIT}\s+(?:for\s+)?each\b(?:[^:;]*:|\s+(?:for|of)\b)", re.IGNORECASE)
# "a (2 points); b (1)" and "2 points for a; 1 for b"
_OWN_POINTS = re.compile(rf"\({_NUMBER}(?:\s*{_UNIT})?\)|{_NUMBER}(?:\s+{_UNIT})?\s+for\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    points: int


def parts_of(component: Component) -> list[Part]:
    """The parts, or none when the criterion does not plainly divide its points between them."""
    if component.all_or_nothing:
        return []
    criterion = component.credit_if
    if each := _EACH.search(criterion):
        points = _number(each[1])
        listed = criterion[each.end() :]
        readings = [_split(listed, mark) for mark in (r";|\n\s*[-*•]\s", r",", r",|\band\b")]
        # More parts than the points pay for means "any two of these".
        texts = next((texts for texts in readings if len(texts) * points >= component.points), [])
        return [Part(text, points) for text in texts] if len(texts) > 1 else []
    parts = []
    for clause in _split(criterion, r";|\n"):
        found = list(_OWN_POINTS.finditer(clause))
        if len(found) != 1:
            return []
        parts.append(Part(_trim(_OWN_POINTS.sub("", clause)), _number(found[0][1] or found[0][2])))
    # Levels, such as "4 for both; 2 for one", add up to more than the component is worth.
    return parts if len(parts) > 1 and sum(part.points for part in parts) == component.points else []


def _number(word: str) -> int:
    return _NUMBERS.get(word.lower()) or int(word)


def _split(text: str, mark: str) -> list[str]:
    outside_brackets = rf"(?:{mark})(?![^()]*\))"
    return [piece for piece in map(_trim, re.split(outside_brackets, text)) if piece]


def _trim(text: str) -> str:
    return re.sub(r"^(?:and|or|[-*•])\s+", "", " ".join(text.split()).strip(" .,"))
