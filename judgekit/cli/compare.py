from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from judgekit.cli import options as shared
from judgekit.cli.judging import Judging
from judgekit.cli.output import check_output
from judgekit.cli.report import CHECKS, Reporting
from judgekit.cli.spreading import spreading
from judgekit.errors import InputError

if TYPE_CHECKING:
    from judgekit.answers.model import Answer


@spreading
def compare(
    rubric_path: shared.RubricPath,
    answer_paths: Annotated[
        list[Path], Argument(metavar="ANSWERS", help="A file for each system, or one file with both.")
    ],
    systems: Annotated[str | None, Option(metavar="A,B", help="Which two systems to compare.")] = None,
    stop_early: Annotated[
        bool, Option("--stop-early", help="Stop as soon as the winner is certain enough.")
    ] = False,
    seed: Annotated[int, Option(help="Sets the order in which questions are taken.")] = 0,
    fail_under: Annotated[
        float | None,
        Option(
            metavar="RATE",
            help="Exit 1 if A's win rate is under this. A pair with no verdict counts as a loss.",
            rich_help_panel=CHECKS,
        ),
    ] = None,
    *,
    judging: Judging,
    reporting: Reporting,
) -> None:
    """Judge two systems against each other, each pair in both orders."""
    from judgekit.judge.job import Job
    from judgekit.report.build import Criteria
    from judgekit.rubric.load import load_rubric

    if len(answer_paths) > 2:
        raise InputError("Give one file with both systems, or two files.")
    check_output(reporting.output, reporting.db, rubric_path, *answer_paths)
    rubric = load_rubric(rubric_path)
    answers, sides = _two_sides({path: judging.answers(rubric, path) for path in answer_paths}, systems)
    options = judging.options(reporting.db)
    job = Job.comparing(rubric, answers, sides, judging.judges(), options, stop_early=stop_early, seed=seed)
    judging.carry_out(job, reporting, Criteria(fail_under=fail_under))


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
