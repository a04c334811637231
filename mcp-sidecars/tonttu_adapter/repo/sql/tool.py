"""The `repo_sql` tool."""

import asyncio
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

from pydantic import Field

from tonttu_adapter.context import Context
from tonttu_adapter.docker.text import plain, shortened
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import MASK, Redactor
from tonttu_adapter.redaction.redactor import secrets_in_setting
from tonttu_adapter.repo.masking import redactor_for
from tonttu_adapter.repo.schema import Rows
from tonttu_adapter.repo.sql.address import address_in
from tonttu_adapter.repo.sql.bounds import (
    CELL_CHARS,
    Row,
    SecretColumns,
    holds_names,
    holds_values,
    names_secret,
)
from tonttu_adapter.tools.tool import Arguments, Result, Tool
from tonttu_adapter.tools.wording import counted, some

_SHOWN_CHARS = 200
_ERROR_CHARS = 300
# The end of a value that was cut may be the first half of a secret.
_UNSAFE_END = 1000
_MOST_NAMED = 30
_MOST_TABLES = 300


class Query(Arguments):
    sql: str = Field("", max_length=4000)
    """Left out, the tables are listed."""


async def _repo_sql(context: Context, arguments: Query) -> Result:
    repository = context.repository("read_db")
    database = repository.manifest.database
    assert database, "a manifest with read_db has a database"
    address, secrets = address_in(database, repository.root), SecretColumns(database.secret_columns)
    redactor = await redactor_for(context, repository)
    for secret in secrets_in_setting("url", str(address)):
        redactor.learn(secret)
    if not arguments.sql:
        return await asyncio.to_thread(_overview, address)
    return await asyncio.to_thread(_answer, address, arguments.sql, secrets, redactor)


def _answer(address: Path | str, sql: str, secrets: SecretColumns, redactor: Redactor) -> Result:
    try:
        return _presented(_query(address, sql, secrets, redactor), redactor)
    except AdapterError as error:
        said = _shown(str(error), redactor, _ERROR_CHARS)  # It may quote a value.
        if error.kind == "invalid" and re.search("no such|does not exist", said):
            # A model guesses names, and this saves it a step.
            said += f" There is: {some(_overview(address).text.splitlines(), _MOST_NAMED, '; ')}"
        raise AdapterError(error.kind, said) from None


def _query(address: Path | str, sql: str, secrets: SecretColumns, redactor: Redactor) -> Rows:
    if isinstance(address, Path):
        from tonttu_adapter.repo.sql import sqlite

        return sqlite.query(address, sql, secrets, redactor)
    from tonttu_adapter.repo.sql import postgres  # Its driver is slow to import.

    return postgres.query(address, sql, secrets, redactor)


def _overview(address: Path | str) -> Result:
    if isinstance(address, Path):
        from tonttu_adapter.repo.sql import sqlite

        columns = sqlite.tables(address)
    else:
        from tonttu_adapter.repo.sql import postgres

        columns = postgres.tables(address)
    rows = [(table, ", ".join(name for _, name in own)) for table, own in groupby(columns, lambda c: c[0])]
    text = some([f"{table}({names})" for table, names in rows], _MOST_TABLES, "\n") or "There is no table."
    return Result(text, Rows(columns=("table", "columns"), rows=rows[:_MOST_TABLES]))


def _presented(found: Rows, redactor: Redactor) -> Result:
    rows = [_masked(found.columns, row, redactor) for row in found.rows]
    lines = [" | ".join("NULL" if cell is None else cell for cell in row) for row in rows]
    more = [f"[Only the first {counted(len(rows), 'row')}.]"] if found.has_more else []
    text = "\n".join([" | ".join(found.columns), *lines, *more]) if rows else "No rows."
    if found.screened:
        text += f"\n[Secrets in {', '.join(found.screened)} were masked before the query read them.]"
    return Result(text, found.model_copy(update={"rows": rows}))


def _masked(columns: Sequence[str], row: Row, redactor: Redactor) -> Row:
    """A name and its value may meet only in the result, as when they come out of JSON."""
    cells = list(zip(columns, row, strict=True))
    is_secret = any(holds_names(column) and names_secret(cell) for column, cell in cells)
    return [
        MASK if is_secret and holds_values(column) else cell and _shown(cell, redactor, _SHOWN_CHARS)
        for column, cell in cells
    ]


def _shown(text: str, redactor: Redactor, most_chars: int) -> str:
    safe = redactor.redact(plain(text))
    if len(text) >= CELL_CHARS:
        safe = f"{safe[:-_UNSAFE_END]}…"
    return shortened(" ".join(safe.split()), most_chars)


REPO_SQL = Tool("repo_sql", "Run one SELECT on the host's database.", Query, _repo_sql)
