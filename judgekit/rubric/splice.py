"""Changing some values in a YAML or JSON file, and no other character.

Loading the file and dumping it again would re-wrap and re-quote lines that nobody touched.
"""

import re
from collections.abc import Set
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from judgekit.rubric import spelling
from judgekit.rubric.matching import origins
from judgekit.rubric.spans import Entry, Span, root_span

_ABSENT: Any = object()
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")
_COMMENT_NEXT = re.compile(r"\s*#")
_HEADER_COMMENT = re.compile(r"[^\r\n#]*?([ \t]+#[^\r\n]*)")
_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n?|\n))*")
_LAST_COMMENTS = re.compile(r"(?:(?<![^\r\n])[ \t]*#[^\r\n]*(?:\r\n?|\n))*\Z")


@dataclass
class _Planned:
    """One entry of the new collection."""

    origin: int | None
    key: str | None
    old: Any
    new: Any


def splice(text: str, old: Any, new: Any, *, is_json: bool, written_out: Set[str] = frozenset()) -> str:
    """`text` reads as `old`. Aliases of the anchors in `written_out` are replaced by their values."""
    unfinished = _LINE.findall(text)[-2] if text and text[-1] not in "\r\n" else ""
    newline = found[0] if (found := re.search(r"\r\n?|\n", text)) else "\n"
    text += newline if unfinished else ""
    if (root := root_span(text, is_json)) is None:
        return text + spelling.whole_file(new, is_json).replace("\n", newline)
    start, end, spliced = _Splicer(text, newline, is_json, written_out).collection(root, old, new, 0)
    text = text[:start] + spliced + text[end:]
    # The last line end of a new block scalar is part of its value.
    same_ending = is_json or text.endswith(unfinished + newline)
    return text.removesuffix(newline) if unfinished and same_ending else text


class _Splicer:
    def __init__(self, text: str, newline: str, is_json: bool, written_out: Set[str]) -> None:
        self._text, self._newline, self._is_json, self._written_out = text, newline, is_json, written_out
        indent = re.search(r"[\r\n]([ \t]+)", text)
        self._json_indent = indent[1] if indent else None

    def collection(self, span: Span, old: Any, new: Any, floor: int) -> tuple[int, int, str]:
        """The stretch of text to replace, and what to put there. It takes no comment from before `floor`."""
        plan = self._plan_mapping(span, old, new) if span.kind == "mapping" else _plan_list(old, new)
        if span.style == "flow":
            return span.start, span.end, self._flow(span, plan)
        return self._block(span, plan, floor)

    def _plan_mapping(self, span: Span, old: dict[str, Any], new: dict[str, Any]) -> list[_Planned]:
        own = {entry.key: entry for entry in span.entries}
        merges = "<<" in own and not (
            own["<<"].value.aliases & self._written_out or old.keys() - own.keys() - new.keys()
        )
        # A key that neither side has spells out a default, and stays.
        plan = [
            _Planned(index, key, old.get(key or "", _ABSENT), new.get(key or "", _ABSENT))
            for index, key in enumerate(own)
            if (merges if key == "<<" else key in new or key not in old)
        ]
        position = 0
        for key, value in new.items():
            if key in own:
                position = 1 + [planned.key for planned in plan].index(key)
            elif not (merges and old.get(key) == value):
                plan.insert(position, _Planned(None, key, _ABSENT, value))
                position += 1
        return plan

    def _entry(self, entry: Entry, planned: _Planned, end: int, *, in_flow: bool) -> str:
        """The text from the entry's start to `end`, with its new value."""
        text, span, old, new = self._text, entry.value, planned.old, planned.new
        if old == new and (new is _ABSENT or not span.aliases & self._written_out):
            return text[entry.start : end]
        kind = "mapping" if isinstance(new, dict) else "list" if isinstance(new, list) else "scalar"
        column, start, stop = self._column(entry.start), span.start, span.end
        # A comment after a block scalar would become part of its text.
        one_line = in_flow or bool(_COMMENT_NEXT.match(text, stop, end))
        if kind == span.kind != "scalar" and new and type(old) is type(new) and span.entries:
            start, stop, value = self.collection(span, old, new, entry.start + 1)
        elif kind == span.kind == "scalar" and start < stop:
            if self._is_json:
                value = spelling.as_json(new, 0, None)
            elif one_line:
                value = spelling.inline(new, span.style)
            else:
                value = spelling.scalar(new, column, start - entry.start, span.style)
            if span.style in ("|", ">") and (comment := _HEADER_COMMENT.match(text, start)):
                header, linebreak, rest = value.partition("\n")
                value = header + comment[1] + linebreak + rest
            value = value.replace("\n", self._newline)
        else:
            start, value = entry.start, self._fresh(planned, column, in_flow=in_flow, one_line=one_line)
        return text[entry.start : start] + value + text[stop:end]

    def _fresh(self, planned: _Planned, column: int, *, in_flow: bool, one_line: bool = False) -> str:
        key, value = planned.key, planned.new
        if self._is_json:
            head = "" if key is None else spelling.as_json(key, 0, None) + ": "
            indent = self._json_indent if column < spelling.WIDTH // 4 else None
            spelled = head + spelling.as_json(value, column, indent)
        elif in_flow or one_line:
            head = f"{spelling.inline(key)}: " if key is not None else "" if in_flow else "- "
            spelled = head + spelling.inline(value)
        else:
            spelled = spelling.block_entry(key, value, column)
        return spelled.replace("\n", self._newline)

    def _flow(self, span: Span, plan: list[_Planned]) -> str:
        text, entries = self._text, span.entries
        first, last = (entries[0].start, entries[-1].value.end) if entries else (span.end - 1, span.end - 1)
        opening = text[span.start : first]
        gaps = [text[one.value.end : other.start] for one, other in pairwise(entries)]
        usual = f",{self._newline}{self._margin(first)}" if re.search(r"[\r\n]", opening) else ", "
        parts = [opening]
        for planned in plan:
            gap = gaps[planned.origin] if planned.origin is not None and planned.origin < len(gaps) else usual
            if planned.origin is None:
                parts.append(self._fresh(planned, self._column(first), in_flow=True))
            else:
                entry = entries[planned.origin]
                parts.append(self._entry(entry, planned, entry.value.end, in_flow=True))
            if planned is not plan[-1]:
                parts.append(gap)
            elif "#" in gap:
                parts.append(gap.replace(",", "", 1) if text[last:].lstrip().startswith(",") else gap)
        return "".join(parts) + text[last : span.end]

    def _block(self, span: Span, plan: list[_Planned], floor: int) -> tuple[int, int, str]:
        """An entry moves with the comments above it, and with those indented under it."""
        text, entries = self._text, span.entries
        column = self._column(entries[0].start)
        ends = [self._end_of(entry, column) for entry in entries]
        start = entries[0].start - column
        follows_dash = bool(self._margin(entries[0].start).strip())
        first_lead = "" if follows_dash or not floor else _last_comments(text[floor:start])
        leads = [first_lead]
        leads += [text[end : entry.start - column] for end, entry in zip(ends, entries[1:], strict=False)]
        usual = _blank_lines(leads[-1]) if span.kind == "list" else ""
        kept = {planned.origin for planned in plan}
        # A comment that a blank line sets apart from a deleted entry, such as a heading, is not about it alone.
        stranded = ""
        for index, lead in enumerate(leads):
            if index in kept:
                leads[index], stranded = stranded + lead.removeprefix(stranded and _blank_lines(lead)), ""
            elif (apart := lead.removesuffix(_last_comments(lead))).strip():
                stranded += apart
        parts = []
        for planned in plan:
            if planned.origin is None:
                lead, body = usual, self._fresh(planned, column, in_flow=False) + self._newline
            else:
                lead = leads[planned.origin] if planned.origin else usual + leads[0]
                body = self._entry(entries[planned.origin], planned, ends[planned.origin], in_flow=False)
            parts.append(lead + " " * column + body)
        spliced = "".join(parts) + stranded
        if follows_dash:
            return entries[0].start, ends[-1], spliced.lstrip()
        return start - len(first_lead), ends[-1], spliced.removeprefix(_blank_lines(spliced))

    def _end_of(self, entry: Entry, column: int) -> int:
        lines = _LINE.finditer(self._text, entry.value.end)
        end = next(lines).end()
        for line in lines:
            words = line[0].lstrip()
            if words.startswith("#") and len(line[0]) - len(words) > column:
                end = line.end()
            elif words:
                break
        return end

    def _margin(self, position: int) -> str:
        start = self._text.rfind(self._newline[-1], 0, position) + 1
        return re.split(r"[\r\n]", self._text[start:position])[-1]

    def _column(self, position: int) -> int:
        return len(self._margin(position))


def _plan_list(old: list[Any], new: list[Any]) -> list[_Planned]:
    return [
        _Planned(origin, None, _ABSENT if origin is None else old[origin], item)
        for origin, item in zip(origins(old, new), new, strict=True)
    ]


def _blank_lines(text: str) -> str:
    return _BLANK_LINES.match(text)[0]  # type: ignore[index]


def _last_comments(text: str) -> str:
    return _LAST_COMMENTS.search(text)[0]  # type: ignore[index]
