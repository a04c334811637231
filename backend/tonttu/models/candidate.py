"""A model that may be asked. Its client is slow to import, and is made only when first needed."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import AbstractAsyncContextManager, aclosing, asynccontextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tonttu.core.gate import Redact
from tonttu.core.model import Chunk, ModelRequest, ModelUnavailable
from tonttu.models.backend import Backend, is_cloud_name
from tonttu.models.queue import ModelQueue
from tonttu.settings import ModelEntry, Settings

if TYPE_CHECKING:
    from tonttu.models.ollama import OllamaModel
    from tonttu.models.ollama_server import OllamaServer
    from tonttu.models.openai.endpoint import EndpointModel

# Seconds of silence before the next model is tried. A local one may be loading, or reading on a CPU.
LOCAL_PATIENCE = 180
REMOTE_PATIENCE = 30
# Describing a model loads nothing, so a server that cannot do it soon is hung.
CARD_PATIENCE = 10


def plain_name(name: str) -> str:
    """Ollama ignores letter case, and takes a name with no tag for the tag `latest`."""
    return name.lower().removesuffix(":latest")


@dataclass
class OllamaHost:
    """What the models in one Ollama share."""

    url: str
    queue: ModelQueue = field(default_factory=ModelQueue)

    @cached_property
    def server(self) -> "OllamaServer":
        from tonttu.models.ollama_server import OllamaServer

        return OllamaServer(self.url)

    async def is_loaded(self, candidate: "Candidate") -> bool:
        return any(
            plain_name(each.name) == plain_name(candidate.entry.name) for each in await self.server.loaded()
        )

    async def close(self) -> None:
        if "server" in vars(self):
            await self.server.close()


@dataclass(eq=False)
class Candidate:
    entry: ModelEntry
    settings: Settings
    host: OllamaHost
    redact: Redact
    is_listed: bool = True
    """False for one that the owner named to `/model`, and not in the settings."""
    suffix: str = ""
    """Tells apart two entries for the same model, such as one for each of two keys."""

    @property
    def label(self) -> str:
        place = f" at {urlsplit(self.entry.url).netloc}" if self.entry.url else ""
        return f"{self.entry.name}{place}{self.suffix}"

    @property
    def is_remote(self) -> bool:
        """Any endpoint counts: even one on this machine may be a relay."""
        return bool(self.entry.url) or is_cloud_name(self.entry.name)

    @cached_property
    def ollama(self) -> "OllamaModel | None":
        if self.entry.url:
            return None
        from tonttu.models.ollama import OllamaModel

        return OllamaModel(self.host.server, self.entry, self._wanted_context, self.settings.keep_alive)

    @cached_property
    def _endpoint(self) -> "EndpointModel":
        from tonttu.models.openai.endpoint import EndpointModel

        return EndpointModel(self.entry, self.label, self._wanted_context, self.redact)

    async def context_tokens(self, *, wait: bool = False) -> int:
        backend = self._backend  # The import is no silence of the server's.
        async with self._heard_within(None if wait else self.entry.timeout or CARD_PATIENCE):
            return await backend.context_tokens()

    def turn(self, request: ModelRequest, *, is_chore: bool = False) -> AbstractAsyncContextManager[None]:
        """To be held around `stream`. A remote model takes none of this machine's time, and has no queue."""
        return nullcontext() if self.is_remote else self.host.queue.turn(request.priority, is_chore=is_chore)

    async def stream(self, request: ModelRequest, *, wait: bool) -> AsyncGenerator[Chunk, None]:
        """With `wait`, silence is borne for as long as the client bears it."""
        async with aclosing(self._backend.stream(request)) as chunks:
            while True:
                async with self._heard_within(None if wait else self._patience):
                    chunk = await anext(chunks, None)
                if chunk is None:
                    return
                yield chunk

    async def close(self) -> None:
        if "_endpoint" in vars(self):
            await self._endpoint.close()

    @property
    def _backend(self) -> Backend:
        return self.ollama or self._endpoint

    @property
    def _wanted_context(self) -> int:
        return self.entry.context_tokens or self.settings.context_tokens

    @property
    def _patience(self) -> float:
        return self.entry.timeout or (REMOTE_PATIENCE if self.is_remote else LOCAL_PATIENCE)

    @asynccontextmanager
    async def _heard_within(self, seconds: float | None) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(seconds):
                yield
        except TimeoutError:
            raise ModelUnavailable(
                f"{self.label} was silent for {seconds:g} s: "
                f"check its server, or raise {self.entry.variable}_TIMEOUT if it is only slow."
            ) from None
