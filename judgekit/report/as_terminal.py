"""A document as a terminal shows it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rich import table
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.text import Text

from judgekit.display import printable
from judgekit.report.document import Block, Bullets, Card, Document, Facts, Paragraph, Table, worded
from judgekit.report.grid import grid

_GUTTER = 2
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
    if not full and any(section.detail and worded(section) for section in document.sections):
        yield Text("For more: --full, or --output report.html", style="dim")


@dataclass(frozen=True)
class _Banded:
    """Figures are never cut short: those that do not fit go in further tables, beside the same names."""

    whole: Table

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[RenderableType]:
        lines, left = [self.whole.headings, *self.whole.rows], self.whole.left
        widths = [
            max(cell_len(printable(cell)) for cell in column) + _GUTTER for column in zip(*lines, strict=True)
        ]
        room = options.max_width + _GUTTER - min(sum(widths[:left]), options.max_width * 3 // 5)
        bands: list[list[int]] = [[]]
        for column in range(left, len(widths)):
            if bands[-1] and sum(widths[each] for each in bands[-1]) + widths[column] > room:
                bands.append([])
            bands[-1].append(column)
        for band in bands:
            headings, *rows = ([*line[:left], *(line[column] for column in band)] for line in lines)
            if band is not bands[0]:
                yield ""
            yield grid(headings, rows, left=left)


def _block(block: Block) -> Iterator[RenderableType]:
    match block:
        case Paragraph(text, tone):
            yield Text(printable(text), style=_STYLES[tone])
        case Bullets(items):
            yield _hanging([("-", item) for item in items])
        case Facts(entries):
            yield _hanging(entries)
        case Table():
            yield _Banded(block.filled())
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
