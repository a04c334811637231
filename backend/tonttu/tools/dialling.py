"""Opening a client over each transport, and saying why that failed."""

import asyncio
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from http import HTTPStatus

import httpx2
from mcp import Client, MCPError, StdioServerParameters, types
from mcp.client.sse import sse_client
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from tonttu.core.gate import Redact
from tonttu.core.text import clip, clip_line
from tonttu.tools.capping import MOST_BYTES, cap_body, capped_encoding, too_much
from tonttu.tools.listing import mend_listing
from tonttu.tools.pinned import pinned_transport, plain_cause
from tonttu.tools.presets.preset import Preset
from tonttu.tools.spec import Address, InProcess, Program
from tonttu_adapter.keepalive import keepalive

_KEPT_STDERR_BYTES = 32_000
_LAST_LINES = 3
_CAUSE_CHARS = 300
# A proxy that compresses a stream of events may hold them back.
_UNCOMPRESSED = {"Accept-Encoding": "identity"}
# How a server that speaks only SSE answers the first POST.
_NOT_STREAMABLE = (400, 404, 405)
_MEANINGS = {
    401: "its token is missing or wrong",
    403: "the token or this host is not allowed",
    404: "no MCP endpoint is at that path, or it is switched off",
    421: "it does not accept that host name",
    429: "it wants fewer requests",
}


class Attempt(asyncio.Protocol):
    """One connection, and the clues to its failure that the SDK drops: the HTTP status, and stderr."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        """`on_change` is called when the tools are worth listing again."""
        self._on_change = on_change
        self._stderr = b""
        self._is_sse = self._is_pinned = False
        self.status: int | None = None
        """Of the last request, if it was turned down."""
        self.has_overflowed = False
        """The answer to the last request was too large."""

    def open(
        self, way: Program | Address | InProcess, preset: Preset | None
    ) -> AbstractAsyncContextManager[Client]:
        client = partial(
            Client,
            mode="legacy" if preset and preset.legacy_handshake else "auto",
            message_handler=self._notice,
            validate_tool_results=False,
            middleware=[mend_listing],
            cache=None,
        )
        match way:
            case InProcess():
                return client(way.build())
            case Program():
                return self._spawn(way, preset, client)
            case Address():
                self._is_pinned = way.pin is not None
                return self._dial(way, client)

    def cause(self, error: BaseException, redact: Redact) -> str:
        error = _innermost(error)
        if _is_of_another_version(error):
            return "it speaks no version of MCP that this Tonttu does"
        if self.has_overflowed:
            return too_much()
        if self.status:
            phrase = next((status.phrase for status in HTTPStatus if status == self.status), "")
            return ", ".join(filter(None, [f"HTTP {self.status} {phrase}", _MEANINGS.get(self.status)]))
        if self._is_pinned and (plain := plain_cause(error)):
            return plain
        cause = "no answer" if isinstance(error, TimeoutError) else str(error) or type(error).__name__
        cause = clip_line(redact(cause[:_KEPT_STDERR_BYTES]), _CAUSE_CHARS)
        lines = [line.strip() for line in redact(self._stderr.decode(errors="replace")).splitlines()]
        lines = [line for line in lines if line and not line.startswith("at ")]  # Node's stack frames
        telling = [line for line in lines if "error" in line.lower()][-1:] or lines[-_LAST_LINES:]
        return f"{cause}; it printed: {clip(' '.join(telling), _CAUSE_CHARS)}" if telling else cause

    def data_received(self, data: bytes) -> None:
        self._stderr += data
        if len(self._stderr) > _KEPT_STDERR_BYTES:
            # Whole lines only, since redaction would not know half a secret.
            self._stderr = self._stderr[-_KEPT_STDERR_BYTES:].partition(b"\n")[2]

    def eof_received(self) -> None:
        self._on_change()

    @asynccontextmanager
    async def _spawn(
        self, program: Program, preset: Preset | None, client: Callable[..., Client]
    ) -> AsyncIterator[Client]:
        env = {**program.env, **(preset.env if preset else {})}
        child = StdioServerParameters(
            command=program.command,
            args=list(program.args),
            env=env,
            cwd=program.folder,
            encoding=capped_encoding(self._note_flood),
            encoding_error_handler="replace",
        )
        reading, writing = os.pipe()
        with os.fdopen(reading, "rb") as source, os.fdopen(writing, "w") as stderr:
            pipe, _ = await asyncio.get_running_loop().connect_read_pipe(lambda: self, source)
            try:
                async with client(stdio_client(child, errlog=stderr)) as connected:
                    stderr.close()  # Only the child holds the pipe now, so its end is the child's end.
                    yield connected
            finally:
                pipe.close()

    @asynccontextmanager
    async def _dial(self, address: Address, client: Callable[..., Client]) -> AsyncIterator[Client]:
        def http(**_: object) -> httpx2.AsyncClient:
            return httpx2.AsyncClient(
                headers={**_UNCOMPRESSED, **address.headers},
                timeout=httpx2.Timeout(30, connect=5, read=None),
                event_hooks={"request": [self._forget_excess], "response": [self._note_status, self._cap]},
                trust_env=False,
                transport=_transport(address),
            )

        async with AsyncExitStack() as stack:
            connected = None
            if not address.is_sse:
                session = await stack.enter_async_context(http())
                transport = streamable_http_client(
                    address.url, http_client=session, max_sse_event_size=MOST_BYTES
                )
                try:
                    connected = await stack.enter_async_context(client(transport))
                except Exception as error:
                    if self.status not in _NOT_STREAMABLE or _is_of_another_version(_innermost(error)):
                        raise
            if not connected:
                self._is_sse = True
                transport = sse_client(
                    address.url,
                    httpx_client_factory=http,  # type: ignore[arg-type]
                    max_sse_event_size=MOST_BYTES,
                )
                connected = await stack.enter_async_context(client(transport, mode="legacy"))
            yield connected

    async def _note_status(self, response: httpx2.Response) -> None:
        """A streamable server may turn down its optional GET stream, which is no failure."""
        if response.request.method == "POST" or (self._is_sse and response.status_code != 405):
            self.status = response.status_code if response.is_error else None

    async def _forget_excess(self, _: httpx2.Request) -> None:
        self.has_overflowed = False

    async def _cap(self, response: httpx2.Response) -> None:
        cap_body(response, self._note_excess)

    def _note_excess(self) -> None:
        self.has_overflowed = True

    def _note_flood(self) -> None:
        """Nothing more is read from the program. If no call waits for it, a listing finds that out."""
        self._note_excess()
        self._on_change()

    async def _notice(self, message: object) -> None:
        if isinstance(message, types.ToolListChangedNotification):
            self._on_change()


def _innermost(error: BaseException) -> BaseException:
    return _innermost(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _is_of_another_version(error: BaseException) -> bool:
    return isinstance(error, MCPError) and error.code == types.UNSUPPORTED_PROTOCOL_VERSION


def _transport(address: Address) -> httpx2.AsyncHTTPTransport:
    if address.pin:
        return pinned_transport(address.pin)
    return httpx2.AsyncHTTPTransport(trust_env=False, socket_options=keepalive())
