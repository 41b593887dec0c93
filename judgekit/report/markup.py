"""The one way that text gets into a page."""

from collections.abc import Iterable
from html import escape

from judgekit.display import printable


def text(words: str) -> str:
    """Safe between tags, and in a quoted attribute."""
    return escape(printable(words))


def element(tag: str, words: str) -> str:
    return f"<{tag}>{text(words)}</{tag}>"


def joined(tag: str, items: Iterable[str]) -> str:
    return "".join(element(tag, item) for item in items)


def scrolling(markup: str) -> str:
    """Keeps what is wide from widening the page, and lets the keyboard scroll it."""
    return f'<div class="scroll" tabindex="0">{markup}</div>'
