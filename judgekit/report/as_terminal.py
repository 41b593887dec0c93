"""A document as a terminal shows it."""

from collections.abc import Iterator, Sequence

from rich import table
from rich.console import RenderableType
from rich.text import Text

from judgekit.display import printable
from judgekit.report.document import Block, Bullets, Card, Document, Facts, Paragraph, Table, worded
from judgekit.report.grid import grid

_STYLES = {"plain": "", "muted": "dim", "good": "green", "warning": "yellow", "bad": "bold red"}


def as_terminal(document: Document, *, full: bool = False) -> Iterator[RenderableType]:
    yield Text.assemble((printable(document.title), "bold"), "\n", printable(document.subtitle))
    for section in document.sections:
        blocks = worded(section) if full or not section.detail else []
        if blocks and section.title:
            yield Text(f"\n{printable(section.title)}", style="bold")
        for index, block in enumerate(blocks):
            in_prose = index > 0 and all(
                isinstance(each, Paragraph) for each in blocks[index - 1 : index + 1]
            )
            if not in_prose and (index or not section.title):
                yield ""
            yield from _block(block)


def _block(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph(text, tone):
            yield Text(printable(text), style=_STYLES[tone])
        case Bullets(items):
            yield _hanging([("-", item) for item in items])
        case Facts(entries):
            yield _hanging(entries)
        case Table(headings, rows, left):
            yield grid(headings, rows, left=left)
        case Card(_, title, parts):
            yield Text(printable(title), style="bold")
            yield _hanging([entry for part in parts for entry in part.entries])


def _hanging(entries: Sequence[tuple[str, str]]) -> table.Table:
    layout = table.Table.grid(padding=(0, 1))
    layout.add_column(style="cyan", max_width=24, overflow="fold")
    layout.add_column(overflow="fold")
    for name, value in entries:
        layout.add_row(Text(printable(name)), Text(printable(value)))
    return layout
