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
        return tidy(_BROKEN_WORD.sub(self._first_half, text) if SOFT_HYPHEN in text else text)

    def _first_half(self, broken: re.Match[str]) -> str:
        first, second = broken[1].casefold(), broken[2].casefold()
        keeps_hyphen = first + second not in self._words and (
            (first, second) in self._compounds
            or not (broken[2].islower() or broken[1].isupper())
            or first[-1].isdigit()
            or second[0].isdigit()
            or all(len(half) > 3 and half in self._words for half in (first, second))
        )
        return broken[1] + "-" * keeps_hyphen
