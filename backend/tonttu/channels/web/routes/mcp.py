"""Tonttu's read-only tools for other agents, over streamable HTTP."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fastapi import APIRouter, Response
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Send
from starlette.types import Scope as AsgiScope

from tonttu.channels.web.credentials import chat_of
from tonttu.channels.web.needs import Reader, WebDep
from tonttu.core.audit import Origin, Outcome
from tonttu.core.message import Source
from tonttu.core.principal import Principal, Role, Scope
from tonttu.core.tool import Tool, ToolCall
from tonttu.services import Services
from tonttu.tools.chooser import FIND_TOOLS

INSTRUCTIONS = "Read-only tools for a homelab. To learn why something is down, call diagnose first."
_READ_ONLY = types.ToolAnnotations(read_only_hint=True)

router = APIRouter(prefix="/api", tags=["mcp"])


@dataclass(frozen=True)
class _Tools:
    services: Services
    agent: Principal

    async def list(
        self, context: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=dict(tool.schema),
                annotations=_READ_ONLY,
            )
            for tool in await self._offered()
        ]
        return types.ListToolsResult(tools=tools)

    async def call(
        self, context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        origin = Origin(self.agent, Source.MODEL, chat_of(self.agent))
        result = await self.services.gate.call(origin, ToolCall(params.name, params.arguments or {}))
        is_refused = result.record.outcome is Outcome.REFUSED
        if is_refused and all(tool.name != params.name for tool in await self._offered()):
            raise MCPError(types.INVALID_PARAMS, result.text)
        return types.CallToolResult(content=[types.TextContent(text=result.text)], is_error=not result.ok)

    async def _offered(self) -> Sequence[Tool]:
        await self.services.registry.adapter.settle()
        return [
            tool
            for tool in await self.services.registry.for_model()
            if tool.read_only and self.agent.may(tool.scope) and tool.name != FIND_TOOLS.name
        ]


class _Exchange(Response):
    """Hands the request to a server of its own, so that no state outlives the check of its key."""

    def __init__(self, tools: _Tools) -> None:
        super().__init__()
        self._server = Server(
            "tonttu", instructions=INSTRUCTIONS, on_list_tools=tools.list, on_call_tool=tools.call
        )

    async def __call__(self, scope: AsgiScope, receive: Receive, send: Send) -> None:
        manager = StreamableHTTPSessionManager(
            self._server, json_response=True, json_cancel_on_disconnect=True, stateless=True
        )
        async with manager.run():
            await manager.handle_request(scope, receive, send)


@router.post("/mcp", include_in_schema=False)
async def mcp(web: WebDep, who: Reader) -> Response:
    """Whatever else its key may do, an agent is no owner here, so the gate lets it propose nothing."""
    await web.catch_up()
    # The scope chat brings only `read_more`, which a result that was cut points to.
    agent = replace(who, role=Role.PROGRAM, scopes=who.scopes - {Scope.ADMIN, Scope.APPROVE} | {Scope.CHAT})
    return _Exchange(_Tools(web.services, agent))
