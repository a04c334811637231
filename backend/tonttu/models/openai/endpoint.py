"""A model at an OpenAI-compatible endpoint."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing, contextmanager

import httpx2

from tonttu.core.gate import Redact
from tonttu.core.model import Chunk, ModelRequest, ModelSlip, ModelUnavailable
from tonttu.core.tool import Json
from tonttu.models.backend import LONGEST_SILENCE
from tonttu.models.openai.refusal import Refusal
from tonttu.models.openai.reply import ReplyReader
from tonttu.models.openai.request import Quirk, quirks_named_in, wire_request
from tonttu.settings import ModelEntry
from tonttu_adapter.keepalive import keepalive

MOST_ERROR_CHARS = 20_000


class EndpointModel:
    def __init__(self, entry: ModelEntry, label: str, context_tokens: int, redact: Redact) -> None:
        self._entry = entry
        self._label = label
        self._context = context_tokens
        self._redact = redact
        self._quirks: set[Quirk] = set()
        headers = {"Authorization": f"Bearer {entry.key.get_secret_value()}"} if entry.key else {}
        try:
            self._client = httpx2.AsyncClient(
                headers=headers, timeout=httpx2.Timeout(LONGEST_SILENCE, connect=5)
            )
        except (ImportError, ValueError) as error:
            raise ModelUnavailable(
                f"{label} cannot be reached through the proxy in the environment: name an http:// one."
            ) from error

    async def close(self) -> None:
        await self._client.aclose()

    async def context_tokens(self) -> int:
        """As set, since the API has no way to ask."""
        return self._context

    async def stream(self, request: ModelRequest) -> AsyncGenerator[Chunk, None]:
        reader = ReplyReader()
        with self._explained():
            async with aclosing(await self._accepted(request)) as response:
                async for event in httpx2.EventSource(response):
                    if event.data.strip() == "[DONE]":
                        reader.finish_reason = reader.finish_reason or "stop"
                        break
                    if event.data:
                        yield reader.read(_unless_error(json.loads(event.data), event.event))
        if reader.finish_reason in (None, "error"):
            raise self._broken_off()
        yield reader.last_chunk()

    async def _accepted(self, request: ModelRequest) -> httpx2.Response:
        """Asks again for as long as each refusal teaches a new quirk."""
        while True:
            quirks = frozenset(self._quirks)
            body = wire_request(self._entry.name, request, self._context, quirks)
            post = self._client.build_request(
                "POST", f"{self._entry.url}/chat/completions", json=body, extensions={"trace": _keep_alive}
            )
            response = await self._client.send(post, stream=True)
            if response.is_success:
                return response
            refusal = Refusal(
                response.status_code, await _start_of(response), response.headers.get("retry-after", "")
            )
            learned = quirks_named_in(refusal.body) - quirks
            if refusal.status not in (400, 422) or refusal.is_overflow or not learned:
                raise refusal
            self._quirks |= learned

    @contextmanager
    def _explained(self) -> Iterator[None]:
        label, url = self._label, f"{self._entry.variable}_URL"
        try:
            yield
        except Refusal as refusal:
            raise refusal.explained(label, self._entry.variable, self._redact) from None
        except httpx2.ReadTimeout as error:
            raise ModelUnavailable(
                f"{label} was silent for {LONGEST_SILENCE} s: check its server."
            ) from error
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            cause = (
                "has a certificate that is not trusted" if "CERTIFICATE" in str(error) else "is not reachable"
            )
            raise ModelUnavailable(f"{label} {cause}: check {url} and the network.") from error
        except (httpx2.SSEError, ValueError, TypeError, AttributeError, LookupError) as error:
            raise ModelUnavailable(
                f"{label} does not stream chat completions: check {url}, which mostly ends in /v1."
            ) from error
        except httpx2.RequestError as error:
            raise self._broken_off() from error

    def _broken_off(self) -> ModelSlip:
        return ModelSlip(f"{self._label} broke off its reply.")


async def _keep_alive(step: str, details: Json) -> None:
    """Set on each new socket, since a client that is given a transport ignores the environment's proxy."""
    if step.endswith(".connect_tcp.complete"):
        for option in keepalive():
            details["return_value"].get_extra_info("socket").setsockopt(*option)


def _unless_error(event: Json, kind: str) -> Json:
    is_error = "error" in (kind, event.get("object"))
    if error := event.get("error") or (is_error and event):
        raise Refusal.in_stream(error)
    return event


async def _start_of(response: httpx2.Response) -> str:
    text = ""
    async with aclosing(response):
        async for piece in response.aiter_text():
            if len(text := text + piece) > MOST_ERROR_CHARS:
                break
    return text
