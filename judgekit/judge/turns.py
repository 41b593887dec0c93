"""A template that holds a whole conversation, such as worked examples and then the task."""

import secrets

from judgekit.compiler.templates import render
from judgekit.providers.call import Message

# Marks where a message starts in a rendered template. It is never sent, and no user's text can hold it.
_TURN = secrets.token_hex()


def render_turns(template: str, /, **values: object) -> list[Message]:
    """Each message starts with a line of `{{ turn }}` and its role."""
    turns = (turn.partition("\n") for turn in render(template, turn=_TURN, **values).split(_TURN)[1:])
    return [{"role": role, "content": text.strip()} for role, _, text in turns]
