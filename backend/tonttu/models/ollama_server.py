"""Ollama's API, with its failures put into words."""

from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing, contextmanager
from dataclasses import dataclass
from typing import Any, cast

import httpx
import ollama
from pydantic import BaseModel, Field

from tonttu.core.model import ModelSlip, ModelUnavailable
from tonttu.core.text import clip_line
from tonttu.core.tool import Json
from tonttu.models.backend import LONGEST_SILENCE
from tonttu_adapter.keepalive import keepalive

Lines = AsyncGenerator[dict[str, Any], None]


class Refusal(ModelUnavailable):
    def __init__(self, status: int, reason: str) -> None:
        super().__init__(f"Ollama reported an error: {reason.rstrip('.')}.")
        self.status = status
        self.reason = reason


class Card(BaseModel):
    """What `/api/show` says. The library's own type leaves out where the model runs."""

    capabilities: list[str] | None = None
    info: dict[str, Any] | None = Field(None, alias="model_info")
    remote_host: str = ""
    remote_model: str = ""

    @property
    def trained_contexts(self) -> list[int]:
        return [size for key, size in (self.info or {}).items() if key.endswith(".context_length") and size]


class Installed(BaseModel):
    name: str
    size: int = 0
    remote_host: str = ""


class _Listing(BaseModel):
    models: list[Installed] | None = None


@dataclass(frozen=True)
class PullProgress:
    status: str
    completed: int
    total: int


class _Client(ollama.AsyncClient):
    """The library's methods cannot send `truncate`, strip nested schemas, and drop `remote_host`."""

    def __init__(self, url: str) -> None:
        transport = httpx.AsyncHTTPTransport(trust_env=False, socket_options=keepalive())
        super().__init__(url, timeout=httpx.Timeout(LONGEST_SILENCE, connect=3), transport=transport)
        # The library would send OLLAMA_API_KEY from the environment to any host.
        self._client.headers.pop("authorization", None)

    async def fetch(self, path: str, body: Json | None = None) -> Json:
        return await self._request(dict, "POST" if body else "GET", path, json=body)

    async def lines(self, path: str, body: Json) -> Lines:
        return cast(Lines, await self._request(dict, "POST", path, json=body, stream=True))


class OllamaServer:
    def __init__(self, url: str) -> None:
        self.address = str(httpx.URL(url).copy_with(userinfo=b""))
        self._client = _Client(url)

    async def close(self) -> None:
        await self._client.close()  # type: ignore[no-untyped-call]

    async def card(self, model: str) -> Card:
        with self.explained():
            return Card.model_validate(await self._client.fetch("/api/show", {"model": model}))

    async def installed(self) -> list[Installed]:
        return await self._listing("/api/tags")

    async def loaded(self) -> list[Installed]:
        return await self._listing("/api/ps")

    async def unload(self, model: str) -> None:
        with self.explained():
            await self._client.generate(model, keep_alive=0)

    async def chat(self, body: Json) -> Lines:
        """To be read within `explained`."""
        return await self._client.lines("/api/chat", body)

    async def embed(self, model: str, texts: Sequence[str], keep_alive: int) -> list[Sequence[float]]:
        with self.explained():
            reply = await self._client.embed(model, texts, truncate=True, keep_alive=keep_alive)
            return [vector for _, vector in zip(texts, reply.embeddings, strict=True)]

    async def pull(self, model: str) -> AsyncGenerator[PullProgress, None]:
        status = ""
        with self.explained():
            async with aclosing(await self._client.lines("/api/pull", {"model": model})) as lines:
                async for line in lines:
                    status = line.get("status", "")
                    yield PullProgress(status, line.get("completed", 0), line.get("total", 0))
        if status != "success":
            raise ModelUnavailable(f"Ollama broke off the pull of {model}: try again, and it carries on.")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except ollama.ResponseError as error:
            raise Refusal(error.status_code, clip_line(str(error.error), 200)) from error
        except httpx.ReadTimeout as error:
            raise ModelUnavailable(
                f"Ollama was silent for {LONGEST_SILENCE} s: restart it, or choose a smaller model."
            ) from error
        except (ConnectionError, httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ModelUnavailable(
                f"Ollama is not reachable at {self.address}: start it, or set TONTTU_OLLAMA_URL."
            ) from error
        except httpx.TransportError as error:
            raise ModelSlip("Ollama broke off its reply.") from error
        except (ValueError, TypeError, AttributeError, KeyError) as error:
            raise ModelSlip(
                f"What answers at {self.address} is not Ollama: check TONTTU_OLLAMA_URL."
            ) from error

    async def _listing(self, path: str) -> list[Installed]:
        with self.explained():
            return _Listing.model_validate(await self._client.fetch(path)).models or []
