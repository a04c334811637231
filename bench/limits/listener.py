"""The real web channel, on a loopback port."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

import httpx

from bench.limits.bed import Bed
from bench.limits.home import OWNER, Home, homelab
from bench.limits.trial import Attempt
from tonttu.channels.web.server import WebChannel, listen
from tonttu.core.principal import Scope
from tonttu.features.access.keys import Keys


@dataclass(frozen=True)
class Listener:
    home: Home
    channel: WebChannel
    client: httpx.AsyncClient
    """Has no key of its own."""
    key: dict[str, str]

    async def send(
        self, method: str, path: str, body: str = "", headers: dict[str, str] | None = None
    ) -> str:
        """With the key, unless other headers are given."""
        sent = {"Content-Type": "application/json", **(self.key if headers is None else headers)}
        with self.home.bed.measured():
            response = await self.client.request(method, path, content=body, headers=sent)
        if response.is_server_error:
            raise RuntimeError(f"{response.status_code} from {path} for {body:.40}")
        return f"{response.status_code} {response.text[:200]}"


def listening(act: Callable[[Listener, int], Awaitable[str]]) -> Attempt:
    """A request may name its sender's address, as a proxy's would."""

    async def attempt(bed: Bed, size: int) -> str:
        with listen("127.0.0.1", 0) as port:
            url = f"http://127.0.0.1:{port.getsockname()[1]}"
            os.environ.update(TONTTU_HTTP_PORT=url.rpartition(":")[2], TONTTU_TRUSTED_PROXIES="127.0.0.1")
            client = httpx.AsyncClient(
                base_url=url, trust_env=False, verify=False, timeout=None, limits=httpx.Limits()
            )
            async with homelab(bed) as home, client:
                scopes = [Scope.CHAT, Scope.HOMELAB, Scope.ALERTS, Scope.ADMIN]
                _, key = await Keys(home.services.database, home.clock).create(OWNER, "bench", scopes)
                channel = WebChannel(home.services, home.app.assistant, port)
                serving = asyncio.create_task(channel.run())
                await client.get("/healthz", headers={"Connection": "close"})
                try:
                    return await act(
                        Listener(home, channel, client, {"Authorization": f"Bearer {key}"}), size
                    )
                finally:
                    serving.cancel()
                    await asyncio.wait([serving])

    return attempt
