"""Cutting a document into passages that a small model can read whole."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from judgekit.sources.blocks import Block, Unit, word_count
from judgekit.sources.outline import Outline

FEWEST_WORDS = 60
MOST_WORDS = 250

# Each is tried only on what the one before left too long.
CUTS = (
    re.compile(r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!Fig\.)(?<!e\.g\.)(?<!i\.e\.) (?=[^a-z\d])|(?<=。)"),
    re.compile(r"(?<=[;,]) "),
    re.compile(r" |(?<=[\u3040-\u9fff])(?=[\u3040-\u9fff])"),
)


@dataclass(frozen=True, slots=True)
class Piece:
    """A stretch of one block's text."""

    block: int
    start: int
    end: int
    words: int


@dataclass(frozen=True, slots=True)
class Passage:
    source: Path
    locator: str
    """Such as "page 26", "pages 26-27", "row 5", "line 40" or a heading. Pages count from the file's first."""
    section: str
    """The nearest heading above it, or a sheet's name. Empty where there is none."""
    text: str
    """A line for each paragraph, list item or row."""
    headings: tuple[str, ...] = ()
    """Every heading above it, outermost first."""
    pieces: tuple[tuple[int, Piece], ...] = field(default=(), repr=False, compare=False)
    """What it is made of, each with its offset in `text`."""

    @property
    def words(self) -> int:
        return word_count(self.text)


def cut_passages(source: Path, blocks: Sequence[Block], unit: Unit, outline: Outline) -> Iterator[Passage]:
    """None crosses a heading, so a short section makes a short passage."""
    for run in _runs(blocks, unit):
        for pieces in _shared_out(run, blocks):
            text, placed = "", list[tuple[int, Piece]]()
            for piece in pieces:
                block = blocks[piece.block]
                if placed and placed[-1][1].block == piece.block:
                    text += block.text[placed[-1][1].end : piece.start]
                elif placed:
                    text += " " if block.continues else "\n"
                placed.append((len(text), piece))
                text += block.text[piece.start : piece.end]
            first, last = pieces[0].block, pieces[-1].block
            locator, section = outline.locator(first, last), outline.section(first)
            yield Passage(source, locator, section, text, outline.headings[first], tuple(placed))


def _runs(blocks: Sequence[Block], unit: Unit) -> Iterator[list[Piece]]:
    """Stretches that belong together. A sheet's row stands alone, if it says enough."""
    run: list[Piece] = []
    words = 0
    for index, block in enumerate(blocks):
        if (block.interrupts or not block.text) and not block.opens:
            continue
        left_out = block.kind in ("heading", "aside")
        enough = words >= FEWEST_WORDS / 2 if unit == "row" else block.opens and words >= FEWEST_WORDS
        if run and (left_out or enough):
            yield run
            run, words = [], 0
        if block.text and not (left_out or block.interrupts):
            run += _pieces(index, block.text, 0, len(block.text))
            words += word_count(block.text)
    if run:
        yield run


def _pieces(block: int, text: str, start: int, end: int, depth: int = 0) -> Iterator[Piece]:
    words = word_count(text[start:end])
    if words <= MOST_WORDS - FEWEST_WORDS or depth == len(CUTS):
        yield Piece(block, start, end, words or 1)
        return
    for cut in CUTS[depth].finditer(text, start, end):
        if start < cut.start() < end:
            yield from _pieces(block, text, start, cut.start(), depth + 1)
            start = cut.end()
    yield from _pieces(block, text, start, end, depth + 1)


def _shared_out(run: Sequence[Piece], blocks: Sequence[Block]) -> Iterator[Sequence[Piece]]:
    """The cuts that keep passages nearest a good size, and fall between thoughts where they can."""
    costs, starts = [0.0], [0]
    for end in range(1, len(run) + 1):
        best, words = (math.inf, 0), 0
        for start in range(end - 1, -1, -1):
            words += run[start].words
            if words > MOST_WORDS and start < end - 1:
                break
            misfit = ((words - 170) / 100) ** 2 + 3 * (words < FEWEST_WORDS)
            best = min(best, (costs[start] + misfit, start))
        costs.append(best[0] + (_awkwardness(run[end - 1], run[end], blocks) if end < len(run) else 0))
        starts.append(best[1])
    cuts = [len(run)]
    while cuts[-1]:
        cuts.append(starts[cuts[-1]])
    return (run[cuts[index] : cuts[index - 1]] for index in range(len(cuts) - 1, 0, -1))


def _awkwardness(before: Piece, after: Piece, blocks: Sequence[Block]) -> float:
    following = blocks[after.block]
    ending = blocks[before.block].text[before.end - 1]
    if (following.continues and not after.start) or ending in ":?" or following.text[after.start].islower():
        return 4
    return (ending not in ".!。") + 0.5 * bool(after.start) + following.text.startswith("•")
