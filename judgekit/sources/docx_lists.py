"""The numbers that Word puts before list items and headings. The file holds only the rules for them."""

import re
from collections import defaultdict

from lxml import etree

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
BULLET = "•"

_ROMAN_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")


def setting(element: etree._Element, *path: str) -> str | None:
    found = element.find("/".join(W + step for step in path))
    return None if found is None else found.get(f"{W}val", "")


class Lists:
    def __init__(self, numbering: etree._Element | None) -> None:
        rules = [] if numbering is None else list(numbering)
        self._schemes = {
            rule.get(f"{W}abstractNumId"): rule for rule in rules if rule.tag == f"{W}abstractNum"
        }
        self._lists = {rule.get(f"{W}numId"): rule for rule in rules if rule.tag == f"{W}num"}
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)
        self._begun: set[tuple[str, int]] = set()

    def next_label(self, name: str, depth: int) -> str:
        if (
            name not in self._lists
            or (scheme := setting(self._lists[name], "abstractNumId")) not in self._schemes
        ):
            return ""
        levels = self._schemes[scheme].findall(f"{W}lvl")
        if depth >= len(levels) or setting(levels[depth], "numFmt") == "bullet":
            return BULLET
        # Lists that share a scheme share its count, unless one says to start again.
        counts = self._counts[scheme] = {
            at: count for at, count in self._counts[scheme].items() if at <= depth
        }
        for at in range(depth + 1):
            counts.setdefault(at, int(setting(levels[at], "start") or 1) - (at == depth))
        restart = setting(self._lists[name], f"lvlOverride[@{W}ilvl='{depth}']", "startOverride")
        counts[depth] = int(restart) if restart and (name, depth) not in self._begun else counts[depth] + 1
        self._begun.add((name, depth))

        def spelled(place: re.Match[str]) -> str:
            at = int(place[1]) - 1
            return _numeral(counts[at], setting(levels[at], "numFmt") or "") if at in counts else ""

        return re.sub(r"%(\d)", spelled, setting(levels[depth], "lvlText") or "")


def _numeral(count: int, style: str) -> str:
    text = str(count)
    if style.endswith("Letter") and 0 < count <= 26:
        text = chr(ord("a") + count - 1)
    elif style.endswith("Roman") and 0 < count < 40:
        text = "x" * (count // 10) + _ROMAN_UNITS[count % 10]
    return text.upper() if style.startswith("upper") else text
