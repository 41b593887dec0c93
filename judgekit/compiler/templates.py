"""Rendering the prompts in prompts/. Users' text is only ever a value, never a template."""

import json
from functools import cache, partial
from importlib.resources import files

from jinja2 import Environment, FunctionLoader, StrictUndefined

from judgekit.hashing import digest


def fenced(text: str, name: str) -> str:
    """Wrap text in tags that it cannot close: to do so, it would have to contain its own hash."""
    tag = f"{name}-{digest(text)[:16]}"
    return f"<{tag}>\n{text}\n</{tag}>"


def _source(name: str) -> str:
    return (files("judgekit.prompts") / name).read_text(encoding="utf-8")


_environment = Environment(
    loader=FunctionLoader(_source),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.filters["fenced"] = fenced
_environment.filters["json"] = partial(json.dumps, ensure_ascii=False)


def render(template: str, /, **values: object) -> str:
    """`template` is a file name in prompts/, without `.jinja`."""
    return _environment.get_template(f"{template}.jinja").render(values).strip()


@cache
def templates_digest(prefix: str | tuple[str, ...]) -> str:
    """A hash of every template whose name starts so."""
    names = sorted(
        entry.name for entry in files("judgekit.prompts").iterdir() if entry.name.startswith(prefix)
    )
    return digest([_source(name) for name in names])
