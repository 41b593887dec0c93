"""Contents, indexes and reference lists: text that is in a source, but can carry no question."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from judgekit.sources.blocks import Block, word_count

_TITLE = re.compile(
    r"([\dIVX.]+ )?(references( cited)?|bibliography|(works|literature) cited|further reading|index"
    r"|contents|(.* )?table of contents|list of (figures|tables)):?",
    re.IGNORECASE,
)
_ENTRY = re.compile(r"\b(1[89]|20)\d\d[a-z]?\b|https?://|\bdoi\b|^\[\w+\]|\d$|^.{0,80}[^.!?]$")
_DOT_LEADER = re.compile(r"(\. ?){5}\s*\d+$")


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
        for block in section:
            aside = block.kind in ("prose", "row") and (listing or _DOT_LEADER.search(block.text[-40:]))
            yield replace(block, kind="aside") if aside else block


def sections(blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
    starts = [index for index, block in enumerate(blocks) if block.kind == "heading" or not index]
    return (blocks[start:end] for start, end in zip(starts, [*starts[1:], len(blocks)], strict=False))
