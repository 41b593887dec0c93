"""A passage as numbered sentences. The model points at them, and code copies the words."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from judgekit.rubric.model import Evidence, Question, Rubric
from judgekit.sources.documents import Document
from judgekit.sources.evidence import source_path
from judgekit.sources.passages import CUTS, Passage
from judgekit.sources.quotes import occurrences

# A sentence, a line, or one of a row's cells.
_BOUNDARY = re.compile(rf"\n|{CUTS[0].pattern}|; (?=[^;:.]{{1,40}}: )")


@dataclass(frozen=True)
class Excerpt:
    document: Document
    passage: Passage
    folder: Path
    """The rubric's, from which its sources are named."""

    @property
    def is_record(self) -> bool:
        return self.document.unit == "row"

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        text = self.passage.text
        edges = [0, *(edge for found in _BOUNDARY.finditer(text) for edge in found.span()), len(text)]
        spans = zip(edges[::2], edges[1::2], strict=True)
        return [(start, end) for start, end in spans if any(map(str.isalpha, text[start:end]))]

    @cached_property
    def numbered(self) -> str:
        """Under the document's name and headings, which often hold the only mention of the subject."""
        title = " > ".join([self.document.path.stem.replace("_", " "), *self.passage.headings])
        lines = (f"[{number}] {self.passage.text[slice(*span)]}" for number, span in enumerate(self.spans, 1))
        return "\n".join([title, *lines])

    def evidence(self, numbers: Iterable[int]) -> Iterator[Evidence]:
        """Neighbouring sentences make one quote. Only what `check` would find is given."""
        for _, run in groupby(enumerate(sorted(set(numbers))), lambda at: at[1] - at[0]):
            spans = [self.spans[number - 1] for _, number in run]
            if whole := self._quoted(spans[0][0], spans[-1][1]):
                yield whole
            else:
                yield from filter(None, (self._quoted(*span) for span in spans))

    def _quoted(self, start: int, end: int) -> Evidence | None:
        quote = " ".join(self.passage.text[start:end].split()).removeprefix("• ")
        for found in occurrences(self.document, quote):
            if found.passage == self.passage:
                return Evidence(
                    source=source_name(self.document, self.folder), locator=found.locator, quote=quote
                )
        return None


def source_name(document: Document, folder: Path) -> str:
    """A link's own name is kept, since its suffix says how to read it."""
    path = document.path.parent.resolve() / document.path.name
    return Path(os.path.relpath(path, folder.resolve())).as_posix()


def quoted_passages(
    question: Question, rubric: Rubric, folder: Path, document: Document
) -> Iterator[Passage]:
    """The passages of this document that the question's evidence quotes."""
    for evidence in question.evidence:
        if (
            evidence.quote
            and source_path(evidence.source, rubric, folder).resolve() == document.path.resolve()
        ):
            places = [found for found in occurrences(document, evidence.quote) if found.passage]
            named = [found for found in places if found.locator == evidence.locator]
            yield from (found.passage for found in (named or places)[:1] if found.passage)
