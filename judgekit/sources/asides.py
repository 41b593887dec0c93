"""Contents, indexes and reference lists: text that is in a source, but can carry no question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from judgekit.sources.blocks import Block, word_count

_TITLE = re.compile(
    r"([\dIVX.]+ |[A-Z]\. )?(references( cited)?|bibliography|(works|literature) cited|further reading|index"
    r"|contents|(.* )?table of contents|list of (figures|tables)):?",
    re.IGNORECASE,
)
_ENTRY = re.compile(r"\b(1[89]|20)\d\d[a-z]?\b|https?://|\bdoi\b|^\[\w+\]|\d$|^.{0,80}[^.!?]$")
_DOT_LEADER = re.compile(r"(?:\. ?){4}\s*(\d{1,5})$")


def with_asides(blocks: Sequence[Block]) -> Iterator[Block]:
    for section in sections(blocks):
        body = [block for block in section if block.kind in ("prose", "row")]
        # A chapter of a programming manual can be called References too, so the entries must look the part.
        entries = sum(word_count(block.text) for block in body if _ENTRY.search(block.text))
        listing = (
            section[0].kind == "heading"
            and _TITLE.fullmatch(section[0].text)
            and entries > sum(word_count(block.text) for block in body) / 2
        )
        contents = contents_entries([block.text for block in body])
        for block in section:
            aside = block.kind in ("prose", "row") and (listing or block.text in contents)
            yield replace(block, kind="aside") if aside else block


def contents_entries(lines: Sequence[str]) -> set[str]:
    """Dots lead to figures in a printed report too, but only page numbers keep rising."""
    entries = [(line, int(found[1])) for line in lines if (found := _DOT_LEADER.search(line[-40:]))]
    falls = sum(later < earlier for (_, earlier), (_, later) in pairwise(entries))
    return {line for line, _ in entries} if len(entries) > 1 and falls <= len(entries) / 10 else set()


def sections(blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
    starts = [index for index, block in enumerate(blocks) if block.kind == "heading" or not index]
    return (blocks[start:end] for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False))
