"""A connection to one MCP server, which comes back by itself when it is lost."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from http import HTTPStatus

import structlog
from mcp import Client, MCPError, types
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from pydantic import ValidationError

from tonttu.core.errors import Problem, Unanswered
from tonttu.core.gate import Redact
from tonttu.core.tool import Json, Tool, ToolOutput
from tonttu.tools.admission import NAME_CHARS, Served, admit, safe_name
from tonttu.tools.capping import too_much
from tonttu.tools.dialling import Attempt
from tonttu.tools.editions import Listing, place_of
from tonttu.tools.listing import list_tools
from tonttu.tools.presets import PRESETS
from tonttu.tools.presets.preset import Identity
from tonttu.tools.results import own_output, plain_output, raw_result
from tonttu.tools.spec import Program, ServerSpec

CONNECT_SECONDS = 10
SPAWN_SECONDS = 90  # `npx` and `uvx` download a server before its first start.
WANTED_SECONDS = 25
SECOND_CHANCE_SECONDS = 3
HOST_CHANCE_SECONDS = 0.3
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 120.0
RELIST_SECONDS = 300
RESUBSCRIBE_SECONDS = 30
# These come with HTTP 400, from a server that is well and has not run the tool.
_TURNED_DOWN = (types.INVALID_PARAMS, types.HEADER_MISMATCH, types.MISSING_REQUIRED_CLIENT_CAPABILITY)

log = structlog.get_logger()


class Connection:
    """Connects on first use. A task of its own holds the client, since the SDK's failures end that task."""

    def __init__(
        self, spec: ServerSpec, redact: Redact, observe: Callable[[Listing], Awaitable[None]]
    ) -> None:
        self.spec = spec
        self.preset = spec.preset
        self.tools: Mapping[str, Tool] = {}
        """Hidden ones too. A server that is down keeps those that it last listed."""
        self.problem: str | None = None
        self.on_connect: Callable[[], None] = lambda: None
        self._is_retired = False
        self._redact = redact
        self._observe = observe
        self._listing = asyncio.Lock()
        self._served: Mapping[str, Served] = {}
        self._client: Client | None = None
        self._holder: asyncio.Task[None] | None = None
        self._settled = asyncio.Event()
        self._changed = asyncio.Event()
        self._attempt = Attempt(self._changed.set)
        self._started_at = self._failed_at = -math.inf
        self._pause = 0.0
        self._is_unreachable = False
        """The last attempt never connected, so the next is not worth a long wait."""

    @property
    def is_up(self) -> bool:
        return self._client is not None

    @property
    def trouble(self) -> str | None:
        """Why it cannot be used right now."""
        starting = f"{self.spec.title} has not answered yet: try again soon, or {self.spec.cure}"
        return None if self.is_up else self.problem or starting

    def may_have(self, tool: str) -> bool:
        """True too until it has said what it has."""
        return tool in self.tools or not (self.tools or self.is_up)

    def name_of(self, listed_name: str) -> str:
        """The name by which the gate knows one of this server's tools."""
        return safe_name(self.spec.prefix + listed_name, NAME_CHARS)

    async def settle(self) -> None:
        """For one who needs this very server. One that was down a moment ago gets only a short chance."""
        if self._holder and self._settled.is_set() and not self.is_up:
            await asyncio.wait([self._holder])  # The old client is still closing.
        if self._is_retired:
            return
        self._start()
        if self._is_unreachable and self.spec.is_remote:
            # Nobody waits for a host that is known to be gone. The attempt goes on without them.
            await self._wait(self._started_at + HOST_CHANCE_SECONDS - time.monotonic())
        else:
            is_doubtful = self._is_unreachable and not self.spec.is_own
            await self._wait(SECOND_CHANCE_SECONDS if is_doubtful else WANTED_SECONDS)

    async def verify(self) -> None:
        """Lists again, since a server may change its tools, or go away over HTTP, and leave no sign."""
        if client := self._client:
            try:
                async with asyncio.timeout(SECOND_CHANCE_SECONDS):
                    await self._list(client)
            except MCPError:
                await self._drop(client)
            except TimeoutError:
                return  # It may only be busy.
        if self._holder and not self.is_up and (client or self._holder.done()):
            await self.settle()

    async def check(self) -> None:
        """Finds out whether a server that seems to be up is still there. One that has frozen is not."""
        if client := self._client:
            try:
                async with asyncio.timeout(CONNECT_SECONDS):
                    await list_tools(client)
            except (MCPError, TimeoutError):
                await self._drop(client)

    async def glance(self, seconds: float) -> None:
        """For one who can do without it: waits in an attempt's first seconds, and never if it is down."""
        if time.monotonic() >= self._failed_at + self._pause:
            self._start()
        if not self.problem:
            await self._wait(self._started_at + seconds - time.monotonic())

    async def keep_connected(self) -> None:
        while True:
            await asyncio.wait([self._start()])
            await asyncio.sleep(max(self._pause, FIRST_PAUSE_SECONDS))

    async def call(self, tool: Tool, arguments: Json) -> ToolOutput:
        served = self._served.get(tool.name) or Served(tool, tool.name)
        try:
            result = await self._send(served, tool, arguments)
        except Unanswered:
            if not tool.read_only:
                raise
            result = await self._send(served, tool, arguments)
        if self.spec.is_own:
            return own_output(result)
        raw = raw_result(result)
        return served.shape(arguments, raw) if served.shape else plain_output(raw)

    async def close(self) -> None:
        if holder := self._holder:
            self._client = None
            if not holder.cancelling():  # A second cancel would cut short the ending of a child.
                holder.cancel()
            await asyncio.wait([holder])

    async def retire(self) -> None:
        """Closes it for good, so that a call which was under way does not dial again."""
        self._is_retired, self.problem = True, f"{self.spec.title} has been removed."
        await self.close()

    async def _send(self, served: Served, approved: Tool, arguments: Json) -> types.CallToolResult:
        await self.settle()
        if not (client := self._client):
            raise Problem(self.trouble)
        # A new connection may have brought a list on which the tool is no longer harmless.
        current = self.tools.get(served.tool.name)
        if not current or current.hidden_because or current.read_only != approved.read_only:
            raise Problem(f"{self.spec.title} no longer offers {served.tool.name}.")
        if current.digest != approved.digest:
            raise Problem(f"{current.name} has just changed, so it was not called: see /review.")
        meta = dict(await self.spec.call_meta(self.spec.host)) if self.spec.call_meta else None
        attempt = self._attempt
        try:
            return await client.call_tool(served.listed_name, dict(arguments), meta=meta)  # type: ignore[arg-type]
        except asyncio.CancelledError:
            # Its stream may be dead, which a listing finds out. A write may only be slow, and is left to end.
            if approved.read_only:
                self._changed.set()
            raise
        except (ValidationError, RuntimeError) as error:
            raise Problem(f"{self.spec.title} sent an answer that cannot be read.") from error
        except MCPError as error:
            raise await self._failure(error, current, client, attempt) from error

    async def _failure(self, error: MCPError, tool: Tool, client: Client, attempt: Attempt) -> Problem:
        """Drops the connection too, if that is what failed."""
        is_lost = isinstance(error, ConnectionClosedError | SessionNotFoundError)
        if attempt.has_overflowed:
            if is_lost:
                await self._drop(client)
            # A read is not tried again, as it would only bring as much. A write may have run.
            failure = Problem if tool.read_only else Unanswered
            return failure(f"{tool.name} failed: {too_much()}, so ask it for less.")
        if not is_lost and (not attempt.status or error.code in _TURNED_DOWN):
            return Problem(f"{tool.name} failed: {error.message}")
        cause = attempt.cause(error, self._redact)
        if attempt.status == HTTPStatus.TOO_MANY_REQUESTS:
            return Problem(f"{self.spec.title} is busy ({cause}): try again in a few minutes.")
        await self._drop(client)
        return Unanswered(f"{self.spec.title} failed ({cause}): {self.spec.cure}")

    async def _drop(self, client: Client) -> None:
        if client is self._client:
            await self.close()

    def _start(self) -> asyncio.Task[None]:
        if not self._holder or self._holder.done():
            self._settled.clear()
            self._started_at = time.monotonic()
            self._attempt = Attempt(self._changed.set)
            self._holder = asyncio.create_task(self._hold())
        return self._holder

    async def _wait(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._settled.wait()

    async def _hold(self) -> None:
        seconds = SPAWN_SECONDS if isinstance(self.spec.way, Program) else CONNECT_SECONDS
        try:
            async with (
                asyncio.timeout(seconds) as deadline,
                self._attempt.open(self.spec.way, self.preset) as client,
            ):
                self._changed.clear()
                # A server that has answered is there, if slow, as n8n is while its telemetry is blocked.
                deadline.reschedule(asyncio.get_running_loop().time() + max(seconds, WANTED_SECONDS))
                await self._list(client)
                deadline.reschedule(None)
                self._client, self.problem, self._is_unreachable = client, None, False
                self._settled.set()
                self.on_connect()
                try:
                    await (asyncio.Future() if self.spec.is_own else self._follow(client))
                finally:
                    self._client = None
        except Exception as error:  # noqa: BLE001 - each transport fails in ways of its own
            self._record_failure(error)
        finally:
            self._settled.set()

    async def _follow(self, client: Client) -> None:
        """Lists again on a change, and now and then, which also finds a server that died in silence."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._subscribe(client))
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(RELIST_SECONDS):
                        await self._changed.wait()
                self._changed.clear()
                async with asyncio.timeout(WANTED_SECONDS):
                    await self._list(client)
                self._pause = 0
                await asyncio.sleep(FIRST_PAUSE_SECONDS)

    async def _subscribe(self, client: Client) -> None:
        """Newer servers announce changes only to those who ask, on a stream that a proxy may end."""
        with suppress(ListenNotSupportedError):
            while (tools := client.server_capabilities.tools) and tools.list_changed:
                with suppress(SubscriptionLost, MCPError):
                    async with client.listen(tools_list_changed=True) as changes:
                        async for _ in changes:
                            self._changed.set()
                await asyncio.sleep(RESUBSCRIBE_SECONDS)
                self._changed.set()  # Nothing was announced meanwhile.

    async def _list(self, client: Client) -> None:
        async with self._listing:  # Or an older list could overtake a newer.
            listing = await list_tools(client)
            if not (self.preset or self.spec.is_own):
                name = client.server_info.name if client.server_info else ""
                identity = Identity(name, frozenset(tool.name for tool in listing))
                self.preset = next((preset for preset in PRESETS if preset.recognises(identity)), None)
            admitted = await asyncio.to_thread(admit, self.spec, self.preset, listing, self._redact)
            served = {each.tool.name: each for each in admitted}
            if not self.spec.is_own:
                defined = [(each.tool, each.definition) for each in served.values()]
                preset = self.preset.name if self.preset else ""
                await self._observe(Listing(self.spec.name, place_of(self.spec), preset, defined))
            self._served, self.tools = served, {name: each.tool for name, each in served.items()}

    def _record_failure(self, error: Exception) -> None:
        cause = self._attempt.cause(error, self._redact)
        problem = f"{self.spec.title} cannot be reached ({cause}): {self.spec.cure}"
        if problem != self.problem:
            log.warning(problem)
        self.problem, self._failed_at = problem, time.monotonic()
        self._is_unreachable = not self._settled.is_set()
        self._pause = min(self._pause * 2 or FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS)
