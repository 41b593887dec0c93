from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from judgekit.cli import options as shared
from judgekit.cli.output import check_output
from judgekit.errors import InputError

if TYPE_CHECKING:
    from judgekit.answers.model import Answer


def compare(
    rubric_path: shared.RubricPath,
    answer_paths: Annotated[
        list[Path], Argument(metavar="A [B]", help="A file for each system, or one file with both.")
    ],
    systems: Annotated[str | None, Option(metavar="A,B", help="Which two systems to compare.")] = None,
    stop_early: Annotated[
        bool, Option("--stop-early", help="Stop as soon as the winner is certain enough.")
    ] = False,
    seed: Annotated[int, Option(help="Sets the order in which questions are taken.")] = 0,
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
    """Judge two systems against each other, each pair in both orders."""
    from judgekit.answers.read import load_answers
    from judgekit.api import choose_judges
    from judgekit.cli import running
    from judgekit.cli.report import print_report
    from judgekit.judge.job import Job
    from judgekit.judge.options import RunOptions
    from judgekit.rubric.load import load_rubric

    if len(answer_paths) > 2:
        raise InputError("Give one file with both systems, or two files.")
    check_output(output, db, rubric_path, *answer_paths)
    rubric = load_rubric(rubric_path)
    columns = running.parse_columns(column)
    files = {path: load_answers(rubric, path, columns=columns, encoding=encoding) for path in answer_paths}
    answers, sides = _two_sides(files, systems)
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
    job = Job.comparing(rubric, answers, sides, judges, options, stop_early=stop_early, seed=seed)
    if dry_run:
        running.print_estimate(job, format == "json", output)
        return
    finished = running.carry_out(job)
    print_report(db, [finished.run.name], format, output)
    running.exit_if_incomplete(finished)


def _two_sides(
    files: dict[Path, list["Answer"]], chosen: str | None
) -> tuple[list["Answer"], tuple[str, str]]:
    answers = [answer for rows in files.values() for answer in rows]
    present = list(dict.fromkeys(answer.system for answer in answers))
    if len(files) == 2 and len(present) == 1 and not chosen:
        # Before and after, under one name: the files tell them apart.
        present = list(map(str, files))
        answers = [
            answer.model_copy(update={"system": str(path)}) for path, rows in files.items() for answer in rows
        ]
    names = [name.strip() for name in chosen.split(",")] if chosen else present
    if len(names) != 2:
        raise InputError(f"Choose two systems with --systems A,B. The answers are from {', '.join(present)}.")
    if len({answer.name for answer in answers}) < len(answers):
        raise InputError(
            "Both files answer the same question under the same system and trial. Give each its own name."
        )
    return answers, (names[0], names[1])
