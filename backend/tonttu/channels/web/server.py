"""Serves the web surface in the service's own event loop."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import AbstractContextManager, asynccontextmanager, nullcontext

import uvicorn

from tonttu.channels.web.app import create_api
from tonttu.channels.web.hub import Hub
from tonttu.channels.web.metrics import Metrics
from tonttu.channels.web.needs import Web
from tonttu.channels.web.turns import Turns
from tonttu.channels.web.widget.lobby import Lobby
from tonttu.core.assistant import Assistant
from tonttu.core.errors import Problem
from tonttu.services import Services

MOST_CONNECTIONS = 800
GRACE_SECONDS = 2


def listen(address: str, port: int) -> socket.socket:
    """The port 0 takes any that is free."""
    try:
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        return socket.create_server((address, port), family=family)
    except OSError as error:
        raise Problem(
            f"Cannot listen on port {port} of {address} ({error.strerror}): "
            "change TONTTU_HTTP_PORT or TONTTU_HTTP_BIND."
        ) from None


class _Server(uvicorn.Server):
    def capture_signals(self) -> AbstractContextManager[None]:  # type: ignore[override]
        """The service decides when to stop."""
        return nullcontext()


class WebChannel:
    def __init__(self, services: Services, assistant: Assistant, listener: socket.socket) -> None:
        # Connections inherit it. Without it, each body waits 40 ms for the acknowledgement of its headers.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._listener = listener
        self.web = Web(
            services,
            Turns(assistant, services.notices.doorbell),
            Hub(services),
            Lobby(services),
            Metrics(services),
            assistant.refreshers,
        )
        self.api = create_api(self.web)

    async def run(self) -> None:
        """Until it is cancelled. The socket stays open, and is the caller's to close."""
        await self.web.metrics.start()
        async with self._serving():
            await self.web.hub.run()

    @asynccontextmanager
    async def _serving(self) -> AsyncIterator[None]:
        proxies = list(self.web.services.settings.trusted_proxies)
        config = uvicorn.Config(
            self.api,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=bool(proxies),
            forwarded_allow_ips=proxies,
            limit_concurrency=MOST_CONNECTIONS + 1,  # It names the first that is refused.
            timeout_graceful_shutdown=GRACE_SECONDS,
        )
        server = _Server(config)
        serving = asyncio.create_task(server.serve([self._listener.dup()]))
        try:
            yield
        finally:
            server.should_exit = True
            self.web.hub.close()
            self.web.lobby.close()
            await self.web.turns.stop()
            await serving
