"""The audit log as CSV or JSON Lines: one record for each call, oldest first."""

import csv
import io
import json
from collections.abc import AsyncIterator, Iterable

from tonttu.core.errors import Problem
from tonttu.core.text import clip
from tonttu.features.audit.calls import Call, Calls, Selection
from tonttu.features.audit.excerpts import Excerpts
from tonttu.features.audit.filters import parse_filter
from tonttu.features.audit.vocabulary import Vocabulary
from tonttu.store.database import Database
from tonttu.store.marks import PrivateLogs

FORMATS = ("csv", "jsonl")
_AS_STORED = (
    *("principal", "principal_name", "role", "channel", "audience", "chat", "turn", "source"),
    *("host", "tool", "subject", "arguments"),
)
_FIELDS = ("id", "time", *_AS_STORED, "outcome", "duration_ms", "excerpt", "hash")
_FORMULA_SIGNS = tuple("=+-@＝＋－＠")

Cell = str | int | None


async def export_lines(database: Database, format: str, filter_text: str) -> AsyncIterator[str]:
    """Each record with its line ending, in constant memory. Raises `Problem` before the first one."""
    if format.lower() not in FORMATS:
        raise Problem(f"I cannot export as “{clip(format, 20)}”: choose csv or jsonl.")
    wanted = await parse_filter(filter_text, Vocabulary(database))
    excerpts = Excerpts.given(await PrivateLogs(database).on_any_host(), [])
    async for line in records(Calls(database), format.lower(), wanted.selection, excerpts):
        yield line


async def records(calls: Calls, format: str, selection: Selection, excerpts: Excerpts) -> AsyncIterator[str]:
    if format == "csv":
        yield _csv_line(_FIELDS)
    async for call in calls.stream(selection):
        cells = _cells(call, excerpts)
        if format == "csv":
            yield _csv_line(cells)
        else:
            yield json.dumps(dict(zip(_FIELDS, cells, strict=True))) + "\n"


def _cells(call: Call, excerpts: Excerpts) -> list[Cell]:
    return [
        *(call.id, call.time.isoformat(timespec="milliseconds")),
        *(getattr(call, field) for field in _AS_STORED),
        *(call.state, call.duration_ms, excerpts.of(call), call.latest_hash.hex()),
    ]


def _csv_line(cells: Iterable[Cell]) -> str:
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC).writerow(map(_inert, cells))
    return line.getvalue()


def _inert(cell: Cell) -> Cell:
    """A spreadsheet would run a cell that starts like a formula."""
    is_formula = isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA_SIGNS) or cell[:1].isspace())
    return f"'{cell}" if is_formula else cell
