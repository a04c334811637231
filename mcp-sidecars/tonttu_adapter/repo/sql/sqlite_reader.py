"""As a program, it reads a query from standard input, and writes its rows or its refusal as JSON.

That program has the standard library alone.
"""

import json
import pickle
import resource
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from pathlib import Path

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import MASK, Redactor
from tonttu_adapter.repo.sql.bounds import (
    CELL_CHARS,
    MOST_COLUMNS,
    ONLY_SELECT,
    SECONDS,
    SecretColumns,
    first_rows,
)
from tonttu_adapter.repo.sql.reshaping import may_reshape
from tonttu_adapter.repo.sql.sqlite_masking import Masking

MEMORY_BYTES = 64 << 20
SORTING_BYTES = 256 << 20
LONGEST_VALUE = 2_000_000
_TABLES = (
    "SELECT t.name, c.name FROM sqlite_master t, pragma_table_xinfo(t.name) c "
    "WHERE t.type = 'table' AND t.rootpage AND t.name NOT LIKE 'sqlite~_%' ESCAPE '~' ORDER BY t.name, c.cid"
)
_VIRTUAL_TABLES = "SELECT printf('\"%w\"', name) FROM sqlite_master WHERE type = 'table' AND NOT rootpage"


def tables(file: Path) -> list[tuple[str, str]]:
    """Each column, after its table."""
    try:
        with closing(_connect(file)) as connection:
            return connection.execute(_TABLES).fetchall()
    except sqlite3.Error as error:
        raise _explained(error) from None


def _answer(file: Path, sql: str, secrets: SecretColumns, redactor: Redactor) -> dict[str, object]:
    by_table = groupby(tables(file), lambda pair: pair[0])
    masking = Masking(secrets, {table: [column for _, column in own] for table, own in by_table})
    try:
        with closing(_connect(file)) as connection:
            connection.execute(f"PRAGMA hard_heap_limit = {MEMORY_BYTES}")
            _open_virtual_tables(connection)
            masking.apply(connection, sql, redactor)
            connection.setlimit(sqlite3.SQLITE_LIMIT_COLUMN, MOST_COLUMNS)  # Once the schema is read.
            with _quoting_no_value(connection, sql):
                cursor = connection.execute(sql)
                columns = [column[0] for column in cursor.description or ()]
                hidden = [column.lower() in masking.masked for column in columns]
                rows, has_more = first_rows(list(map(_cell, row, hidden)) for row in cursor)
    except (sqlite3.Error, ValueError, MemoryError) as error:
        raise _explained(error) from None
    return {"columns": columns, "rows": rows, "has_more": has_more, "screened": masking.screened}


@contextmanager
def _quoting_no_value(connection: sqlite3.Connection, sql: str) -> Iterator[None]:
    """Full-text search quotes one word of a bad term, which may be a column's, and part of a secret."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if error.sqlite_errorname != "SQLITE_ERROR" or may_reshape(sql):
            raise
        connection.execute(f"EXPLAIN {sql}")  # A fault of the query's own shows before any value is read.
        raise AdapterError(
            "invalid",
            "The query failed on a value. In a full-text search, put each term in double quotes.",
        ) from None


def _connect(file: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True, timeout=SECONDS / 2)
    connection.isolation_level = None
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, LONGEST_VALUE)
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    return connection


def _open_virtual_tables(connection: sqlite3.Connection) -> None:
    """The first use of each declares it, which the authorizer would take for a write."""
    for (name,) in [("json_each",), ("json_tree",), *connection.execute(_VIRTUAL_TABLES)]:
        with suppress(sqlite3.OperationalError):  # The app may have an extension that is not here.
            connection.execute(f"SELECT 1 FROM {name} LIMIT 0")


def _cell(value: object, is_hidden: bool) -> str | None:
    if value is None:
        return MASK if is_hidden else None
    return f"<{len(value):,} bytes>" if isinstance(value, bytes) else str(value)[:CELL_CHARS]


def _explained(error: Exception) -> AdapterError:
    match "SQLITE_NOMEM" if isinstance(error, MemoryError) else getattr(error, "sqlite_errorname", ""):
        case "SQLITE_NOMEM" | "SQLITE_FULL" | "SQLITE_IOERR_WRITE":
            return AdapterError("invalid", "The query needs too much room: ask for fewer columns or rows.")
        case "SQLITE_AUTH" if "ROWID" in str(error):
            return AdapterError("invalid", "A table with masked secrets has no rowid: use its own key.")
        case "SQLITE_AUTH":
            return AdapterError("protected", f"{ONLY_SELECT}.")
        case "SQLITE_CANTOPEN" | "SQLITE_READONLY_DIRECTORY":
            cure = "let the adapter read the file and its folder, and in WAL mode keep the app running"
            return AdapterError("unavailable", f"The database cannot be opened: {cure}.")
    return AdapterError("invalid", f"SQLite says: {str(error)[:CELL_CHARS].rstrip('.')}.")


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_FSIZE, (SORTING_BYTES, SORTING_BYTES))
    # It must end by itself too, if the adapter is killed meanwhile.
    resource.setrlimit(resource.RLIMIT_CPU, (2 * round(SECONDS),) * 2)
    request = pickle.load(sys.stdin.buffer)  # Only the adapter writes to it.
    try:
        json.dump(_answer(*request), sys.stdout)
    except AdapterError as refusal:
        json.dump({"refusal": [refusal.kind, str(refusal)]}, sys.stdout)
