"""A page's plots. Places are percentages and sizes are pixels, so that labels stay legible on a phone."""

from collections.abc import Iterator, Sequence

from judgekit.report.document import Cell, Heatmap, IntervalPlot, Plot, ScatterPlot
from judgekit.report.markup import element, scrolling, text

Ticks = Sequence[tuple[float, str]]

_COLUMNS_A_BAND = 50
# A browser does not lay out what is folded, which keeps thousands of columns quick.
_OPEN_BANDS = 2
_SHADES = 10


def draw(plot: Plot) -> str:
    match plot:
        case IntervalPlot():
            body = f'<div class="intervals">{"".join(_intervals(plot))}</div>'
        case ScatterPlot():
            axes = (
                f'<div class="axis">{text(plot.y_label)}</div>',
                f'<div class="axis x">{text(plot.x_label)}</div>',
            )
            body = f'{axes[0]}<svg class="scatter" role="img">{"".join(_scatter(plot))}</svg>{axes[1]}'
        case Heatmap():
            body = "".join(_bands(plot))
    return f"<figure>{body}{element('figcaption', plot.caption)}</figure>"


def _share(value: float, ticks: Ticks) -> float:
    low, high = ticks[0][0], ticks[-1][0]
    return round(100 * min(max((value - low) / (high - low), 0), 1), 2)


def _upright(x: float, kind: str) -> str:
    return f'<line class="{kind}" x1="{x}%" x2="{x}%" y2="100%"/>'


def _intervals(plot: IntervalPlot) -> Iterator[str]:
    rules = "".join(_upright(_share(value, plot.ticks), "rule") for value, _ in plot.ticks)
    if plot.mark is not None:
        rules += _upright(_share(plot.mark, plot.ticks), "mark")
    for row in plot.rows:
        start, end = (_share(value, plot.ticks) for value in row.interval or (row.value, row.value))
        yield (
            f'{element("span", row.label)}<svg class="{"second" if row.secondary else "first"}" aria-hidden="true">'
            f'{rules}<line class="bar" x1="{start}%" x2="{end}%" y1="50%" y2="50%"/>'
            f'<circle cx="{_share(row.value, plot.ticks)}%" cy="50%" r="4.5"/></svg>{element("b", row.text)}'
        )
    labels = "".join(
        f'<text class="tick" x="{_share(value, plot.ticks)}%" y="16">{text(label)}</text>'
        for value, label in plot.ticks
    )
    yield f'<span></span><svg aria-hidden="true">{labels}</svg><b></b>'


def _scatter(plot: ScatterPlot) -> Iterator[str]:
    def down(value: float) -> float:
        return round(100 - _share(value, plot.y_ticks), 2)

    yield element("title", plot.caption)
    for value, label in plot.x_ticks:
        x = _share(value, plot.x_ticks)
        yield f'{_upright(x, "rule")}<text class="tick" x="{x}%" y="100%" dy="18">{text(label)}</text>'
    for value, label in plot.y_ticks:
        y = down(value)
        yield f'<line class="rule" x2="100%" y1="{y}%" y2="{y}%"/>'
        yield f'<text class="tick y" x="-8" y="{y}%" dy="4">{text(label)}</text>'
    for point in sorted(plot.points, key=lambda point: point.named):
        x, y = _share(point.x, plot.x_ticks), down(point.y)
        bottom, top = map(down, point.y_interval or (point.y, point.y))
        side = 'dx="-9" text-anchor="end"' if x > 55 else 'dx="9"'
        yield (
            f'<g class="{"first" if point.named else "faint"}">{element("title", point.label)}'
            f'<line class="bar" x1="{x}%" x2="{x}%" y1="{bottom}%" y2="{top}%"/>'
            f'<circle cx="{x}%" cy="{y}%" r="5"/><text x="{x}%" y="{y}%" dy="4" {side}>{text(point.label)}</text></g>'
        )


def _bands(plot: Heatmap) -> Iterator[str]:
    count = len(plot.column_labels)
    size = "heat roomy" if count <= 16 else "heat"
    for number, start in enumerate(range(0, count, _COLUMNS_A_BAND)):
        band = slice(start, start + _COLUMNS_A_BAND)
        labels = plot.column_labels[band]
        head = "".join(f"<th>{element('span', label)}" for label in labels)
        rows = "".join(
            f"<tr><th>{element('span', label)}{''.join(map(_cell, cells[band]))}\n"
            for label, cells in zip(plot.row_labels, plot.cells, strict=True)
        )
        table = scrolling(f'<table class="{size}"><thead><tr><td>{head}<tbody>{rows}</table>')
        if number < _OPEN_BANDS:
            yield table
        else:
            yield f'<details class="band">{element("summary", f"{labels[0]} to {labels[-1]}")}{table}</details>'


def _cell(cell: Cell) -> str:
    shade = "none" if cell.shade is None else f"s{round(cell.shade * _SHADES)}"
    words = text(cell.text)
    return f'<td class="{shade}">' + (f'<a href="#{text(cell.card)}">{words}</a>' if cell.card else words)
