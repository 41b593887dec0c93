"""PDFs: headings and paragraphs, worked out from how the lines are set."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from pathlib import Path

from judgekit.sources.asides import contents_entries
from judgekit.sources.blocks import SOFT_HYPHEN, Block, Kind, word_count
from judgekit.sources.pdf_lines import TABLE_TITLE, Line, read_lines
from judgekit.sources.pdf_margins import footnote_lines, margin_lines, without_marks
from judgekit.sources.pdf_tables import rows_under
from judgekit.sources.tables import row_text
from judgekit.sources.wrapping import LIST_ITEM, SENTENCE_END, Vocabulary, unwrapped

_CAPTION = re.compile(r"Fig(ure|\.) ?[A-Z]?[\d.]*\d ?(:|[.–—-] [A-Z])")
_CHAPTER = re.compile(r"(chapter|appendix|part) \w{1,5}", re.IGNORECASE)
_NUMBERED = re.compile(r"([A-Z]|\d+)(\.\d+)+\.? [A-Z\[]")
_DEEPEST_LEVEL = 10_000


@dataclass
class _Paragraph:
    lines: list[Line]
    kind: Kind
    full: bool
    """Its last line ran out of room, rather than ending early."""
    named: str = ""
    """A table's row, with its column names."""
    footnotes: Sequence[Line] = ()
    """Those of its page."""


def read_pdf(path: Path) -> tuple[list[Block], list[int]]:
    """The blocks, and the numbers of the scanned pages."""
    pages, scanned = read_lines(path)
    if not any(pages):
        return [], scanned
    layout = _Layout(pages)
    vocabulary = Vocabulary("\n".join(line.text for lines in pages for line in lines))
    blocks: list[Block] = []
    previous: tuple[int, _Paragraph] | None = None
    for paragraph in (each for lines in pages for each in layout.paragraphs(lines)):
        first, printed = paragraph.lines[0], unwrapped(line.text for line in paragraph.lines)
        level = _level(paragraph.lines)
        text = vocabulary.mended(without_marks(paragraph.named or printed, paragraph.footnotes))
        block = Block(text, paragraph.kind, first.page, level, (printed,))
        if previous and not block.interrupts and _carries_on(previous[1], paragraph):
            blocks[previous[0]], block = _joined(blocks[previous[0]], block, vocabulary)
        if not block.interrupts:
            previous = len(blocks), paragraph
        blocks.append(block)
    return blocks, scanned


def _level(lines: Sequence[Line]) -> int:
    """Larger type covers more, and in the same type 3.1 covers 3.1.2."""
    if _CHAPTER.fullmatch(lines[0].text):
        return 0
    numbered = _NUMBERED.match(lines[0].text)
    return _DEEPEST_LEVEL - round(lines[0].size) * 10 + (numbered[0].count(".") if numbered else 0)


def _carries_on(before: _Paragraph, after: _Paragraph) -> bool:
    """Over a page, a column or a figure."""
    last, first = before.lines[-1], after.lines[0]
    if (
        not before.kind == after.kind == "prose"
        or SENTENCE_END.search(last.text)
        or LIST_ITEM.match(first.text)
    ):
        return False
    turned = first.page != last.page or first.baseline > last.baseline + 3 * last.size
    return before.full and (first.text[0].islower() or (turned and word_count(last.text) > 5))


def _joined(before: Block, after: Block, vocabulary: Vocabulary) -> tuple[Block, Block]:
    """A word broken by the turn of the page is kept whole, on the page where it starts."""
    if re.search(rf"[^\W\d][-{SOFT_HYPHEN}]$", before.printed[0]):
        half, _, rest = after.text.partition(" ")
        printed = before.printed[0][:-1] + SOFT_HYPHEN
        before = replace(
            before,
            text=before.text.removesuffix("-")
            + vocabulary.hyphen(re.findall(r"\w+", printed)[-1], half)
            + half,
            printed=(printed,),
        )
        after = replace(after, text=rest)
    return before, replace(after, continues=True)


class _Layout:
    def __init__(self, pages: Sequence[Sequence[Line]]) -> None:
        sizes: Counter[float] = Counter()
        for line in (line for lines in pages for line in lines):
            sizes[line.size] += len(line.text)
        self._size = sizes.most_common(1)[0][0]
        steps = Counter(
            round(above.baseline - below.baseline)
            for lines in pages
            for above, below in pairwise(lines)
            if above.baseline > below.baseline + 1 and not SENTENCE_END.search(above.text)
        )
        self._leading = steps.most_common(1)[0][0] if steps else 1.2 * self._size
        widths = Counter(
            round((line.right - line.left) / 10) * 10
            for lines in pages
            for line in lines
            if len(line.text) > 35
        )
        self._measure = widths.most_common(1)[0][0] if widths.total() > 20 else 0
        self._margins = margin_lines(pages, self._size)

    def paragraphs(self, lines: Sequence[Line]) -> list[_Paragraph]:
        body = [line for line in lines if line not in self._margins]
        notes = footnote_lines(body, self._size)
        is_contents = len(contents_entries([line.text for line in body])) > max(2, len(body) / 3)
        edges = _right_edges(body)
        found: list[_Paragraph] = []
        in_tables: set[Line] = set()
        for at, line in enumerate(lines):
            if line in in_tables:
                continue
            kind: Kind = "note" if line in notes else "aside" if is_contents else self._kind(line)
            kind = "margin" if line in self._margins else kind
            if line.heads_a_table and not is_contents and (table := self._table(line, lines[at + 1 :])):
                found += table
                in_tables.update(each for row in table for each in row.lines)
                continue
            if not (found and self._extends(found[-1], line, kind, edges)):
                found.append(_Paragraph([], kind, full=False))
            found[-1].lines.append(line)
            found[-1].full = self._is_full(line, edges, 12)
        return [replace(self._settled(paragraph), footnotes=notes) for paragraph in found]

    def _table(self, header: Line, following: Sequence[Line]) -> list[_Paragraph]:
        names = [cell.text for cell in header.cells]
        rows = [
            _Paragraph(row.lines, "row", False, row_text(names, [*map(unwrapped, row.cells)]))
            for row in rows_under(header, [*takewhile(lambda line: line not in self._margins, following)])
        ]
        return rows and [_Paragraph([header], "note", False), *rows]

    def _kind(self, line: Line) -> Kind:
        if _CAPTION.match(line.text):
            return "note"
        stands_out = line.size > 1.12 * self._size or (line.bold and line.size > 0.95 * self._size)
        return "heading" if stands_out and re.search(r"[^\W\d_]{2}", line.text) else "prose"

    def _extends(self, paragraph: _Paragraph, line: Line, kind: Kind, edges: dict[int, float]) -> bool:
        last = paragraph.lines[-1]
        drop = last.baseline - line.baseline
        if "margin" in (kind, paragraph.kind) or paragraph.named or TABLE_TITLE.match(line.text):
            return False
        if kind == "heading" and _CHAPTER.fullmatch(last.text):
            return True
        if abs(drop) < 0.7 * self._size and line.left > last.right:
            return True
        if not 0 < drop < 1.25 * self._leading * max(1, line.size / self._size) or _NUMBERED.match(line.text):
            return False
        if last.text.endswith(SOFT_HYPHEN) and kind != "note":
            return True
        if kind == paragraph.kind == "heading":
            return line.size == last.size
        if LIST_ITEM.match(line.text) or abs(line.size - last.size) > 0.2 * self._size:
            return False
        if kind == "note" != paragraph.kind or (kind == "heading" and SENTENCE_END.search(last.text)):
            return False
        if (kind == "note") != (paragraph.kind == "note") and line.size != last.size:
            return False
        mid_sentence = line.text[0].islower() and not SENTENCE_END.search(last.text)
        return self._is_full(last, edges, len(line.text.split()[0]) + (12 if mid_sentence else 3))

    def _is_full(self, line: Line, edges: dict[int, float], letters_to_fit: int) -> bool:
        """It reaches the page's edge, or is as wide as the document's usual column."""
        needed = max(letters_to_fit * 0.55 * line.size, 0.08 * (line.right - line.left))
        room = edges.get(round(line.left / 20), line.right) - line.right
        return (
            len(line.text) + letters_to_fit > 33
            and min(room, abs(self._measure - (line.right - line.left))) < needed
        )

    def _settled(self, paragraph: _Paragraph) -> _Paragraph:
        """Bold type also marks labels, warnings and the heads of tables, which are not headings."""
        text = " ".join(line.text for line in paragraph.lines)
        only_bold = paragraph.lines[0].size <= 1.12 * self._size and not _NUMBERED.match(text)
        if paragraph.kind == "heading" and (
            word_count(text) > (12 if only_bold else 25)
            or (only_bold and (SENTENCE_END.search(text) or LIST_ITEM.match(text) or text.isupper()))
        ):
            paragraph.kind = "prose"
        return paragraph


def _right_edges(lines: Sequence[Line]) -> dict[int, float]:
    """For each strip of the page, how far right the lines that cross it reach."""
    edges: dict[int, float] = {}
    for line in lines:
        start = round(line.left / 20)
        for strip in range(start - 1, min(round(line.right / 20), start + 100) + 1):
            edges[strip] = max(edges.get(strip, line.right), line.right)
    return edges
