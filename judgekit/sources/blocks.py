"""What every reader makes of its file: paragraphs, headings and rows, in reading order."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

Unit = Literal["page", "row", "line", "paragraph"]
Kind = Literal["prose", "row", "heading", "aside", "note", "margin"]
"""Only prose and rows become passages. An aside is a contents entry or a reference.
A note (a caption, footnote or table's header) and a margin (a running head or page number) can interrupt a sentence."""

SOFT_HYPHEN = "\u00ad"
RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u2060\ufeff\ufffe\ud800-\udfff]")
_SYMBOL_FONT_BULLET = "\uf0b7"
_TYPOGRAPHIC = re.compile("[\ufb00-\ufb06\u210e\U0001d400-\U0001d7ff]+")


@dataclass(frozen=True, slots=True)
class Block:
    text: str
    kind: Kind = "prose"
    number: int = 0
    """Its page, row, line or paragraph, counted from 1."""
    level: int = 0
    """A heading's depth: the lower, the more it covers."""
    printed: tuple[str, ...] = ()
    """What someone copying it might get instead: words still broken, Markdown's marks, cells with no names."""
    continues: bool = False
    """It carries on the paragraph that the previous page left unfinished."""
    opens: bool = False
    """A passage should start here if it can, as at the top of a table."""

    @property
    def interrupts(self) -> bool:
        return self.kind in ("note", "margin")


def tidy(text: str) -> str:
    """On one line, with ligatures and mathematical italics as plain letters."""
    plain = _TYPOGRAPHIC.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _INVISIBLE.sub("", text))
    return " ".join(plain.replace(_SYMBOL_FONT_BULLET, "•").split())


def word_count(text: str) -> int:
    # Chinese and Japanese have no spaces, and about two characters to a word.
    return len(text.split()) + (0 if text.isascii() else len(re.findall("[\u3040-\u9fff]", text)) // 2)
