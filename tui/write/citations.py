"""Where the rubric's evidence leads. Documents are read on another thread, so no key waits for one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from judgekit.errors import JudgekitError
from judgekit.files.tree import Location
from judgekit.rubric.lint import Finding
from judgekit.rubric.model import Evidence, Rubric

if TYPE_CHECKING:
    from judgekit.sources.library import Citation, Library

    from ..app import JudgekitApp


class Citations:
    def __init__(self, app: "JudgekitApp", arrived: Callable[[], None]) -> None:
        self._app, self._arrived = app, arrived
        self.known: dict[Evidence, Citation] = {}
        self.busy = False
        self._asked: object = None

    @cached_property
    def library(self) -> "Library":
        from judgekit.sources.library import Library

        return Library()

    def findings(self, rubric: Rubric) -> Iterator[Finding]:
        """Those known so far."""
        for at, evidence in _quoted(rubric):
            for finding in self.known[evidence].findings if evidence in self.known else ():
                yield replace(finding, location=(*at, *finding.location))

    def look_up(self, rubric: Rubric, folder: Path, page: Location) -> None:
        """This page's come first. Turning a page also notices a document that has changed or appeared."""
        quoted = list(_quoted(rubric))
        urgent = [each for at, each in quoted if at[:-2] == page and each not in self.known]
        wanted = urgent or [each for _, each in quoted]
        asked = wanted, bool(urgent), rubric.sources, folder, page
        if self.busy or not wanted or asked == self._asked:
            return
        self.busy, self._asked, library = True, asked, self.library

        def found(known: "dict[Evidence, Citation] | JudgekitError") -> None:
            self.busy = False
            if not isinstance(known, JudgekitError):
                self.known = self.known | known if urgent else known
            self._arrived()

        self._app.in_background(
            lambda: {each: library.citation(each, rubric, folder) for each in wanted}, found
        )


def _quoted(rubric: Rubric) -> Iterator[tuple[Location, Evidence]]:
    for number, marking in enumerate((rubric, *rubric.questions)):
        for index, evidence in enumerate(marking.evidence):
            if evidence.quote:
                yield (*(("questions", number - 1) if number else ()), "evidence", index), evidence
