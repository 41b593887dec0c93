from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from judgekit.cli import options as shared
from judgekit.cli.output import print_json, print_rich, print_text

if TYPE_CHECKING:
    from judgekit.report.document import Document


class Form(StrEnum):
    table = "table"
    json = "json"
    md = "md"
    html = "html"


_BY_SUFFIX = {".json": Form.json, ".md": Form.md, ".markdown": Form.md, ".html": Form.html, ".htm": Form.html}

ReportFormat = Annotated[
    Form | None,
    Option("--format", case_sensitive=False, help="Default: by the suffix of --output, or else a table."),
]
Full = Annotated[bool, Option("--full", help="Print the long sections of the table format too.")]


def chosen_form(format: Form | None, output: Path | None) -> Form:
    return format or _BY_SUFFIX.get(output.suffix.lower() if output else "", Form.table)


def print_document(
    as_json: Callable[[], object],
    document: Callable[[], "Document"],
    format: Form | None,
    output: Path | None,
    *,
    full: bool = False,
) -> None:
    """Only the one that the format needs is built, and only its renderer is imported."""
    match chosen_form(format, output):
        case Form.json:
            print_json(as_json(), output)
        case Form.table:
            from judgekit.report.as_terminal import as_terminal

            print_rich(as_terminal(document(), full=full), output)
        case Form.md:
            from judgekit.report.as_markdown import as_markdown

            print_text(as_markdown(document()), output)
        case Form.html:
            from judgekit.report.as_html import as_html

            print_text(as_html(document()), output)


def report(
    runs: Annotated[list[str] | None, Argument(metavar="[RUN]...", help="Default: the latest.")] = None,
    db: shared.Db = shared.DEFAULT_DB,
    format: shared.Format = shared.TableOrJson.table,
    output: shared.Output = None,
) -> None:
    """Report on a run, from the store alone."""
    print_report(db, runs or [], format, output)


def print_report(db: Path, names: list[str], format: str, output: Path | None) -> None:
    from judgekit.report.figures import run_figures
    from judgekit.report.terminal import terminal_report
    from judgekit.store.database import Store
    from judgekit.store.runs import find_run

    with Store(db) as store:
        figures = run_figures(store, find_run(store, names[0] if names else None))
    if format == "json":
        print_json(figures, output)
    else:
        print_rich(terminal_report(figures), output)
