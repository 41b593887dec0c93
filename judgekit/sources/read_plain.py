"""Plain text: paragraphs between blank lines."""

import re
from collections.abc import Iterator
from pathlib import Path

from judgekit.errors import FileProblems
from judgekit.files.text import read_text
from judgekit.sources.blocks import Block, Kind, word_count
from judgekit.sources.wrapping import LIST_ITEM, Vocabulary, unwrapped

MAX_TEXT_BYTES = 64 << 20

_RULE = re.compile(r"\s*([-=~_*])\1{2,}\s*")
_PAGE_NUMBER = re.compile(r"\s*(page )?\d+( of \d+)?\s*", re.IGNORECASE)
_WIDEST_WRAPPED_LINE = 200


def document_text(path: Path) -> str:
    text = read_text(path, limit=MAX_TEXT_BYTES)
    if "\0" in text:
        raise FileProblems.at(path, None, "it is not text. Give it the extension of its real format.")
    return text


def read_plain(path: Path) -> Iterator[Block]:
    text = re.sub(r"\r\n?", "\n", document_text(path))
    vocabulary = Vocabulary(text)
    paragraphs = list(_paragraphs(text.split("\n")))
    for index, (number, lines) in enumerate(paragraphs):
        printed = unwrapped(lines)
        following = " ".join(paragraphs[index + 1][1]) if index + 1 < len(paragraphs) else ""
        kind: Kind = "prose"
        if _PAGE_NUMBER.fullmatch(printed) and following.startswith("\f"):
            kind = "margin"
        elif len(lines) == 1 and _is_title(printed) and following and not _is_title(following):
            kind = "heading"
        yield Block(vocabulary.mended(printed), kind, number, level=1, printed=(printed,))


def _paragraphs(lines: list[str]) -> Iterator[tuple[int, list[str]]]:
    start, held = 1, list[str]()
    for number, line in enumerate([*lines, ""], 1):
        blank = not line.strip() or _RULE.fullmatch(line)
        if held and (blank or LIST_ITEM.match(line) or len(held[-1]) > _WIDEST_WRAPPED_LINE):
            yield start, held
            held = []
        if not blank:
            start = start if held else number
            held.append(line)


def _is_title(text: str) -> bool:
    return word_count(text) <= 8 and text[-1].isalpha() and (text[0].isupper() or text[0].isdigit())
