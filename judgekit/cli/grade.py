from pathlib import Path
from typing import Annotated

from typer import Argument

from judgekit.cli import options as shared
from judgekit.cli.judging import Judging
from judgekit.cli.output import check_output
from judgekit.cli.report import Checking, Reporting
from judgekit.cli.spreading import spreading


@spreading
def grade(
    rubric_path: shared.RubricPath,
    answer_paths: Annotated[list[Path], Argument(metavar="ANSWERS", help="JSONL, JSON, CSV, TSV or XLSX.")],
    judging: Judging,
    checking: Checking,
    reporting: Reporting,
) -> None:
    """Grade answers against a rubric, and print the report. Running it again resumes."""
    from judgekit.judge.job import Job
    from judgekit.rubric.load import load_rubric

    check_output(reporting.output, reporting.db, rubric_path, *answer_paths)
    rubric = load_rubric(rubric_path)
    answers = judging.answers(rubric, *answer_paths)
    job = Job.grading(rubric, answers, judging.judges(), judging.options(reporting.db))
    judging.carry_out(job, reporting, checking.criteria(reporting.db))
