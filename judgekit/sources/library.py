"""A rubric's documents, kept open for an editor: each is read once, unless its file changes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import RLock

from judgekit.errors import FileProblems, Problem
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Evidence, Rubric
from judgekit.sources.documents import FORMATS, Document, files_in, read_document
from judgekit.sources.evidence import source_path, verified
from judgekit.sources.locators import leads_to
from judgekit.sources.quotes import Found, nearest_text, occurrences

SUFFIXES = tuple(FORMATS)


@dataclass(frozen=True)
class Citation:
    """Where a piece of evidence leads."""

    findings: tuple[Finding, ...] = ()
    """What `check` says of it. Each location starts at the evidence."""
    place: Found | None = None
    """The quote's, or else that of the nearest text."""
    exact: bool = False


class Library:
    """Any method may take seconds, and may be called from any thread."""

    def __init__(self) -> None:
        self._reading = RLock()
        self._read: dict[str, tuple[object, Document | FileProblems]] = {}
        self._cited: dict[tuple[Document, Evidence], Citation] = {}

    def document(self, path: Path) -> Document:
        """Raises FileProblems."""
        stamp = None
        with suppress(OSError):
            status = path.stat()
            stamp = status.st_mtime_ns, status.st_ctime_ns, status.st_size
        with self._reading:
            real = os.path.realpath(path)
            if real not in self._read or self._read[real][0] != stamp:
                try:
                    self._read[real] = stamp, read_document(path)
                except FileProblems as error:
                    self._read[real] = stamp, error
            if isinstance(read := self._read[real][1], FileProblems):
                raise FileProblems(read.problems)
            return read

    def documents(self, paths: Iterable[Path]) -> tuple[list[Document], list[Problem]]:
        """Of these files and folders."""
        documents: list[Document] = []
        problems: list[Problem] = []
        for given in paths:
            for path in files_in(given, problems) if os.path.isdir(given) else [given]:  # noqa: PTH112
                try:
                    documents.append(self.document(path))
                except FileProblems as error:
                    problems += error.problems
        documents = list(dict.fromkeys(documents))
        problems += [
            Problem(str(each.path), None, each.unread, "warning") for each in documents if each.unread
        ]
        return documents, problems

    def citation(self, evidence: Evidence, rubric: Rubric, folder: Path) -> Citation:
        if not (evidence.source.strip() and evidence.quote and evidence.quote.strip()):
            return Citation()
        with self._reading:
            try:
                document = self.document(source_path(evidence.source, rubric, folder))
            except FileProblems as error:
                cause = f"cannot verify this quote from {evidence.source}: {error.problems[0].message}"
                return Citation((Finding(("source",), cause),))
            if (document, evidence) not in self._cited:
                meant = _meant(evidence, document)
                place = meant or nearest_text(document, evidence.quote)
                findings = tuple(verified(evidence, document, ()))
                self._cited[document, evidence] = Citation(findings, place, meant is not None)
            return self._cited[document, evidence]


def _meant(evidence: Evidence, document: Document) -> Found | None:
    """The same words may stand in many places, such as a sheet's rows. The locator says which."""
    locator, first, near = (evidence.locator or "").strip(), None, None
    for found in occurrences(document, evidence.quote or ""):
        if not locator or found.locator == locator:
            return found
        first = first or found
        near = near or (found if leads_to(locator, found, document.unit) else None)
    return near or first


def source_paths(rubric: Rubric, folder: Path) -> list[Path]:
    """What it lists, and what its evidence cites."""
    cited = (each.source for marking in (rubric, *rubric.questions) for each in marking.evidence)
    names = dict.fromkeys([*rubric.sources, *cited])
    return list(dict.fromkeys(source_path(name, rubric, folder) for name in names if name.strip()))
