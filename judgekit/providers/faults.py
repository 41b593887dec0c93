"""What a provider's refusal means for the run."""

import math
import os
import re
import time
from email.utils import parsedate_to_datetime

from judgekit.outcome import storable
from judgekit.providers.call import CallFailed, Fault

_QUOTA = re.compile(
    r"insufficient_quota|credit balance|insufficient (credits?|balance|funds)|billing_(hard_limit|not_active)"
    r"|budget has been exceeded|budget_exceeded|reached your specified API usage limits",
    re.I,
)
_TOO_LONG = re.compile(
    r"context.?(length|window|size)|exceed_context|(prompt|input|string|message) (is )?too long|maximum model length"
    r"|too many (input )?tokens|input token count|request too large|reduce the length",
    re.I,
)
_BAD_KEY = re.compile(
    r"api.?key (is )?(not valid|invalid|missing|expired)|(invalid|incorrect|missing)[ \w]* api.?key", re.I
)
_UNKNOWN_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|no such) model|model\b.{0,100}(not found|does not exist)|not a valid model",
    re.I,
)
_MODERATED = re.compile(r"moderation|flagged|content.?(policy|filter)|guardrail", re.I)
# llama.cpp's slots share one context, and it drops every call in hand when they fill it.
_CROWDED = re.compile(r"context size has been exceeded", re.I)
_BUSY = re.compile(r"loading model|model is (currently )?loading|server busy", re.I)
_WAIT_IN_WORDS = re.compile(r"(?:retry|try again) (?:in|after) (\d+(?:\.\d+)?) ?s", re.I)
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD", re.I)
_MESSAGE_LENGTH = 300


def failure(
    status: int, body: str, retry_after: str | None, key_advice: str, key: str | None = None
) -> CallFailed:
    said = f"HTTP {status}: {scrubbed(body, key)}"
    if status == 403 and is_moderation(body):
        return CallFailed(Fault.REJECTED, said)
    if status == 402 or _QUOTA.search(body):
        return CallFailed(
            Fault.FATAL, f"The account's quota is spent. Add credit, or choose another judge. ({said})"
        )
    if status in (401, 403) or (status < 429 and _BAD_KEY.search(body)):
        return CallFailed(Fault.FATAL, f"The provider refused the key. {key_advice} ({said})")
    if status in (404, 405) or status < 400 or (status < 429 and _UNKNOWN_MODEL.search(body)):
        advice = "Check the model's name, and the server's URL, which usually ends in /v1."
        return CallFailed(Fault.FATAL, f"The provider has no such model or address. {advice} ({said})")
    if status in (504, 524) or _CROWDED.search(body):
        return CallFailed(Fault.TIMEOUT, said, seconds_until(retry_after))
    if status == 413 or (status != 429 and _TOO_LONG.search(body)) or "request too large" in body.lower():
        return CallFailed(Fault.TOO_LONG, said)
    if status in (429, 529) or (status == 503 and _BUSY.search(body)):
        in_words = _WAIT_IN_WORDS.search(body)
        return CallFailed(Fault.THROTTLED, said, seconds_until(retry_after or (in_words and in_words[1])))
    if status >= 500 or status in (408, 409, 425):
        return CallFailed(Fault.TRANSIENT, said, seconds_until(retry_after))
    return CallFailed(Fault.REJECTED, said)


def error_text(error: object) -> str | None:
    """What a response's `error` object says. Its other fields are left out, since they can echo the answer."""
    if not (isinstance(error, dict) and error.get("message")):
        return None
    # OpenRouter passes the provider's own error on as `raw`.
    wrapped = error["metadata"].get("raw") if isinstance(error.get("metadata"), dict) else None
    details = dict.fromkeys(map(str, filter(None, [*map(error.get, ("code", "type", "param")), wrapped])))
    return " ".join([str(error["message"]), *(f"[{each}]" for each in details if not each.isdigit())])


def is_moderation(body: str) -> bool:
    """Such a refusal is about one answer, and may quote it, so its other words mean nothing."""
    return bool(_MODERATED.search(body))


def seconds_until(retry_after: str | None) -> float | None:
    """Retry-After is a number of seconds or a date."""
    if not retry_after:
        return None
    try:
        seconds = float(retry_after)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
        except (ValueError, OverflowError):
            return None
    return max(seconds, 0) if math.isfinite(seconds) else None


def scrubbed(message: str, key: str | None = None) -> str:
    """One short line with no key in it: servers echo the key that they refuse."""
    secrets = [value for name, value in os.environ.items() if len(value) >= 8 and _SECRET_NAME.search(name)]
    for secret in sorted(filter(None, [key, *secrets]), key=len, reverse=True):
        message = message.replace(secret.strip(), "[key]")
    return storable(" ".join(message.split())[:_MESSAGE_LENGTH])
