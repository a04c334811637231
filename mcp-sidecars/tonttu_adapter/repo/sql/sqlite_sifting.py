"""Looks for secrets in the text that a query to SQLite is about to read."""

import re
import sqlite3
from collections.abc import Mapping, Sequence

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.repo.sql.bounds import quoted
from tonttu_adapter.repo.sql.reshaping import Sieve

JOIN_WITH_ON = "Write the join with ON, and not with NATURAL or USING."
# Times are kept as text, and a big table has too many of them to check.
_TEXTS = """
SELECT DISTINCT CAST({0} AS BLOB) COLLATE BINARY, CAST({0} AS TEXT) COLLATE BINARY
FROM main.{1} WHERE typeof({0}) IN ('text', 'blob')
AND ({0} NOT GLOB '[12][0-9][0-9][0-9]-[01][0-9]-*' OR {0} GLOB '*[^0-9 :.TZ+-]*' OR typeof({0}) = 'blob')
"""
_VIRTUAL_COLUMNS = (
    "SELECT c.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE t.name = ? AND t.type = 'table'"
)


def masked_values(
    connection: sqlite3.Connection,
    sql: str,
    read: set[tuple[str, str]],
    columns: Mapping[str, Sequence[str]],
    sieve: Sieve,
) -> dict[tuple[str, str], dict[bytes, str]]:
    """By table and column, what stands for each value that holds a secret. `columns` are of real tables."""

    def masked(table: str, column: str) -> dict[bytes, str]:
        texts = connection.execute(_TEXTS.format(quoted(column), quoted(table)))
        return sieve.masked(f"{table}.{column}", texts)

    # Such a join merges two columns, and SQLite does not say that it reads them.
    if re.search(r"(?i)\b(?:full|right)\b(?! ?\()", sql) and re.search(r"(?i)\b(?:using|natural)\b", sql):
        raise AdapterError("invalid", JOIN_WITH_ON)
    # Nothing can stand before a full-text table, whose functions read any of its columns.
    for table in {table for table, _ in read} - columns.keys():
        if any(masked(table, name) for (name,) in connection.execute(_VIRTUAL_COLUMNS, [table]).fetchall()):
            raise AdapterError(
                "protected",
                f"{table} holds a secret that the query could take apart: use no function on text.",
            )
    real = [(table, column) for table, column in sorted(read) if column in columns.get(table, ())]
    return {each: values for each in real if (values := masked(*each))}
