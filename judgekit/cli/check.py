from dataclasses import asdict

import typer

from judgekit.cli import options as shared
from judgekit.cli.output import Exit, check_output, print_json, print_text
from judgekit.display import counted


def check(
    rubric_path: shared.RubricPath,
    format: shared.Format = shared.TableOrJson.table,
    output: shared.Output = None,
) -> None:
    """Report every problem in a rubric, each with its line and what to do."""
    from judgekit.rubric.load import read_rubric

    if output:
        check_output(output, rubric_path)
    file = read_rubric(rubric_path)
    problems = file.problems
    errors = sum(problem.severity == "error" for problem in problems)
    if format == "json":
        print_json({"ok": not errors, "problems": [asdict(problem) for problem in problems]}, output)
    else:
        summary = f"{rubric_path}: {counted(errors, 'error')}, {counted(len(problems) - errors, 'warning')}."
        print_text("\n".join([*map(str, problems), summary]), output)
    if errors:
        raise typer.Exit(Exit.CHECK_FAILED)
