"""A passage as the search shows it: a sentence to a paragraph, with the words searched for marked."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from judgekit.authoring.excerpt import Excerpt
from judgekit.sources.passages import Passage

from ..paragraphs import Paragraph, marked

_LEAD_IN = 20


def title(passage: Passage) -> str:
    section = "" if passage.section in passage.locator else passage.section
    return ", ".join(filter(None, (passage.source.name, passage.locator, section)))


def gist(passage: Passage, query: str) -> str:
    """Its text, from a little before the first word found."""
    first = next((start for start, _ in _found(passage.text, query)), 0)
    start = passage.text.rfind(" ", 0, max(first - _LEAD_IN, 0)) + 1
    return "…" * bool(start) + passage.text[start:]


def best_sentence(excerpt: Excerpt, query: str) -> int:
    texts = [excerpt.passage.text[slice(*span)].casefold() for span in excerpt.spans]
    hits = [len({text[start:end][:4] for start, end in _found(text, query)}) for text in texts]
    return hits.index(max(hits)) if hits else 0


def sentences(excerpt: Excerpt, query: str, chosen: int | None) -> Iterator[Paragraph]:
    """Tagged with their numbers. Text that is no sentence, such as a line of figures, follows the one before."""
    text, spans = excerpt.passage.text, excerpt.spans
    starts = [0, *(start for start, _ in spans[1:]), len(text)]
    for number, (start, end) in enumerate(pairwise(starts)):
        part = text[start:end].rstrip()
        own = [
            (first - start, last - start) for first, last in spans[number : number + 1] if number == chosen
        ]
        yield replace(marked(part, _found(part, query), own), tag=str(number), hang=2)


def _found(text: str, query: str) -> list[tuple[int, int]]:
    """The search matches stems, so a word's ending is free here too."""
    words = [word for word in re.findall(r"[^\W_]+", query) if len(word) > 2 or not word.isascii()]
    stems = (re.sub(r"(?<=\w{4})(ing|ed|es|s|e)$", "", word) for word in words)
    pattern = "|".join(rf"\b{stem}\w*" if stem.isascii() else stem for stem in stems)
    return [found.span() for found in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []
