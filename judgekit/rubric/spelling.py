"""New values as YAML or JSON, laid out as a person would write them."""

import json
import re
from typing import Any

import yaml

from judgekit.files.tree import Bare, with_json_types
from judgekit.rubric.model import Rubric

WIDTH = 105
_NO_WRAP = 1 << 30
_KEY_ORDER = """id name title description section difficulty sources gated total question reference principle points
    gate binary credit_if fail_examples check components accept do_not_credit required_concepts indicative_terms
    evidence fixtures questions source locator quote claim context answer awards note""".split()  # noqa: SIM905
_USERS_KEYS = ("awards", "check")
_OTHER_LINE_BREAKS = re.compile("[\r\x85\u2028\u2029]")


def as_data(rubric: Rubric) -> dict[str, Any]:
    """What the file must say, in reading order."""

    def ordered(value: Any) -> Any:
        if isinstance(value, list):
            return [ordered(item) for item in value]
        if not isinstance(value, dict):
            return value
        keys = sorted(value, key=lambda key: _KEY_ORDER.index(key) if key in _KEY_ORDER else len(_KEY_ORDER))
        return {key: value[key] if key in _USERS_KEYS else ordered(value[key]) for key in keys}

    data: dict[str, Any] = ordered(rubric.model_dump(exclude_defaults=True))
    return data


def whole_file(data: dict[str, Any], is_json: bool) -> str:
    if is_json:
        return as_json(data, 0, "  ") + "\n"
    return "".join(block_entry(key, value, 0) + "\n" for key, value in data.items()) or "{}\n"


def as_json(value: Any, column: int, indent: str | None) -> str:
    margin = (indent or " ")[0] * column
    return json.dumps(value, ensure_ascii=False, indent=indent).replace("\n", "\n" + margin)


def inline(value: Any, style: str = "") -> str:
    """On one line, and safe inside brackets."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if not isinstance(value, str):
        return json.dumps(value)
    if "\n" in value or _needs_double_quotes(value):
        style = '"'
    return _dumped([str(value)], style if style in ("'", '"') else "", _NO_WRAP, flow=True)[1:-2]


def block_entry(key: str | None, value: Any, column: int) -> str:
    """`key: value`, or with no key `- value`, for a cursor that already stands at this column."""
    head = "-" if key is None else f"{inline(key)}:"
    if not isinstance(value, dict | list):
        return f"{head} {scalar(value, column, len(head))}"
    if not value or key == "awards":
        return f"{head} {inline(value)}"
    margin = "\n" + " " * (column + 2)
    pairs = value.items() if isinstance(value, dict) else [(None, item) for item in value]
    between = "\n" + margin if key == "questions" else margin
    entries = between.join(block_entry(name, item, column + 2) for name, item in pairs)
    return head + (" " if key is None else margin) + entries


def scalar(value: Any, column: int, head: int, style: str = "") -> str:
    """Keeps `style` where it can hold the text. Otherwise long text is folded, and lines stay lines."""
    if not isinstance(value, str) or _needs_double_quotes(value) or value.endswith("\n\n") or value.isspace():
        return inline(value)
    if "\n" in value.rstrip("\n") and style != ">":
        style = "|"
    elif style not in ("|", ">") and ("\n" in value or (not style and column + head + len(value) > WIDTH)):
        style = ">"
    spelled = _dumped({"k": str(value)}, style, max(WIDTH - column - 10, 40) if style == ">" else _NO_WRAP)
    spelled = spelled.partition(": ")[2].removesuffix("\n")
    if spelled[0] not in "|>":
        return inline(value, style) if spelled[0] in "'\"" else spelled
    return re.sub(r"\n(?!\n)", "\n" + " " * column, spelled)


def _needs_double_quotes(text: str) -> bool:
    return bool(_OTHER_LINE_BREAKS.search(text)) or not isinstance(with_json_types(Bare(text)), str)


def _dumped(value: Any, style: str, width: int, flow: bool = False) -> str:
    # The emitter falls back on quotes whenever the style asked for cannot hold the text.
    dumped: str = yaml.safe_dump(
        value, default_style=style or None, default_flow_style=flow, width=width, allow_unicode=True
    )
    return dumped
