"""Messages to the text that a model reads, by the model's own chat template.

The engine could apply the template itself, but it would add today's date, obey switches found in users'
text, and leave no way to begin the model's reply for it.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NoReturn

from jinja2 import TemplateError
from jinja2.sandbox import ImmutableSandboxedEnvironment

from judgekit.providers.call import Message

_ZERO_WIDTH_SPACE = "\u200b"
_SLOT = re.compile("\0([0-9]+)\0")


class ChatFormat:
    def __init__(self, template: str, control_tokens: Iterable[str], names: dict[str, str]) -> None:
        environment = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        # `generation` blocks only mark text for training.
        template = re.sub(r"(\{%-?\s*)generation\b", r"\1if true", template)
        template = re.sub(r"(\{%-?\s*)endgeneration\b", r"\1endif", template)
        self._template = environment.from_string(
            template, {**names, "strftime_now": lambda _: "", "raise_exception": _refuse}
        )
        # Without this switch, SmolLM3 wraps the system message in a dated preamble.
        self._override = " /system_override" if "/system_override" in template else ""
        tokens = [re.escape(token) for token in control_tokens if len(token.strip()) > 1]
        self._control = re.compile(f"(?={'|'.join(tokens) or '(?!)'})(.)", re.DOTALL)

    @classmethod
    def of(cls, folder: Path, control_tokens: Iterable[str]) -> "ChatFormat":
        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        file = folder / "chat_template.jinja"
        template = file.read_text("utf-8") if file.exists() else config.get("chat_template")
        if not isinstance(template, str):
            raise ValueError("it has no chat template, so it is not an instruction-tuned model")
        names = {
            name: token["content"] if isinstance(token, dict) else token
            for name in ("bos_token", "eos_token")
            if (token := config.get(name))
        }
        return cls(template, control_tokens, names)

    def prompt(self, messages: list[Message]) -> str:
        """A last message from the assistant is the opening of its reply, which the model continues."""
        texts = [self._plain(message["content"]) for message in messages]
        # The template sees numbered slots, so nothing that a user wrote can steer it.
        turns = [{"role": message["role"], "content": f"\0{n}\0"} for n, message in enumerate(messages)]
        opening = turns.pop()["content"] if turns[-1]["role"] == "assistant" else ""
        if turns[0]["role"] != "system":
            turns.insert(0, {"role": "system", "content": "You are a helpful assistant."})
        turns[0]["content"] += self._override
        frame = self._template.render(messages=turns, add_generation_prompt=True, enable_thinking=False)
        return _SLOT.sub(lambda slot: texts[int(slot[1])], frame + opening)

    def _plain(self, text: str) -> str:
        """An invisible break makes the tokeniser spell a control token out, in place of obeying it."""
        whole_characters = text.encode(errors="replace").decode()
        return self._control.sub(rf"\1{_ZERO_WIDTH_SPACE}", whole_characters)


def _refuse(message: str) -> NoReturn:
    raise TemplateError(message)
