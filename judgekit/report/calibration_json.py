"""A calibration as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from judgekit.calibrate.measure import Calibration, Measured


def calibration_json(found: Sequence[Calibration], with_answers: bool) -> dict[str, Any]:
    """Where both single answers and pairs have labels, the pairs' figures are under `pairwise`."""
    first, *pairs = (_calibration(each, with_answers) for each in found)
    return first | ({"pairwise": pairs[0]} if pairs else {})


def _calibration(found: Calibration, with_answers: bool) -> dict[str, Any]:
    return asdict(replace(found, judges=[])) | {
        "judges": [_judge(each, with_answers) for each in found.judges]
    }


def _judge(judge: Measured, with_answers: bool) -> dict[str, Any]:
    figures = asdict(replace(judge, scores=[]))
    del figures["scores"]
    for dispute in [] if with_answers else [*figures["components"], *figures["questions"]]:
        for example in dispute["read"]:
            del example["answers"]
    return {"rater": judge.rater, **figures.pop("agreement"), **figures}
