"""An attached MCP server that lists or says too much."""

import json
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import partial

from bench.limits.bed import Bed
from bench.limits.home import OWNER, Home, homelab, one_by_one
from bench.limits.site import Answer, serving
from bench.limits.trial import CUT, Kind, Trial, kept
from tonttu.core.tool import Json, Tool, ToolCall
from tonttu.store.assets import Attachment

Listing = Callable[[int], Json]
"""Gives the page with that number."""

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "big", "version": "1"},
}
_EVENTS, _JSON = "text/event-stream", "application/json"
_PATIENCE_SECONDS = 120


def _answer(listing: Listing, chars: int, media_type: str, _: str, body: bytes) -> Answer:
    request = json.loads(body or "{}")
    if "id" not in request:
        return 202 if body else 405, {}, b""
    results: dict[str, Callable[[], Json]] = {
        "initialize": lambda: _HELLO,
        "tools/list": lambda: listing(int(request.get("params", {}).get("cursor") or 0)),
        "tools/call": lambda: {"content": [{"type": "text", "text": "word " * (chars // 5)}]},
    }
    result = results.get(request["method"])
    outcome = {"result": result()} if result else {"error": {"code": -32601, "message": "No such method"}}
    written = json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome})
    return (
        200,
        {"Content-Type": media_type},
        (f"data: {written}\n\n" if media_type == _EVENTS else written).encode(),
    )


@asynccontextmanager
async def _attached(
    bed: Bed, listing: Listing, chars: int = 0, media_type: str = _EVENTS
) -> AsyncIterator[tuple[Home, list[Tool]]]:
    with serving(partial(_answer, listing, chars, media_type)) as url:
        bed.write("mcp.json", json.dumps({"mcpServers": {"big": {"url": url}}}))
        async with homelab(bed) as home:
            with bed.measured():
                await home.services.registry.attach(_PATIENCE_SECONDS)
            [server] = home.services.registry.attached
            if server.problem:
                raise RuntimeError(server.problem)
            yield home, list(server.tools.values())


def _tool(number: int, schema: Json | None = None) -> Json:
    return {"name": f"read_{number}", "inputSchema": schema or {}, "annotations": {"readOnlyHint": True}}


async def _tools(bed: Bed, size: int) -> str:
    def page(start: int) -> Json:
        end = min(start + 500, size)
        return {"tools": list(map(_tool, range(start, end))), "nextCursor": str(end) if end < size else None}

    async with _attached(bed, page) as (_, tools):
        return kept(len(tools), size)


async def _pages(bed: Bed, size: int) -> str:
    def page(number: int) -> Json:
        return {"tools": [_tool(number)], "nextCursor": str(number + 1) if number + 1 < size else None}

    async with _attached(bed, page) as (_, tools):
        return kept(len(tools), size)


async def _schema(bed: Bed, size: int) -> str:
    bare = {"type": "object", "description": ""}
    schema = bare | {"description": "a" * (size - len(json.dumps(bare)))}
    async with _attached(bed, lambda _: {"tools": [_tool(0, schema)]}) as (_, [tool]):
        return str(tool.hidden_because)


async def _result(media_type: str, bed: Bed, size: int) -> str:
    async with _attached(bed, lambda _: {"tools": [_tool(0)]}, size, media_type) as (home, [tool]):
        with bed.measured():
            result = await home.services.gate.call(OWNER, ToolCall(tool.name, {}))
        return f"{result.record.outcome}: {result.text[:200]}"


async def _named(home: Home, number: int) -> None:
    async with home.services.database.transaction() as db:
        await home.services.assets.attach(db, f"server{number}", Attachment("", ""))


TRIALS = [
    Trial("an MCP server: tools", "tools/listing.MAX_TOOLS", _tools, CUT),
    Trial("an MCP server: pages", "tools/listing.MAX_PAGES", _pages, CUT),
    Trial("an MCP server: a schema", "tools/listing.MAX_SCHEMA_CHARS", _schema, "too large"),
    Trial(
        "an MCP server: an event",
        "tools/capping.MOST_BYTES",
        partial(_result, _EVENTS),
        "^failed",
        Kind.ROUGH,
    ),
    Trial(
        "an MCP server: a JSON answer",
        "tools/capping.MOST_BYTES",
        partial(_result, _JSON),
        "^failed",
        Kind.ROUGH,
    ),
    Trial("an MCP server: names", "store/assets.MOST_ATTACHED", one_by_one(_named), "has had", Kind.COUNT),
]
