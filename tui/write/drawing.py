"""The form's rows and notes as lines of text."""

from functools import lru_cache
from itertools import islice

from rich.cells import cell_len, set_cell_size

from judgekit.display import printable
from judgekit.errors import Severity

from ..paragraphs import Look, Paragraph, line_spans, one_line, paragraph
from .rows import Row

LABEL_WIDTH = 16
LINES_AT_REST = 8
SIGNS: dict[Severity, tuple[str, Look]] = {"error": ("✗ ", "bad"), "warning": ("! ", "warn")}


@lru_cache(maxsize=4096)
def fitted(text: str, width: int) -> str:
    """Exactly this wide."""
    line = one_line(text)
    return set_cell_size(line, width - 1) + ("…" if cell_len(line) >= width else " ")


def label(row: Row) -> str:
    return fitted(row.label, LABEL_WIDTH - 1) + " "


def note(message: str, severity: Severity, width: int) -> list[Paragraph]:
    sign, look = SIGNS[severity]
    text = sign + one_line(message)
    return [paragraph((text[start:end], look), indent=LABEL_WIDTH) for start, end in line_spans(text, width)]


def at_rest(row: Row, index: int, width: int) -> list[Paragraph]:
    """A row that is not being edited. Its lines are tagged with its index, for the mouse."""
    if row.kind == "heading":
        return [paragraph(""), paragraph((fitted(row.label, width), "heading"))]
    look: Look = "key" if row.kind == "button" else "plain" if row.text else "muted"
    return _lines(label(row), row.text or row.placeholder or "·", look, str(index), width)


@lru_cache(maxsize=512)
def _lines(heading: str, whole: str, look: Look, tag: str, width: int) -> list[Paragraph]:
    text = printable(whole[: LINES_AT_REST * width]).replace("\t", " ")
    spans = list(islice(line_spans(text, width), LINES_AT_REST))
    lines = [
        paragraph((" " * LABEL_WIDTH if number else heading, "muted"), (text[start:end], look), tag=tag)
        for number, (start, end) in enumerate(spans)
    ]
    if spans[-1][1] < len(text.rstrip()) or len(whole) > LINES_AT_REST * width:
        lines.append(paragraph((f"… {len(whole):,} characters in all", "muted"), indent=LABEL_WIDTH, tag=tag))
    return lines
