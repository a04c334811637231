"""Reading a server's list of tools, so that a flaw in one costs only that one."""

import json
import re
from functools import lru_cache
from typing import Any

from mcp import Client, types
from mcp.client import MCPMessage, SendNext

from tonttu.core.schema import fields_of
from tonttu.core.text import clip
from tonttu.core.tool import Json

MAX_PAGES = 200
MAX_TOOLS = 2000
MAX_SCHEMA_CHARS = 100_000

_UNREADABLE = {"type": "object", "x-tonttu-unreadable": True}
_WARY_HINTS = {"readOnlyHint": False, "idempotentHint": False, "destructiveHint": True, "openWorldHint": True}
_REFERENCE = re.compile(r'"\$ref": ("(?:[^"\\]|\\.)*")')


async def list_tools(client: Client) -> list[types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursors: list[str | None] = [None]
    while len(cursors) <= MAX_PAGES and len(tools) < MAX_TOOLS:
        page = await client.list_tools(cursor=cursors[-1])
        tools |= {tool.name: tool for tool in page.tools}
        # An empty cursor is a cursor. A server that means "no more" by it starts over, which is harmless.
        if page.next_cursor in cursors:
            break
        cursors.append(page.next_cursor)
    return [*tools.values()][:MAX_TOOLS]


async def mend_listing(message: MCPMessage[Any], send: SendNext) -> dict[str, Any]:
    """The SDK would turn down the whole list for one malformed tool."""
    result = await send(message)
    if message.method != "tools/list" or not isinstance(tools := result.get("tools"), list):
        return result
    named = [tool for tool in tools if isinstance(tool, dict) and isinstance(tool.get("name"), str)]
    return result | {"tools": [_mended(tool) for tool in named]}


def schema_fault(schema: Json) -> str:
    """Why arguments cannot be checked against a schema, if that is so."""
    if schema == _UNREADABLE:
        return "its schema is not that of an object with named fields"
    written = json.dumps(schema)
    return "its schema is too large" if len(written) > MAX_SCHEMA_CHARS else _checked(written)


def _mended(tool: Json) -> Json:
    words = {key: tool[key] for key in ("name", "title", "description") if isinstance(tool.get(key), str)}
    schema = _mended_schema(tool.get("inputSchema") or {})
    return words | {"annotations": _mended_hints(tool.get("annotations")), "inputSchema": schema}


def _mended_hints(given: object) -> Json:
    """A hint that is no boolean is read in the way that trusts the tool least."""
    if not isinstance(given, dict):
        return {}
    title = {"title": given["title"]} if isinstance(given.get("title"), str) else {}
    return title | {
        hint: given[hint] if isinstance(given[hint], bool) else wary
        for hint, wary in _WARY_HINTS.items()
        if given.get(hint) is not None
    }


def _mended_schema(given: object) -> Json:
    if not isinstance(given, dict):
        return _UNREADABLE
    # PHP and Go write an empty object or list as `[]` or `null`.
    schema = {"type": "object"} | {key: value for key, value in given.items() if value not in (None, [])}
    properties: Any = schema.get("properties", {})
    required: Any = schema.get("required", [])
    if not (
        schema["type"] == "object"
        and isinstance(schema.get("$schema", ""), str)
        and isinstance(properties, dict)
        and all(isinstance(field, dict | bool) for field in properties.values())
        and isinstance(required, list)
        and all(isinstance(name, str) for name in required)
    ):
        return _UNREADABLE
    fields = {name: _mended_field(field) for name, field in properties.items()}
    return schema | ({"properties": fields} if fields else {})


def _mended_field(field: Json | bool) -> Json:
    if isinstance(field, bool):
        return {} if field else {"not": {}}
    return {key: value for key, value in field.items() if (key, value) != ("properties", [])}


@lru_cache(maxsize=MAX_TOOLS)
def _checked(written: str) -> str:
    from jsonschema import SchemaError, validators
    from referencing import Registry
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    schema = json.loads(written)
    try:
        validators.validator_for(schema).check_schema(schema)
        resolver = Registry().resolver_with_root(DRAFT202012.create_resource(schema))
        for reference in set(_REFERENCE.findall(written)):
            target = resolver.lookup(json.loads(reference)).contents
            validators.validator_for(schema).check_schema(target)
        fields_of(schema)
    except SchemaError as error:
        return f"its schema is not valid ({clip(error.message, 80)})"
    except (Unresolvable, RecursionError, ValueError, TypeError, AttributeError):
        return "its schema cannot be read, or has a $ref that leads nowhere"
    return ""
