"""The lines of a PDF that are not part of its running text: running heads, page numbers and footnotes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from judgekit.sources.blocks import RAISED
from judgekit.sources.pdf_lines import Line

_PAGE_NUMBER = re.compile(r"[-– ]*(page )?(\d+|[ivx]+)( ?(of|/) ?\d+)?[-– ]*", re.IGNORECASE)
_CONTINUED = re.compile(r"(table \S+ . )?\(?continue[ds] (on next|from previous) page\)?", re.IGNORECASE)
_MARK = re.compile("[⁰¹²³⁴-⁹]+|[*†‡]")
# After a digit or a short unit, as in 10² and ft³, it is a power.
_MARK_AFTER_A_WORD = re.compile(
    rf"(?:(?<=[a-zA-Z]{{3}})|(?<=[A-Z]{{2}})|(?<=[.,;:)”’])) ?({_MARK.pattern})(?: (?=[).,;]))?"
)
_DEEPEST_MARGIN = 3
# In a long document, the head of a one-page chapter is known by its height alone.
_FEW_PAGES = 10


def margin_lines(pages: Sequence[Sequence[Line]], body_size: float) -> set[Line]:
    """Lines set apart at a page's top or foot, at a height where most pages repeat themselves."""
    slots: dict[int, list[Line]] = defaultdict(list)
    for lines in pages:
        for line in {*_outermost(lines, body_size, 1), *_outermost(lines, body_size, -1)}:
            slots[_slot(line)].append(line)
    margins = {line for lines in pages for line in lines if _CONTINUED.fullmatch(line.text)}
    heights = Counter(_slot(line) for lines in pages for line in lines if _is_small(line, body_size))
    for slot, lines in slots.items():
        seen = Counter(_pattern(line) for line in lines)
        repeated = [line for line in lines if seen[_pattern(line)] > 1 or _PAGE_NUMBER.fullmatch(line.text)]
        if len(repeated) > heights[slot] / 2:
            margins.update(lines if len(lines) > _FEW_PAGES else repeated)
    return margins


def footnote_lines(lines: Sequence[Line], body_size: float) -> Sequence[Line]:
    """Small print at the foot of a page, from the first line that starts with a mark used above it."""
    for ordered in (lines, sorted(lines, key=lambda line: -line.baseline)):
        start = len(ordered)
        while start and ordered[start - 1].size < 0.95 * body_size:
            start -= 1
        used = {mark for line in ordered[:start] for mark in _MARK.findall(line.text)}
        for at in range(start, len(ordered)):
            if _opening_mark(ordered[at]) in used:
                # What comes before it, mid-sentence, has run over from the last page's footnote.
                return ordered[start if ordered[start].text[0].islower() else at :]
    return ()


def without_marks(text: str, footnotes: Sequence[Line]) -> str:
    marks = set(map(_opening_mark, footnotes))
    return (
        _MARK_AFTER_A_WORD.sub(lambda found: "" if found[1] in marks else found[0], text) if marks else text
    )


def _opening_mark(line: Line) -> str:
    found = re.match(r"\d+|[*†‡]", line.text)
    return found[0].translate(RAISED) if found else ""


def _outermost(lines: Sequence[Line], body_size: float, direction: int) -> Iterator[Line]:
    inward = sorted(lines, key=lambda line: direction * line.baseline)
    taken = 0
    for count, line in enumerate(inward[:_DEEPEST_MARGIN], 1):
        if not _is_small(line, body_size) or line.heads_a_table or line.text.endswith(":"):
            return
        if count == len(inward) or abs(inward[count].baseline - line.baseline) > 1.6 * body_size:
            yield from inward[taken:count]
            taken = count


def _slot(line: Line) -> int:
    return round(line.baseline / 3)


def _is_small(line: Line, body_size: float) -> bool:
    return line.size <= 1.25 * body_size


def _pattern(line: Line) -> str:
    """A running head differs from page to page only by a number at either end, or after the word page."""
    if _PAGE_NUMBER.fullmatch(line.text):
        return ""
    return re.sub(r"^\d+\b|\b\d+$|page \d+", "", line.text.casefold()).strip()
