"""Keeping the engine's prefix cache within bounds.

On a CPU, mistralrs 0.9 keeps every prompt's attention state for ever, 40 MB or more a call with the default
model, and offers no way to drop it. It does empty the cache whenever a forward pass fails. So the engine is
given one token that the model has no embedding for, and is sent it when the cache has grown enough.
"""

import math
import secrets
from os.path import commonprefix
from typing import Any

_MOST_BYTES = 4_000_000_000
_TOKENS_PER_BLOCK = 512


def add_forgetting_token(tokenizer: Any, config: dict[str, Any]) -> str:
    """Returns the token. Some models have spare embeddings, which fillers must use up first."""
    spare = max(0, config["vocab_size"] - tokenizer.get_vocab_size())
    tokens = [f"<|{secrets.token_hex()}|>" for _ in range(spare + 1)]
    tokenizer.add_special_tokens(tokens)
    return tokens[-1]


class CacheTally:
    """What the engine holds, reckoned from the prompts that it has been sent."""

    def __init__(self, config: dict[str, Any], free_bytes: int) -> None:
        heads = config["num_attention_heads"]
        head_size = config.get("head_dim") or config["hidden_size"] // heads
        numbers = 2 * config["num_hidden_layers"] * (config.get("num_key_value_heads") or heads) * head_size
        self._block_bytes = 2 * numbers * _TOKENS_PER_BLOCK
        self._budget = min(_MOST_BYTES, free_bytes // 2)
        self._held = 0
        self._last_prompt = ""

    def should_empty_before(self, prompt: str, tokens: int) -> bool:
        """Counts the prompt in. Emptying means rereading its shared part, so a new topic is the best time."""
        size = math.ceil(tokens / _TOKENS_PER_BLOCK) * self._block_bytes
        new_topic = len(commonprefix([prompt, self._last_prompt])) < 0.6 * len(prompt)  # noqa: RUF071
        empty = self._held > 0 and self._held + size > self._budget * (0.5 if new_topic else 1)
        self._held = size if empty else self._held + size
        self._last_prompt = prompt
        return empty
