"""A document as GitHub's Markdown, for a pull request."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from judgekit.display import printable
from judgekit.report.document import Block, Bullets, Card, Document, Facts, Paragraph, Table, worded

# An underscore within a word is inert, and common in names.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&#]|\$(?=.*\$)|(?<![^\W_])_|_(?![^\W_])", re.S)
_LIST_OR_RULE = re.compile(r"^(\d+(?=[.)](?:\s|$))|(?=[-+=]))")
# A backslash stops none of these: a mention, an issue number, an emoji's name, a bare address.
_LINKED = re.compile(r"(@(?=[^\W\d])|#(?=\d)|:(?=//|[\w+-]+:)|\bwww(?=\.))", re.I)


def as_markdown(document: Document) -> str:
    parts = [f"## {_text(document.title)}", _text(document.subtitle)]
    for section in document.sections:
        body = [text for block in worded(section) for text in _block(block)]
        if body and section.detail:
            title = escape(" ".join(printable(section.title).split()))
            parts += [f"<details><summary>{title}</summary>", *body, "</details>"]
        elif body:
            parts += [f"### {_text(section.title)}", *body] if section.title else body
    return "\n\n".join(parts)


def _block(block: Block) -> Iterator[str]:
    match block:
        case Paragraph(text, tone):
            yield {"bad": "> **{}**", "warning": "> {}", "good": "**{}**"}.get(tone, "{}").format(_text(text))
        case Bullets(items):
            yield "\n".join(f"- {_text(item)}" for item in items)
        case Facts(entries):
            yield "\n".join(f"- **{_text(name)}**: {_text(value)}" for name, value in entries)
        case Table():
            table = block.filled()
            rule = "|".join(":--" if index < table.left else "--:" for index in range(len(table.headings)))
            yield "\n".join([_row(table.headings), f"|{rule}|", *map(_row, table.rows)])
        case Card(_, title, parts):
            yield f"#### {_text(title)}"
            for part in parts:
                yield from _block(part)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(_text, cells))} |"


def _text(text: str) -> str:
    inert = _LINKED.sub(r"\1<!-- -->", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))
    return _LIST_OR_RULE.sub(r"\1\\", inert).replace("\n", "<br>")
