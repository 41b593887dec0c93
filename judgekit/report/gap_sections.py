"""Gaps between systems, in words."""

from collections.abc import Iterator

from judgekit.display import counted
from judgekit.report.document import Block, Paragraph, Section, Table
from judgekit.report.figures import Graded, SystemGap
from judgekit.report.origins import Attribution
from judgekit.report.wording import listed, score, score_span

_MOST_GAPS_IN_WORDS = 3
# With more, the Markdown would outgrow a comment on a pull request.
_MOST_GAPS_LISTED = 300


def gap_notes(figures: Graded) -> Iterator[Paragraph]:
    gaps = figures.gaps
    real = [gap for gap in gaps if gap.different]
    in_words = gaps if len(gaps) == 1 else real if len(gaps) <= _MOST_GAPS_IN_WORDS else []
    yield from (Paragraph(f"{_in_words(gap)} {causes(gap.attribution)}".strip()) for gap in in_words)
    if len(in_words) == len(gaps):
        return
    if not real:
        yield Paragraph(f"The systems are indistinguishable: all {len(gaps):,} gaps are within the noise.")
    elif len(real) == len(gaps):
        yield Paragraph(f"All {len(gaps):,} gaps are outside the noise.")
    else:
        yield Paragraph(
            f"Outside the noise: {len(real):,} of {len(gaps):,} gaps. The other pairs are indistinguishable, "
            "so a rank is the range of places that a system could hold."
        )
    if not in_words and (mixed := sum(len(gap.attribution.differs_in) > 1 for gap in real or gaps)):
        yield Paragraph(f"Gaps with more than one cause among model, harness, prompt and tools: {mixed:,}.")


def causes(attribution: Attribution) -> str:
    if len(attribution.differs_in) > 1:
        return f"They differ in {listed(attribution.differs_in)}, so a gap has more than one cause."
    if not attribution.differs_in:
        return "" if attribution.unrecorded else "They have the same model, harness, prompt and tools."
    rest = f"; not recorded: {listed(attribution.unrecorded)}" if attribution.unrecorded else " alone"
    return f"They differ in {attribution.differs_in[0]}{rest}."


def resolution_note(figures: Graded) -> Iterator[Paragraph]:
    if (found := figures.resolution) is None:
        return
    seen = f"can see a {found.gap:.2g}-point gap" if found.gap else "are too few to see any gap"
    needs = ", and ".join(f"about {each.questions:,} for a {each.gap:g}-point gap" for each in found.smaller)
    yield Paragraph(f"Resolution: {found.questions:,} questions {seen}." + (needs and f" It takes {needs}."))


def gaps_section(figures: Graded) -> Section:
    rows = [
        [
            gap.first,
            gap.second,
            ", ".join(gap.attribution.differs_in),
            score(gap.gap),
            score_span(gap.ci),
            "yes" if gap.different else "no",
        ]
        for gap in figures.gaps[:_MOST_GAPS_LISTED]
    ]
    method = (
        "Gaps are paired by question. Their intervals hold together 95% of the time, corrected for "
        f"{counted(len(figures.gaps), 'comparison')}. A gap is real when its interval leaves out 0; otherwise "
        "the two systems are indistinguishable, which does not make them equal."
    )
    if len(rows) < len(figures.gaps):
        method += f" These are the largest {len(rows)}; the JSON report has them all."
    table = Table(["system", "against", "differ in", "gap", "interval", "real"], rows, left=3)
    blocks: list[Block] = [Paragraph(method, "muted"), table]
    return Section("All gaps", blocks if rows else [], detail=True)


def _in_words(gap: SystemGap) -> str:
    size = f"{score(gap.gap)} (95% interval {score_span(gap.ci)})"
    if gap.different:
        return f"{gap.first} beats {gap.second} by {size}."
    return f"{gap.first} and {gap.second} are indistinguishable: their gap, {size}, is within the noise."
