"""Where each value of a YAML or JSON file begins and ends."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_NOT_YAML = re.compile(r"\\u|\\.|[^ -~\r\n]")


@dataclass
class Span:
    kind: Literal["scalar", "alias", "mapping", "list"]
    start: int
    end: int
    style: str = ""
    """A scalar's quote or block sign, or `flow` for a collection in brackets."""
    entries: list["Entry"] = field(default_factory=list)
    aliases: set[str] = field(default_factory=set)
    """The anchors that are used here or anywhere inside."""


@dataclass
class Entry:
    start: int
    """Of the key, of a block list's dash, or else of the value."""
    key: str | None
    value: Span


def root_span(text: str, is_json: bool) -> Span | None:
    """None when the file holds only comments."""
    events = yaml.parse(_masked(text) if is_json else text, Loader=_LOADER)
    for event in events:
        if isinstance(event, yaml.MappingStartEvent):
            return _span(event, events, text, is_json)
    return None


def dangling_aliases(text: str) -> set[str]:
    """The anchors that are used before they are defined."""
    defined, dangling = set(), set()
    for event in yaml.parse(text, Loader=_LOADER):
        if not isinstance(event, yaml.AliasEvent):
            defined.add(getattr(event, "anchor", None))
        elif event.anchor not in defined:
            dangling.add(str(event.anchor))
    return dangling


def _masked(text: str) -> str:
    """JSON of the same length, without the escapes and characters that YAML refuses."""
    return _NOT_YAML.sub(lambda found: " " * len(found[0]), text)


def _span(event: Any, events: Iterator[Any], text: str, is_json: bool) -> Span:
    start, end = event.start_mark.index, event.end_mark.index
    if isinstance(event, yaml.AliasEvent):
        return Span("alias", start, end, aliases={str(event.anchor)})
    if isinstance(event, yaml.ScalarEvent):
        # A block scalar's mark takes in the blank lines after it.
        return Span("scalar", start, start + len(text[start:end].rstrip(" \t\r\n")), event.style or "")
    is_mapping = isinstance(event, yaml.MappingStartEvent)
    span = Span("mapping" if is_mapping else "list", start, end, "flow" if event.flow_style else "")
    while not isinstance(child := next(events), yaml.CollectionEndEvent):
        begins, key = child.start_mark.index, None
        if is_mapping:
            key = json.loads(text[begins : child.end_mark.index]) if is_json else child.value
            child = next(events)
        elif not event.flow_style:
            begins = _next_dash(text, span.entries[-1].value.end if span.entries else start)
        value = _span(child, events, text, is_json)
        span.entries.append(Entry(begins, key, value))
        span.aliases |= value.aliases
    closing: Any = child
    span.end = closing.end_mark.index if event.flow_style else span.entries[-1].value.end
    return span


_BEFORE_DASH = re.compile(r"(?:\s+|#[^\r\n]*|[&!]\S*)*+")


def _next_dash(text: str, position: int) -> int:
    return _BEFORE_DASH.match(text, position).end()  # type: ignore[union-attr]
