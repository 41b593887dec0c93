"""The failures that judgekit explains to its user, as opposed to its own bugs."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from os import PathLike
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Problem:
    file: str
    line: int | None
    message: str
    severity: Severity = "error"

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.severity}: {self.message}"


class JudgekitError(Exception):
    """Its message says what happened and what to do."""


class InputError(JudgekitError):
    """Bad usage or input, found before anything was spent."""


class FileProblems(InputError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def at(cls, file: str | PathLike[str], line: int | None, message: str) -> "FileProblems":
        return cls([Problem(str(file), line, message)])


class RunStopped(JudgekitError):
    """The run cannot go on now. What finished is stored, and running it again resumes."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to an error, or nothing when no known word is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""
