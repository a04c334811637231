"""An MCP server whose tool answers with as many bytes as it is asked for. As a program, it speaks stdio."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from itertools import repeat
from typing import Any

_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {"tools": {}},
    "serverInfo": {"name": "big", "version": "1"},
}
_WORDS = b"word " * 20_000


def one_tool(_: int) -> Mapping[str, Any]:
    schema = {"type": "object", "properties": {"bytes": {"type": "integer"}}}
    return {"tools": [{"name": "read", "inputSchema": schema, "annotations": {"readOnlyHint": True}}]}


def answer(
    request: Mapping[str, Any], listing: Callable[[int], Mapping[str, Any]], framing: int = 0
) -> Iterator[bytes]:
    """In pieces, so that a huge one takes no memory here. Its size counts the bytes of `framing` too."""
    given = request.get("params", {})
    results: dict[str, Callable[[], object]] = {
        "initialize": lambda: _HELLO,
        "tools/list": lambda: listing(int(given.get("cursor") or 0)),
        "tools/call": lambda: {"content": [{"type": "text", "text": "@"}]},
    }
    result = results.get(request["method"])
    outcome = {"result": result()} if result else {"error": {"code": -32601, "message": "No such method"}}
    start, is_call, end = (
        json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}).encode().partition(b"@")
    )
    whole, rest = divmod(
        given["arguments"]["bytes"] - len(start + end) - framing if is_call else 0, len(_WORDS)
    )
    yield from (start, *repeat(_WORDS, whole), _WORDS[:rest], end)


if __name__ == "__main__":
    for line in sys.stdin:
        if "id" in (asked := json.loads(line)):
            sys.stdout.buffer.writelines([*answer(asked, one_tool), b"\n"])
            sys.stdout.flush()
