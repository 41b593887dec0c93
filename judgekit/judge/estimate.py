"""What a run would cost, without a call."""

from dataclasses import dataclass
from os.path import commonprefix

from judgekit.providers.call import Request, Usage
from judgekit.providers.connect import Connection

CHARACTERS_PER_TOKEN = 4
# The embedded model takes about as long to write one token as to read this many.
_READ_PER_TOKEN_WRITTEN = 7


class NotAsked(Exception):
    """A dry run has come to a call, and can follow this answer no further."""


@dataclass
class Estimate:
    """Of first attempts: re-asks and escalations cannot be foreseen."""

    answers: int = 0
    """Those that need a call."""
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = 0.0
    usd_at_most: float | None = 0.0
    embedded_seconds: float = 0.0


class Estimator:
    def __init__(self) -> None:
        self.estimate = Estimate()
        self._embedded_calls = 0
        self._embedded_tokens = 0
        self._last_prompt = ""

    def add(self, connection: Connection, request: Request, reply_tokens: int | None = None) -> None:
        prompt = "".join(message["content"] for message in request.messages)
        # A reply takes about a tenth of the room that it is given.
        usage = Usage(len(prompt) // CHARACTERS_PER_TOKEN, reply_tokens or max(request.max_tokens // 10, 1))
        estimate = self.estimate
        estimate.calls += 1
        estimate.input_tokens += usage.input_tokens
        estimate.output_tokens += usage.output_tokens
        if connection.pricing and estimate.usd is not None and estimate.usd_at_most is not None:
            estimate.usd += connection.pricing(usage)
            estimate.usd_at_most += connection.largest_cost(request) or 0
        else:
            estimate.usd = estimate.usd_at_most = None
        if connection.judge.is_embedded:
            self._add_embedded(prompt, reply_tokens or 0)

    def _add_embedded(self, prompt: str, written: int) -> None:
        from judgekit.providers.embedded import estimate_seconds

        unread = len(prompt) - len(commonprefix([prompt, self._last_prompt]))  # noqa: RUF071
        self._last_prompt = prompt
        self._embedded_calls += 1
        self._embedded_tokens += unread // CHARACTERS_PER_TOKEN + written * _READ_PER_TOKEN_WRITTEN
        self.estimate.embedded_seconds = estimate_seconds(self._embedded_tokens, self._embedded_calls)
