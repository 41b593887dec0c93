"""Where a block stands in its document, in words that a person can follow."""

from collections.abc import Sequence

from judgekit.sources.blocks import Block, Unit


class Outline:
    def __init__(self, blocks: Sequence[Block], unit: Unit) -> None:
        self._blocks, self._unit = blocks, unit
        self.headings: list[tuple[str, ...]] = []
        """For each block, the headings above it, outermost first."""
        above: list[Block] = []
        trail: tuple[str, ...] = ()
        for block in blocks:
            if block.kind == "heading":
                above = [*(each for each in above if each.level < block.level), block]
                trail = tuple(each.text for each in above)
            self.headings.append(trail)

    def section(self, index: int) -> str:
        return self.headings[index][-1] if self.headings[index] else ""

    def locator(self, first: int, last: int) -> str:
        section = self.section(first)
        if self._unit == "paragraph" and section:
            return section
        start, end = self._blocks[first].number, self._blocks[last].number
        place = f"{self._unit} {start}" if end <= start else f"{self._unit}s {start}-{end}"
        return f"{section}, {place}" if self._unit == "row" and section else place
