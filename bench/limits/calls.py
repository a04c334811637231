"""A tool's arguments and results, through the gate, and queries to an app's database."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial

from bench.limits.texts import UNITS
from bench.limits.trial import Bed, Trial, filled
from bench.product import app_in
from tonttu.channels.terminal.owner import owner_message
from tonttu.core import gate
from tonttu.core.audit import Origin
from tonttu.core.message import Source
from tonttu.core.principal import Scope
from tonttu.core.tool import Json, Tool, ToolCall, ToolOutput
from tonttu.tools.registry import LocalTool
from tonttu_adapter.repo.sql import bounds, sqlite

_SCHEMA = {"type": "object", "additionalProperties": True}
_REPEAT = Tool("repeat", "Fill a text.", _SCHEMA, "bench", Scope.HOMELAB, True)


async def _repeat(_: object, arguments: Json) -> ToolOutput:
    return ToolOutput(filled(arguments.get("size", 1), arguments.get("unit", "a")))


async def _call(arguments: Callable[[int], list[Json]], bed: Bed, size: int) -> str:
    origin, said = Origin(owner_message("").principal, Source.MODEL), []
    async with app_in(bed.folder) as app:
        app.services.registry.add(LocalTool(_REPEAT, _repeat))
        for each in arguments(size):
            with bed.measured():
                said.append((await app.services.gate.call(origin, ToolCall(_REPEAT.name, each))).text)
    return "\n".join(said)


def _long(size: int) -> list[Json]:
    return [{"a": "a" * (size - len('{"a": ""}'))}]


def _deep(size: int) -> list[Json]:
    return [{"a": json.loads("[" * (size - 1) + "]" * (size - 1))}]


def _results(size: int) -> list[Json]:
    return [{"size": size, "unit": unit} for unit in (*UNITS, "password=")]


async def _query(sql: Callable[[int], str], bed: Bed, size: int) -> str:
    file = bed.folder / "app.db"
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("CREATE TABLE notes (text)")
    with bed.measured():
        return f"more: {sqlite.query(file, sql(size), bounds.SecretColumns(())).has_more}"


def _wide(size: int) -> str:
    return f"WITH t(a) AS (SELECT zeroblob(2000000)) SELECT {','.join('a' * size)} FROM t"


def _tall(size: int) -> str:
    return f"WITH RECURSIVE t(a) AS (SELECT 1 UNION ALL SELECT a + 1 FROM t) SELECT a FROM t LIMIT {size}"


TRIALS = [
    Trial("a call's arguments", gate.MAX_ARGUMENT_CHARS, partial(_call, _long), "longer than"),
    Trial("a call's arguments: nesting", gate.MAX_ARGUMENT_DEPTH, partial(_call, _deep), "deeper than"),
    Trial("a tool's result", gate.MAX_REDACTED_CHARS, partial(_call, _results), ""),
    Trial("an SQLite result: columns", bounds.MOST_COLUMNS, partial(_query, _wide), "too many columns"),
    Trial("an SQLite result: rows", bounds.MOST_ROWS, partial(_query, _tall), "more: True"),
]
