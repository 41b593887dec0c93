"""The chat-completions format, which compatible servers and litellm both speak."""

import re
from collections.abc import Mapping
from typing import Any

from judgekit.outcome import storable
from judgekit.providers.call import CallFailed, Fault, Reply, Request, Usage
from judgekit.providers.faults import is_moderation

PROMPT_CUT = "prompt_cut"

_LIMITS = ("max_tokens", "max_completion_tokens")
_REFUSALS = {
    "temperature": re.compile(r"temperature", re.I),
    "response_format": re.compile(
        r"response.?format|json.?(schema|mode)|structured.?output|guided|grammar", re.I
    ),
    "max_tokens": re.compile(
        r"max_completion_tokens|(unsupported|unknown|unrecognized).{0,40}max_tokens", re.I
    ),
}
_LIMIT_TOO_HIGH = re.compile(
    r"max_(completion_)?tokens\D{0,40}\d+.{0,80}?(at most|>|maximum( is| of)?|<=) ?(?P<most>\d+)", re.I
)
_NO_SYSTEM_ROLE = re.compile(
    r"system (role|messages?|instructions?) (is |are )?not (supported|enabled)", re.I
)
_LEAST_ROOM = 300
# Servers' own words for a reply that did not reach its end.
_UNFINISHED = {
    "length": re.compile(r"length|max_\w*tokens|context_window", re.I),
    "content_filter": re.compile(r"filter|safety|recitation|blocklist|prohibited", re.I),
    "error": re.compile(r"error|abort|cancel|time_?out|insufficient", re.I),
}


class Parameters:
    """What goes beside the messages. judgekit's own choices give way to a model that refuses them; a user's do not."""

    def __init__(self, chosen: Mapping[str, Any], room_to_reason: int = 0) -> None:
        self._chosen = chosen
        self._room_to_reason = room_to_reason
        self.refused: set[str] = set()
        self.most_tokens: int | None = None
        self._room_by_prompt_size: dict[int, int] = {}

    def reply_limit(self, request: Request) -> int:
        limit = request.max_tokens + self._room_to_reason
        if self._room_by_prompt_size:
            limit = min(limit, self._room_by_prompt_size.get(request.most_input_tokens, limit))
        chosen: list[int] = [self._chosen[name] for name in _LIMITS if name in self._chosen]
        return chosen[0] if chosen else min(limit, self.most_tokens or limit)

    def for_request(self, request: Request) -> dict[str, Any]:
        ours: dict[str, Any] = {"temperature": 0}
        if request.schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            ours["response_format"] = {"type": "json_schema", "json_schema": schema}
        sent = {name: value for name, value in ours.items() if name not in self.refused}
        if not self._chosen.keys() & _LIMITS:
            sent[_LIMITS["max_tokens" in self.refused]] = self.reply_limit(request)
        if "system" in self.refused and request.messages[0]["role"] == "system":
            system, user, *rest = request.messages
            sent["messages"] = [user | {"content": f"{system['content']}\n\n{user['content']}"}, *rest]
        return sent | dict(self._chosen)

    def reconsidered(
        self, failed: CallFailed, body: str, request: Request, sent: Mapping[str, Any]
    ) -> CallFailed:
        """The same failure or, if it was over a parameter of ours, one that is worth sending again at once."""
        ours = sent.keys() - self._chosen.keys()
        room = next((sent[name] for name in _LIMITS if name in ours), 0)
        too_high = _LIMIT_TOO_HIGH.search(body)
        if failed.fault is Fault.TOO_LONG and room // 2 >= _LEAST_ROOM and re.search(rf"\b{room}\b", body):
            # vLLM and others count the room kept for the reply against the context.
            self._room_by_prompt_size[request.most_input_tokens] = room // 2
        elif failed.fault is not Fault.REJECTED or is_moderation(body):
            return failed
        elif (
            _NO_SYSTEM_ROLE.search(body)
            and request.messages[0]["role"] == "system"
            and "messages" not in sent
        ):
            self.refused.add("system")
        elif too_high and 0 < int(too_high["most"]) < room:
            self.most_tokens = int(too_high["most"])
        elif refused := [
            name for name, refusal in _REFUSALS.items() if name in ours and refusal.search(body)
        ]:
            self.refused.update(refused)
        elif named := [name for name in self._chosen if name in body]:
            return CallFailed(
                Fault.FATAL, f"The model refuses {named[0]}. Change the judge's parameters. ({failed})"
            )
        else:
            return failed
        return CallFailed(Fault.PARAMETER, str(failed))


def read_completion(body: Mapping[str, Any], request: Request, sent: Mapping[str, Any]) -> Reply:
    choices = body.get("choices")
    choice = (
        _mapping(choices[0]) if isinstance(choices, list) and choices else {"finish_reason": "no_choices"}
    )
    message = _mapping(choice.get("message"))
    text, finish_reason = message.get("content"), _finish_reason(choice)
    if isinstance(text, list):
        text = "".join(str(part.get("text", "")) for part in map(_mapping, text))
    if not text and message.get("refusal"):
        text, finish_reason = message["refusal"], "refusal"
    usage = _usage(_mapping(body.get("usage")))
    if usage and _read_only_part(request, usage, body.get("system_fingerprint") == "fp_ollama"):
        finish_reason = PROMPT_CUT
    # The schema is fixed, so its kind is record enough.
    recorded = {
        name: _mapping(value).get("type") if name == "response_format" else value
        for name, value in sent.items()
    }
    if recorded.pop("messages", None):
        recorded["system_role"] = False
    return Reply(_text(text), _text(finish_reason), _text(body.get("model")), usage, parameters=recorded)


def _finish_reason(choice: Mapping[str, Any]) -> object:
    """Gateways say `stop` for a reason that they do not know, and keep the server's own beside it."""
    native = {**choice, **_mapping(choice.get("provider_specific_fields"))}.get("native_finish_reason")
    said = f"{choice.get('finish_reason')} {native}"
    return next(
        (name for name, words in _UNFINISHED.items() if words.search(said)), choice.get("finish_reason")
    )


def _read_only_part(request: Request, usage: Usage, is_ollama: bool) -> bool:
    """Ollama drops the start of a long prompt in silence. What it read then fills a power of two."""
    tokens = usage.input_tokens
    fills_a_window = tokens >= 2040 and abs(tokens - 2 ** (tokens + 8).bit_length() // 2) <= 8
    characters = sum(len(message["content"]) for message in request.messages)
    return fills_a_window and (is_ollama or characters > 5 * tokens)


def _usage(usage: Mapping[str, Any]) -> Usage | None:
    read, written = _count(usage.get("prompt_tokens")), _count(usage.get("completion_tokens"))
    # No prompt is empty, so 0 is a placeholder for a count that the server did not give.
    if not read:
        return None
    prompt, completion = (
        _mapping(usage.get("prompt_tokens_details")),
        _mapping(usage.get("completion_tokens_details")),
    )
    return Usage(
        read,
        # Gemini and xAI bill reasoning as output, and count it only in the total.
        max(written, _count(usage.get("total_tokens")) - read),
        cache_read_tokens=_count(prompt.get("cached_tokens")),
        cache_write_tokens=_count(
            usage.get("cache_creation_input_tokens") or prompt.get("cache_write_tokens")
        ),
        reasoning_tokens=_count(completion.get("reasoning_tokens")),
    )


def _mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _count(value: object) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 2**53 else 0


def _text(value: object) -> str | None:
    return storable(value) if isinstance(value, str) else None
