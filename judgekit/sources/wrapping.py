"""Joining the lines of a wrapped paragraph."""

import re
from collections.abc import Iterable

from judgekit.sources.blocks import SOFT_HYPHEN, tidy

LIST_ITEM = re.compile(r"\s*(?:[•◦▪●■‣\uf0a7\uf0b7]|(?:[-–*]|\(?(?:\d{1,2}|[a-z]|[ivx]+)[.)])\s)")
SENTENCE_END = re.compile(r"[.!?:。][\"'”’)\]]*$")

_LINE_END_HYPHEN = re.compile(r"(?<=[^\W\d_])[-‐\u00ad][ \t]*\n\s*(?=[^\W\d_])(?!(?:and|or)\b)")
_BROKEN_WORD = re.compile(rf"\b(\w+){SOFT_HYPHEN}(?=(\w+))")


def unwrapped(lines: Iterable[str]) -> str:
    """A hyphen that ended a line becomes a soft one, since it may or may not belong to its word."""
    joined = _LINE_END_HYPHEN.sub(SOFT_HYPHEN, "\n".join(lines))
    return " ".join(re.sub(r"(?<=\w[-–])\n(?=\d)|(?<=\d-)\n", "", joined).split())


class Vocabulary:
    """A document's own words say whether a hyphen that ended a line belongs to its word."""

    def __init__(self, text: str) -> None:
        whole = re.sub(rf"\b\w+(?:{SOFT_HYPHEN}|-\s*\n)\s*\w+", " ", text.casefold())
        self._words = set(re.findall(r"\w+", whole))
        self._compounds = set(re.findall(r"\b(\w+)-(?=(\w+))", whole))

    def mended(self, text: str) -> str:
        if SOFT_HYPHEN in text:
            text = _BROKEN_WORD.sub(lambda broken: broken[1] + self.hyphen(broken[1], broken[2]), text)
        return tidy(text)

    def hyphen(self, before: str, after: str) -> str:
        """A hyphen, or nothing if these are the halves of one word."""
        first, second = before.casefold(), re.split(r"\W", after)[0].casefold()
        return "-" * (
            first + second not in self._words
            and (
                (first, second) in self._compounds
                or not (after.islower() or before.isupper())
                or not (first[-1] + second[:1]).isalpha()
                or all(len(half) > 3 and half in self._words for half in (first, second))
            )
        )
