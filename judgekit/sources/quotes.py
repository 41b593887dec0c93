"""Finding a quote in a document, or else the text that comes nearest."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from weakref import WeakKeyDictionary

from judgekit.sources.blocks import SOFT_HYPHEN, Block
from judgekit.sources.documents import Document
from judgekit.sources.matching import Haystack, Span, characters
from judgekit.sources.nearest import WordIndex
from judgekit.sources.passages import Passage, Piece


@dataclass(frozen=True, slots=True)
class Found:
    locator: str
    text: str
    """The document's own words."""
    passage: Passage | None
    """The one that holds most of it. None for text that is in no passage, such as a heading or a reference."""
    span: Span | None
    """Its place in the passage's text."""
    numbers: range
    """The pages, rows, lines or paragraphs that it touches."""
    headings: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Missing:
    nearest: Found | None
    """None when the document has no word in common with the quote."""


def find_quote(document: Document, quote: str) -> Found | Missing:
    return next(occurrences(document, quote), None) or Missing(nearest_text(document, quote))


def occurrences(document: Document, quote: str) -> Iterator[Found]:
    """Every place where the quote stands. A place can come more than once."""
    index = _index(document)
    for wording in _wordings(quote):
        for reading in index.readings():
            for span in reading.haystack.spans(wording):
                if reading.is_needed_for(span):
                    yield index.found(document, reading, span)


def nearest_text(document: Document, quote: str) -> Found | None:
    index = _index(document)
    span = index.words.nearest(quote)
    return index.found(document, index.clean, span) if span else None


def span_in(text: str, quote: str) -> Span | None:
    """Where a quote stands in one piece of text, such as a passage, by the same rules."""
    haystack = Haystack(re.sub(r"(?<=[a-z])-(?=\r?\n[a-z])", SOFT_HYPHEN, text))
    return next((span for wording in _wordings(quote) for span in haystack.spans(wording)), None)


def _wordings(quote: str) -> list[str]:
    """People put marks around a quote, end it with a stop, and change the case of its first letter."""
    if not any(map(str.isalnum, quote)):
        return []
    bare = re.sub(r"^(?:[\s\"“‘'…]|\.{3})+", "", quote).rstrip(" \t\r\n.,;:…")
    # After a digit, a straight mark means feet or inches.
    bare = (
        bare if re.search(r"\d[\"']$", bare) and quote.lstrip()[0] not in "\"'" else bare.rstrip("\"”’'.,;:…")
    )
    is_a_word = re.match(r"[^\W\d_]+", bare) and (
        len(word := re.split(r"\W", bare)[0]) == 1 or word[1:].islower()
    )
    return list(dict.fromkeys([quote, bare, bare[0].swapcase() + bare[1:] if is_a_word else bare]))


class _Reading:
    """Some of a document's blocks as one text."""

    def __init__(self, blocks: Sequence[Block], skipped: Sequence[str], spelling: int | None) -> None:
        self._blocks, self._skipped = blocks, skipped
        self.indexes = [index for index, block in enumerate(blocks) if block.kind not in skipped]
        self.texts = [_spelled(blocks[index], spelling) for index in self.indexes]
        self.starts = [0, *accumulate(len(text) + 1 for text in self.texts)]
        self.haystack = Haystack("\n".join(self.texts))

    def touched(self, span: Span) -> range:
        return range(bisect_right(self.starts, span[0]) - 1, bisect_right(self.starts, span[1] - 1))

    def is_needed_for(self, span: Span) -> bool:
        """A running head can split a word, and the half after it must not pass for a whole one."""
        blocks = (self._blocks[self.indexes[at]] for at in self.touched(span))
        return "note" in self._skipped or any(block.interrupts for block in blocks)


def _spelled(block: Block, spelling: int | None) -> str:
    return block.text if spelling is None or not block.printed else block.printed[spelling]


class _Index:
    """Built a part at a time, since most quotes are found in the clean text."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = blocks
        self.clean = _Reading(blocks, ("note", "margin"), None)
        self._pieces: dict[int, list[tuple[Passage, int, Piece]]] = defaultdict(list)

    def readings(self) -> Iterator[_Reading]:
        yield self.clean
        yield from self._as_printed

    @cached_property
    def _as_printed(self) -> list[_Reading]:
        kinds = {block.kind for block in self._blocks}
        wanted = [
            (("note", "margin"), 0, True),
            (("note", "margin"), -1, any(block.printed[1:] for block in self._blocks)),
            (("margin",), 0, "note" in kinds),
            ((), 0, "margin" in kinds),
        ]
        return [_Reading(self._blocks, skipped, spelling) for skipped, spelling, differs in wanted if differs]

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self.clean.haystack.text)

    def found(self, document: Document, reading: _Reading, span: Span) -> Found:
        if not self._pieces:
            for passage in document.passages:
                for offset, piece in passage.pieces:
                    self._pieces[piece.block].append((passage, offset, piece))
        touched = reading.touched(span)
        marked: dict[Passage, Span] = {}
        for at in touched:
            block, base = reading.indexes[at], reading.starts[at]
            start, end = _in_clean_text(
                self._blocks[block].text, reading.texts[at], span[0] - base, span[1] - base
            )
            for passage, offset, piece in self._pieces.get(block, ()):
                if (low := max(start, piece.start)) < (high := min(end, piece.end)):
                    shift = offset - piece.start
                    marked[passage] = marked.get(passage, (low + shift,))[0], high + shift
        best = max(marked, key=lambda passage: marked[passage][1] - marked[passage][0], default=None)
        first, last = reading.indexes[touched[0]], reading.indexes[touched[-1]]
        return Found(
            document.outline.locator(first, last),
            " ".join(reading.haystack.text[slice(*span)].split()),
            best,
            marked[best] if best else None,
            range(self._blocks[first].number, max(self._blocks[at].number for at in (first, last)) + 1),
            document.outline.headings[first],
        )


def _in_clean_text(clean: str, printed: str, start: int, end: int) -> Span:
    """Where the two differ by more than their gaps, the whole block is marked."""
    if clean == printed:
        return start, end
    if characters(clean) != characters(printed):
        return 0, len(clean)
    haystack = Haystack(clean)
    first, last = len(characters(printed[: max(0, start)])), len(characters(printed[:end])) - 1
    return haystack.offset(first), haystack.offset(max(0, last)) + 1


_INDEXES: WeakKeyDictionary[Document, _Index] = WeakKeyDictionary()


def _index(document: Document) -> _Index:
    if document not in _INDEXES:
        _INDEXES[document] = _Index(document.blocks)
    return _INDEXES[document]
