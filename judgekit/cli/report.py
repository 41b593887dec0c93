from pathlib import Path
from typing import Annotated

from typer import Argument

from judgekit.cli import options as shared
from judgekit.cli.output import print_json, print_rich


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
