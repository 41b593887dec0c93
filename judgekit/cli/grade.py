from pathlib import Path
from typing import Annotated

from typer import Argument

from judgekit.cli import options as shared
from judgekit.cli.output import check_output


def grade(
    rubric_path: shared.RubricPath,
    answer_paths: Annotated[
        list[Path], Argument(metavar="ANSWERS...", help="JSONL, JSON, CSV, TSV or XLSX.")
    ],
    judge: shared.JudgeNames = None,
    escalate_to: shared.EscalateTo = None,
    api_base: shared.ApiBase = None,
    price: shared.Price = None,
    run: shared.NewRunName = None,
    concurrency: shared.Concurrency = None,
    timeout: shared.Timeout = None,
    budget: shared.Budget = None,
    dry_run: shared.DryRun = False,
    limit: shared.Limit = None,
    retry_unscored: shared.RetryUnscored = False,
    fresh: shared.Fresh = False,
    column: shared.Column = None,
    encoding: shared.Encoding = None,
    db: shared.Db = shared.DEFAULT_DB,
    format: shared.Format = shared.TableOrJson.table,
    output: shared.Output = None,
) -> None:
    """Grade answers against a rubric, and print the report. Running it again resumes."""
    from judgekit.answers.read import load_answers
    from judgekit.api import choose_judges
    from judgekit.cli import running
    from judgekit.cli.report import print_report
    from judgekit.judge.job import Job
    from judgekit.judge.options import RunOptions
    from judgekit.rubric.load import load_rubric

    check_output(output, db, rubric_path, *answer_paths)
    rubric = load_rubric(rubric_path)
    answers = load_answers(rubric, *answer_paths, columns=running.parse_columns(column), encoding=encoding)
    judges = choose_judges(judge, escalate_to, api_base, running.parse_price(price))
    options = RunOptions(
        db=db,
        name=run,
        concurrency=concurrency,
        timeout=timeout,
        budget=budget,
        limit=limit,
        retry_unscored=retry_unscored,
        fresh=fresh,
    )
    job = Job.grading(rubric, answers, judges, options)
    if dry_run:
        running.print_estimate(job, format == "json", output)
        return
    finished = running.carry_out(job)
    print_report(db, [finished.run.name], format, output)
    running.exit_if_incomplete(finished)
