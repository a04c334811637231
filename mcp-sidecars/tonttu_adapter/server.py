"""The MCP server. Building it touches nothing; Docker is first called by a tool."""

import logging
import traceback
from typing import Any

from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server

from tonttu_adapter.changes.planning import PLAN_CHANGE
from tonttu_adapter.changes.schema import PROTECTED_META
from tonttu_adapter.changes.writes import WRITE_TOOLS
from tonttu_adapter.checks.backups import NEWEST_FILE
from tonttu_adapter.checks.routes import TRAEFIK_ROUTES
from tonttu_adapter.context import Context
from tonttu_adapter.docker.engine import Engine
from tonttu_adapter.docker.secrets import SecretIndex
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.hygiene.origins import IMAGE_ORIGINS
from tonttu_adapter.hygiene.security import SECURITY_RISKS
from tonttu_adapter.metrics.reading import READ_METRICS
from tonttu_adapter.metrics.survey import SURVEY_SPACE
from tonttu_adapter.patching.names import WRITES
from tonttu_adapter.schema import PRIVATE_META, SUBJECT_META, Failure
from tonttu_adapter.settings import AdapterSettings
from tonttu_adapter.tools import activity, causes, containers, host, logs, resources, secrets
from tonttu_adapter.tools.system import SYSTEM_TOOLS
from tonttu_adapter.tools.tool import Result, Tool
from tonttu_adapter.watching.events import AWAIT_EVENTS
from tonttu_adapter.watching.snapshots import CONTAINER_SNAPSHOTS

__all__ = ["TOOLS", "AdapterSettings", "build_server"]

TOOLS: tuple[Tool[Any], ...] = (
    causes.DIAGNOSE,
    containers.LIST_CONTAINERS,
    containers.INSPECT_CONTAINER,
    logs.CONTAINER_LOGS,
    activity.CONTAINER_STATS,
    activity.DOCKER_EVENTS,
    host.HOST_STATUS,
    *SYSTEM_TOOLS,
    resources.LIST_IMAGES,
    resources.LIST_VOLUMES,
    resources.LIST_NETWORKS,
    resources.DOCKER_DISK_USAGE,
    SECURITY_RISKS,
    IMAGE_ORIGINS,
    READ_METRICS,
    SURVEY_SPACE,
    secrets.SECRET_FINGERPRINTS,
    AWAIT_EVENTS,
    CONTAINER_SNAPSHOTS,
    causes.POST_MORTEM,
    PLAN_CHANGE,
    NEWEST_FILE,
    TRAEFIK_ROUTES,
)

_READ_ONLY = types.ToolAnnotations(read_only_hint=True, open_world_hint=False)
_WRITE = types.ToolAnnotations(read_only_hint=False, open_world_hint=False)
_log = logging.getLogger(__name__)


def build_server(settings: AdapterSettings | None = None) -> Server[Any]:
    adapter = _Adapter(settings or AdapterSettings())
    return Server("tonttu-adapter", on_list_tools=adapter.list_tools, on_call_tool=adapter.call_tool)


class _Adapter:
    def __init__(self, settings: AdapterSettings) -> None:
        self._settings = settings
        self._engine = Engine(settings.docker_host, settings.docker_timeout, settings.write_host)
        self._secrets = SecretIndex(self._engine)
        tools = (*TOOLS, *WRITE_TOOLS) if settings.actions == "ask" else TOOLS
        tools = tools if settings.docker else ()
        if settings.repo:
            from tonttu_adapter.patching.tools import change_tools
            from tonttu_adapter.repo.tools import REPO_TOOLS  # Others need not wait for these imports.

            tools += (*REPO_TOOLS, *change_tools(takes_writes=settings.actions == "ask"))
        self._tools = {tool.name: tool for tool in tools}
        self._listing = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=tool.input_schema(),
                annotations=_WRITE if tool in WRITE_TOOLS or tool.name in WRITES else _READ_ONLY,
            )
            for tool in tools
        ]

    async def list_tools(
        self, request: ServerRequestContext[Any], params: types.PaginatedRequestParams | None
    ) -> types.ListToolsResult:
        return types.ListToolsResult(tools=self._listing)

    async def call_tool(
        self, request: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if not (tool := self._tools.get(params.name)):
            raise MCPError(types.INVALID_PARAMS, f"There is no tool called {params.name[:80]}.")
        try:
            return _reply(await self._run(tool, params))
        except AdapterError as error:
            return self._failure(error)
        except Exception as error:  # noqa: BLE001 - the error's own text may quote Docker's unredacted reply
            _log.error("%s failed: %s", params.name, _whereabouts(error))
            message = (
                f"The adapter failed in {params.name} ({type(error).__name__}); please report this as a bug."
            )
            return self._failure(AdapterError("unavailable", message))

    async def _run(self, tool: Tool[Any], params: types.CallToolRequestParams) -> Result:
        private, protected = _names(params, PRIVATE_META), _names(params, PROTECTED_META)
        context = Context(self._settings, self._engine, self._secrets, private, protected)
        return await tool.call(context, params.arguments or {})

    def _failure(self, error: AdapterError) -> types.CallToolResult:
        message = self._secrets.redactor.redact(str(error))
        failure = Failure(kind=error.kind, message=message, candidates=error.candidates)
        return _reply(Result(message, failure), is_error=True)


def _names(params: types.CallToolRequestParams, key: str) -> frozenset[str]:
    names = dict(params.meta or {}).get(key, [])
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise AdapterError("invalid", f"{key} must be a list of names.")
    return frozenset(names)


def _whereabouts(error: Exception) -> str:
    return f"{type(error).__name__}\n{''.join(traceback.format_tb(error.__traceback__))}"


def _reply(result: Result, *, is_error: bool = False) -> types.CallToolResult:
    return types.CallToolResult(
        content=[types.TextContent(type="text", text=result.text)],
        structured_content=result.data.model_dump(mode="json"),
        is_error=is_error,
        _meta={SUBJECT_META: result.subject} if result.subject else None,
    )
