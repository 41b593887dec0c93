"""Whether a locator, as a person wrote it, leads to a place in a document."""

import re

from judgekit.sources.blocks import Unit
from judgekit.sources.quotes import Found

_NAMES: dict[Unit, str] = {
    "page": "pages?|pp?|pg",
    "row": "rows?|lines?",
    "line": "lines?|ll?",
    "paragraph": "paragraphs?|para",
}
_RANGE = r"(\d{1,9})(?:\s*(?:[-–—]|to)\s*(\d{1,9}))?"


def leads_to(locator: str, found: Found, unit: Unit) -> bool:
    counted = re.search(
        rf"(?:\b(?:{_NAMES[unit]})\.?\s*|^(?=[\d\s,–-]+$))(\d(?:[\d\s,–—-]|to|and)*)", locator, re.I
    )
    if counted:
        spans = [(int(first), int(last or first)) for first, last in re.findall(_RANGE, counted[1])]
        sheet = _words(locator[: counted.start()]) if unit == "row" and found.headings else ""
        on_its_sheet = not sheet.strip() or _words(found.headings[0]) in sheet
        return on_its_sheet and any(
            first < found.numbers.stop and last >= found.numbers.start for first, last in spans
        )
    named = _words(re.sub(r"(?i)^\W*(section|chapter|heading|appendix|sheet)\b", "", locator))
    headings = [*map(_words, found.headings)]
    # A document's title stands above every place in it, so it cannot vouch for a longer locator.
    if any(named in heading for heading in headings) or any(
        heading in named for heading in headings[1:] or headings
    ):
        return True
    if unit == "paragraph" and re.search(rf"\b({_NAMES['page']})\.?\s*\d", locator, re.I):
        # Only the program that shows such a document knows its pages.
        return True
    return found.passage is not None and named in _words(found.passage.text)


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+(?:\.\d+)*", text.casefold())) + " "
