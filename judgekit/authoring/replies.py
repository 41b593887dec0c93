"""Reading a drafting step's reply: plain lines, each after a label."""

import re
from collections.abc import Sequence

from judgekit.outcome import storable

_NONE = re.compile(r"\W*(none|n/a)?\W*", re.IGNORECASE)


class Unfit(Exception):
    """A draft that cannot be used. `reason` is for counting, and `advice` is what the model is told."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(f"{reason}: {advice}" if advice else reason)
        self.reason = reason
        self.advice = advice
        """Empty when asking again could not help."""


class Lines:
    """Forgives bold, bullets, numbering, wrapped lines and talk before the first label."""

    def __init__(self, text: str, labels: Sequence[str]) -> None:
        labelled = re.compile(
            rf"[\W\d_]*({'|'.join(labels)})(?: ?\d)?[*_ ]*[:：](?:\*\*|__)?(.*)", re.IGNORECASE
        )
        self._values: dict[str, list[str]] = {label.casefold(): [] for label in labels}
        current: list[str] | None = None
        for line in text.splitlines():
            if found := labelled.match(line):
                current = self._values[found[1].casefold()]
                current.append(found[2])
            elif current and line.strip() and not line.startswith("```"):
                current[-1] += f" {line}"
            elif current and current[-1].strip():
                current = None

    def all(self, label: str) -> list[str]:
        values = (tidied(value) for value in self._values[label.casefold()])
        return [value for value in values if not _NONE.fullmatch(value)]

    def one(self, label: str) -> str:
        if not (values := self.all(label)):
            raise Unfit("reply not in the form asked", f'it needs a line that starts with "{label}:".')
        return values[0]

    def declines(self, label: str) -> bool:
        return any(tidied(value).casefold().rstrip(".") == "none" for value in self._values[label.casefold()])


def without_thinking(reply: str | None) -> str:
    return storable(reply or "").rpartition("</think>")[2]


def tidied(text: str) -> str:
    """On one line, and without the control characters that YAML cannot hold."""
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text).split())
