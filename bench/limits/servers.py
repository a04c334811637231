"""An attached MCP server that lists or says too much."""

import gzip
import json
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cache, partial
from itertools import chain

from bench.limits import talker
from bench.limits.bed import Bed
from bench.limits.home import OWNER, Home, homelab, one_by_one
from bench.limits.site import Answer, serving
from bench.limits.trial import CUT, Kind, Trial, kept
from tonttu.core.tool import Json, Tool, ToolCall
from tonttu.store.assets import Attachment

Listing = Callable[[int], Json]
"""Gives the page with that number."""

_EVENTS, _JSON = "text/event-stream", "application/json"
_PATIENCE_SECONDS = 120


def _answer(listing: Listing, media_type: str, encoding: str, _: str, body: bytes) -> Answer:
    request = json.loads(body or "{}")
    if "id" not in request:
        return 202 if body else 405, {}, b""
    pieces = talker.answer(request, listing, len("data: ") if media_type == _EVENTS else 0)
    if media_type == _EVENTS:
        pieces = chain([b"data: "], pieces, [b"\n\n"])
    # Each piece is a member of its own, so that a bomb costs this end next to nothing.
    packed = map(cache(gzip.compress), pieces) if encoding == "gzip" else pieces
    return 200, {"Content-Type": media_type, "Content-Encoding": encoding}, b"".join(packed)


@asynccontextmanager
async def _entered(bed: Bed, entry: Json) -> AsyncIterator[tuple[Home, list[Tool]]]:
    bed.write("mcp.json", json.dumps({"mcpServers": {"big": entry}}))
    async with homelab(bed) as home:
        with bed.measured():
            await home.services.registry.attach(_PATIENCE_SECONDS)
        [server] = home.services.registry.attached
        if server.problem:
            raise RuntimeError(server.problem)
        yield home, list(server.tools.values())


@asynccontextmanager
async def _attached(bed: Bed, listing: Listing) -> AsyncIterator[tuple[Home, list[Tool]]]:
    with serving(partial(_answer, listing, _EVENTS, "identity")) as url:
        async with _entered(bed, {"url": url}) as attached:
            yield attached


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


async def _result(entry: Json, bed: Bed, size: int) -> str:
    """A small answer must follow, whatever became of the large one."""
    async with _entered(bed, entry) as (home, [tool]):
        with bed.measured():
            result = await home.services.gate.call(OWNER, ToolCall(tool.name, {"bytes": size}))
        if not (after := await home.services.gate.call(OWNER, ToolCall(tool.name, {"bytes": 200}))).ok:
            raise RuntimeError(after.text)
        return f"{result.record.outcome}: {result.text[:200]}"


async def _result_over_http(media_type: str, encoding: str, bed: Bed, size: int) -> str:
    with serving(partial(_answer, talker.one_tool, media_type, encoding)) as url:
        return await _result({"url": url}, bed, size)


async def _named(home: Home, number: int) -> None:
    async with home.services.database.transaction() as db:
        await home.services.assets.attach(db, f"server{number}", Attachment("", ""))


TRIALS = [
    Trial("an MCP server: tools", "tools/listing.MAX_TOOLS", _tools, CUT),
    Trial("an MCP server: pages", "tools/listing.MAX_PAGES", _pages, CUT),
    Trial("an MCP server: a schema", "tools/listing.MAX_SCHEMA_CHARS", _schema, "too large"),
    *(
        Trial(f"an MCP server: {name}", "tools/capping.MOST_BYTES", attempt, "ask it for less", kind)
        for name, attempt, kind in (
            ("an event", partial(_result_over_http, _EVENTS, "identity"), Kind.ROUGH),
            ("a JSON answer", partial(_result_over_http, _JSON, "identity"), Kind.ROUGH),
            ("a compressed event", partial(_result_over_http, _EVENTS, "gzip"), Kind.SIZE),
            ("a compressed JSON answer", partial(_result_over_http, _JSON, "gzip"), Kind.SIZE),
            (
                "a line over stdio",
                partial(_result, {"command": sys.executable, "args": ["-I", talker.__file__]}),
                Kind.SIZE,
            ),
        )
    ),
    Trial("an MCP server: names", "store/assets.MOST_ATTACHED", one_by_one(_named), "has had", Kind.COUNT),
]
