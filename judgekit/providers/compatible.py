"""Any OpenAI-compatible server.

This is one POST on aiohttp rather than the openai SDK, which costs several times the CPU per call, takes
half a second to import, and sends OPENAI_* credentials to whatever address it is given.
"""

import json
import os
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from judgekit.providers.call import CallFailed, Fault, Reply, Request
from judgekit.providers.chat import Parameters, read_completion
from judgekit.providers.faults import error_text, failure, scrubbed

if TYPE_CHECKING:
    from aiohttp import ClientSession


class Compatible:
    _session: "ClientSession | None" = None

    def __init__(self, model: str, api_base: str, key_variable: str, parameters: Parameters) -> None:
        self._model = model
        self._url = f"{api_base}/chat/completions"
        self._key_variable = key_variable
        self._key = os.environ.get(key_variable, "").strip()
        self._parameters = parameters

    async def prepare(self) -> None:
        import aiohttp

        if not (self._key.isascii() and self._key.isprintable()):
            raise CallFailed(
                Fault.FATAL, f"{self._key_variable} holds characters that no key has. Set it again."
            )
        self._faults = (aiohttp.ClientError, OSError)
        self._dropped_midway = (aiohttp.ServerDisconnectedError, aiohttp.ClientPayloadError)
        self._session = aiohttp.ClientSession(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else None,
            # The runner sets both the concurrency and the deadline.
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(),
            proxy=_proxy_for(self._url),
        )

    async def send(self, request: Request) -> Reply:
        assert self._session
        sent = self._parameters.for_request(request)
        payload = {"model": self._model, "messages": request.messages, **sent}
        try:
            # A redirect would take the text, and perhaps the key, somewhere that the user did not name.
            async with self._session.post(self._url, json=payload, allow_redirects=False) as response:
                text = (await response.read()).decode(errors="replace")
        except self._faults as error:
            reason = scrubbed(str(error) or type(error).__name__, self._key)
            fault = Fault.TIMEOUT if isinstance(error, self._dropped_midway) else Fault.TRANSIENT
            raise CallFailed(fault, f"no answer from {self._url}: {reason}") from None
        body = _json_object(text)
        status = response.status if response.status != 200 else _status_within(body)
        if status != 200 or body is None:
            advice = f"Set {self._key_variable} to a key for this server."
            said = error_text(body and body.get("error")) or text
            failed = failure(status, said, response.headers.get("Retry-After"), advice, self._key)
            raise self._parameters.reconsidered(failed, said, request, sent)
        return read_completion(body, request, sent)

    async def close(self) -> None:
        if self._session:
            await self._session.close()


def _proxy_for(url: str) -> str | None:
    """aiohttp's own `trust_env` would also send ~/.netrc's passwords, and proxy the loopback."""
    parts = urlsplit(url)
    host = parts.hostname or ""
    if host in ("localhost", "::1") or host.startswith("127.") or proxy_bypass(host):
        return None
    return getproxies().get(parts.scheme)


def _json_object(text: str) -> dict[str, Any] | None:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return body if isinstance(body, dict) else None


def _status_within(body: dict[str, Any] | None) -> int:
    """Gateways answer 200 with an error inside, or with a page of HTML."""
    if body is None:
        return 502
    error = body.get("error")
    if not error or body.get("choices"):
        return 200
    code = error.get("code") if isinstance(error, dict) else None
    return code if isinstance(code, int) and code >= 400 else 502
