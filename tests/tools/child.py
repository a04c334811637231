"""A server for the tests to spawn: over stdio, or over the transport and port of its arguments."""

import json
import os
import sys

from mcp import types
from mcp.server import MCPServer
from mcp.server.mcpserver import Context

server = MCPServer("child")
READ_ONLY = types.ToolAnnotations(read_only_hint=True)


@server.tool(annotations=READ_ONLY)
def about() -> str:
    print("chatter", file=sys.stderr, flush=True)
    return json.dumps({"pid": os.getpid(), "env": dict(os.environ)})


@server.tool(annotations=READ_ONLY)
def say(chars: int) -> str:
    return "ä" * chars


@server.tool(annotations=READ_ONLY)
def die() -> str:
    print("Error: out of cheese", file=sys.stderr, flush=True)
    os._exit(1)


@server.tool(annotations=READ_ONLY)
async def grow(context: Context) -> str:
    server.add_tool(lambda: "new", name="sprout", annotations=READ_ONLY)
    await context.notify_tools_changed()
    return "grown"


if __name__ == "__main__":
    server.run(sys.argv[1], port=int(sys.argv[2])) if sys.argv[1:] else server.run("stdio")
