"""Where points were lost, in words. Ids, sections and difficulties are named, and no other rubric text."""

from judgekit.report.document import Block, Facts, Paragraph, Section, Table
from judgekit.report.figures import Graded
from judgekit.report.losses import GroupLoss
from judgekit.report.wording import listed, score

_MOST_ROWS = 15
_MOST_SYSTEMS = 6
_MOST_IDS = 30


def losses_section(figures: Graded) -> Section:
    losses = figures.losses
    if not any(system.scored for system in figures.systems):
        return Section("", [])
    components = [
        [
            loss.question_id or "",
            loss.component + " (gate)" * loss.gate,
            score(loss.lost, 3),
            f"{loss.short:,} of {loss.answers:,}",
        ]
        for loss in losses.by_component[:_MOST_ROWS]
    ]
    meaning = (
        "A loss is in points of the mean over all systems. A failed gate takes all that its answer lost."
    )
    if max(len(losses.by_component), len(losses.by_section), len(losses.by_difficulty)) > _MOST_ROWS:
        meaning += f" The tables stop at the {_MOST_ROWS} largest; the JSON report has them all."
    defined = any(system.pass_at_k for system in figures.systems)
    names = ("Everyone passes", "Everyone fails") if defined else ("Everyone gets 10", "Everyone gets 0")
    extremes = zip(names, (losses.everyone_passes, losses.everyone_fails), strict=True)
    blocks: list[Block] = [
        Paragraph(meaning, "muted"),
        _groups("section", losses.by_section, figures),
        _groups("difficulty", losses.by_difficulty, figures),
        Table(["question", "component", "lost", "answers short"], components, left=2),
        Facts([(name, listed(ids, _MOST_IDS) or "no question") for name, ids in extremes]),
    ]
    return Section("Where points were lost", blocks, detail=True)


def _groups(heading: str, groups: list[GroupLoss], figures: Graded) -> Table:
    systems = [each.system for each in figures.systems] if len(figures.systems) <= _MOST_SYSTEMS else []
    rows = [
        [
            group.name or "(none)",
            f"{group.questions:,}",
            score(group.lost, 3),
            *(score(group.means[system], 1) for system in systems),
        ]
        for group in groups[:_MOST_ROWS]
    ]
    return Table([heading, "questions", "lost", *(f"mean of {system}" for system in systems)], rows)
