"""One judge's part of a calibration: its biases, and the answers on which it differs from people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from judgekit.calibrate.biases import Biases
from judgekit.calibrate.disputes import Dispute, Example
from judgekit.calibrate.measure import Measured
from judgekit.display import counted
from judgekit.report.document import (
    Block,
    Bullets,
    Estimate,
    Facts,
    IntervalPlot,
    Paragraph,
    Point,
    ScatterPlot,
    Section,
    Table,
)
from judgekit.report.wording import breakdown, percent, percent_span, score, tally
from judgekit.stats.intervals import mean_interval
from judgekit.store.runs import RunKind

_PLACES_SHOWN, _CHARACTERS_SHOWN = 5, 300
_SCORE_TICKS = [(tick, str(tick)) for tick in range(0, 11, 2)]


def judge_section(judge: Measured, kind: RunKind, *, with_answers: bool, folded: bool) -> Section:
    blocks: list[Block] = [Facts([*_biases(judge.biases)])]
    if judge.wins is not None:
        blocks.append(Paragraph(f"Wins by its verdicts: {breakdown(judge.wins) or 'none'}."))
    else:
        blocks += _plots(judge)
    worst = (judge.components or judge.questions)[:_PLACES_SHOWN]
    if worst:
        blocks += [Paragraph("Where it disagrees most, the rubric is often unclear:"), _places(worst, kind)]
        questions = judge.questions[:_PLACES_SHOWN]
        if [_counts(each) for each in questions] != [_counts(each) for each in worst]:
            blocks.append(_places(questions, kind))
        read = defaultdict(list)
        for example in (example for dispute in worst for example in dispute.read[:2]):
            read[example.question_id, example.systems, example.trial].append(example)
        blocks += [Paragraph("To read:"), Bullets([_to_read(each, with_answers) for each in read.values()])]
    return Section(f"Biases and disagreements: {judge.rater}", blocks, detail=folded)


def _biases(biases: Biases) -> Iterator[tuple[str, str]]:
    if length := biases.length:
        size = biases.length_of_error
        grows = (
            f" Its errors are larger on {'longer' if size.correlation > 0 else 'shorter'} ones."
            if size and size.found
            else ""
        )
        yield (
            "Length",
            (
                f"{_finding(length.found)} It leans {length.shorter:+z.2f} on shorter answers "
                f"and {length.longer:+z.2f} on longer ({_p(length.p)}).{grows}"
            ),
        )
    if system := biases.system:
        most, least = system.systems[0], system.systems[-1]
        yield (
            "System",
            (
                f"{_finding(system.found)} Its lean runs from {most.lean:+z.2f} for {most.system} "
                f"to {least.lean:+z.2f} for {least.system} ({_p(system.p)})."
            ),
        )
    if position := biases.position:
        orders = ""
        if position.orders_agree is not None:
            orders = f" The orders agree on {position.orders_agree:.1%}, with {counted(position.flips or 0, 'flip')}."
        yield (
            "Position",
            (
                f"{_finding(position.found)} {percent(position.first_rate)} of its {position.of} "
                f"({percent_span(position.ci)}) go to the answer shown first.{orders}"
            ),
        )
    for name, reason in biases.reasons.items():
        yield name.capitalize(), f"Not tested: {reason}."


def _finding(found: bool) -> str:
    return "A bias." if found else "No clear bias."


def _p(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _plots(judge: Measured) -> Iterator[Block]:
    by_total = defaultdict(list)
    for people, own in judge.scores:
        by_total[round(own)].append((own, people))
    points = [
        Point(
            counted(len(both), "answer"),
            fmean(own for own, _ in both),
            fmean(people for _, people in both),
            mean_interval([people for _, people in both]),
            named=len(by_total) <= 6,
        )
        for both in by_total.values()
    ]
    if points:
        caption = "The labels' mean total, for each total that the judge gave. A perfect judge lies on the diagonal."
        yield ScatterPlot(
            caption, points, "The judge's total", "The labels' total", _SCORE_TICKS, _SCORE_TICKS
        )
    if system := judge.biases.system:
        reach = next(
            end for end in (1, 2, 4, 10, 20) if all(max(map(abs, each.ci)) <= end for each in system.systems)
        )
        rows = [Estimate(each.system, each.lean, each.ci, score(each.lean)) for each in system.systems]
        ticks = [(reach * step / 2, f"{reach * step / 2:g}") for step in range(-2, 3)]
        yield IntervalPlot("The judge's lean for each system, in points out of 10.", rows, ticks, 0)


def _counts(dispute: Dispute) -> tuple[object, ...]:
    return dispute.question_id, dispute.cells, dispute.too_high, dispute.too_low


def _places(disputes: Sequence[Dispute], kind: RunKind) -> Table:
    rows = [
        [
            each.question_id,
            each.component or "",
            f"{each.too_high + each.too_low:,} of {each.cells:,}",
            *(tally(count) if kind == "pointwise" else "" for count in (each.too_high, each.too_low)),
            tally(each.people_split),
        ]
        for each in disputes
    ]
    return Table(
        ["Question", "Component", "Wrong", "Too high", "Too low", "People split"], rows, left=2
    ).filled()


def _to_read(differences: Sequence[Example], with_answers: bool) -> str:
    """They are all on one answer or pair."""
    first = differences[0]
    name = ", ".join(filter(None, [first.question_id, " and ".join(first.systems), f"trial {first.trial}"]))
    quoted = (f'\n"{shortened(text)}"' for text in first.answers if with_answers)
    return f"{name}: {'; '.join(map(_difference, differences))}.{''.join(quoted)}"


def _difference(example: Example) -> str:
    if len(example.systems) == 2:
        sides = {1: example.systems[0], 0.5: "a tie", 0: example.systems[1]}
        return f"the judge says {sides[example.judge]}, the labels {sides[example.people]}"
    return f"on {example.component} the judge gives {example.judge:g}, the labels {example.people:g}"


def shortened(answer: str) -> str:
    """Its start, on one line."""
    text = " ".join(answer.split())
    return text if len(text) <= _CHARACTERS_SHOWN else f"{text[:_CHARACTERS_SHOWN]}..."
