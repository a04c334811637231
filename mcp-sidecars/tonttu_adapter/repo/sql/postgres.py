"""PostgreSQL, in a read-only transaction that is never committed."""

from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, cast

import psycopg
from psycopg.sql import Literal

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import Redactor
from tonttu_adapter.repo.schema import Rows
from tonttu_adapter.repo.sql import bounds
from tonttu_adapter.repo.sql.bounds import (
    CELL_CHARS,
    MOST_COLUMNS,
    SecretColumns,
    are_settings,
    first_rows,
    holds_names,
    names_secret,
    quoted,
    too_slow,
)
from tonttu_adapter.repo.sql.postgres_query import Table, called_names, masked_query, names_in, tokens_of
from tonttu_adapter.repo.sql.postgres_sifting import screened
from tonttu_adapter.repo.sql.reshaping import Sieve, may_reshape

MOST_SETTINGS = 10_000
_TABLES = """
SELECT n.nspname, c.relname, pg_table_is_visible(c.oid), array_agg(a.attname::text ORDER BY a.attnum),
  jsonb_strip_nulls(jsonb_object_agg(
    a.attname, CASE WHEN t.typcategory NOT IN ('N', 'D', 'T', 'B') THEN format_type(t.oid, -1) END))
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace JOIN pg_attribute a ON a.attrelid = c.oid
  JOIN pg_type t ON t.oid = a.atttypid
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND a.attnum > 0 AND NOT a.attisdropped
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND has_column_privilege(c.oid, a.attnum, 'SELECT')
GROUP BY 1, 2, 3 ORDER BY 1, 2
"""
# A volatile function may act, and a stable one may read any table. Few of the built-in stable ones do.
_UNSAFE_FUNCTIONS = """
SELECT proname FROM pg_proc
WHERE proname = ANY(%s) AND provolatile <> 'i' AND proname NOT IN ('random', 'clock_timestamp')
  AND (provolatile = 'v' OR pronamespace <> 'pg_catalog'::regnamespace OR proname ~ '_to_xml|current_setting')
"""


def tables(url: str) -> list[tuple[str, str]]:
    """Each column, after its table."""
    with _transaction(url) as connection:
        return [(table.label, column) for table in _tables(connection) for column in table.columns]


def query(url: str, sql: str, secrets: SecretColumns, redactor: Redactor) -> Rows:
    tokens = tokens_of(sql)
    names = names_in(tokens)
    with _transaction(url) as connection:
        if unsafe := connection.execute(_UNSAFE_FUNCTIONS, [called_names(tokens)]).fetchone():
            raise AdapterError("protected", f"{unsafe[0]}() may do more than compute, so it is not allowed.")
        named = [
            replace(table, secret_rows=_secret_rows(connection, table))
            for table in _tables(connection)
            if table.name in names
        ]
        masked: list[str] = []
        if may_reshape(" ".join(tokens)):
            named, masked = screened(connection, tokens, named, secrets, Sieve(redactor))
        rows = _read(connection, masked_query(tokens, named, secrets))
        return rows.model_copy(update={"screened": masked})


def _read(connection: psycopg.Connection[Any], sql: str) -> Rows:
    # It holds the connection's lock until it is closed.
    with closing(cast("Generator[Any]", connection.cursor().stream(sql.encode()))) as stream:
        if not (first := next(stream, None)):
            return Rows(columns=(), rows=())
        if len(first[0]) > MOST_COLUMNS:
            raise AdapterError("invalid", f"The result has too many columns: name at most {MOST_COLUMNS}.")
        rows, has_more = first_rows(values for _, values in chain([first], stream))
    return Rows(columns=first[0], rows=rows, has_more=has_more)


def _secret_rows(connection: psycopg.Connection[Any], table: Table) -> str:
    conditions = []
    for column in filter(holds_names, table.columns) if are_settings(table.columns) else ():
        name = f"left({quoted(column)}::text, 100)"
        distinct = f"SELECT DISTINCT {name} FROM {table.source} LIMIT {MOST_SETTINGS + 1}"
        names = [each for (each,) in connection.execute(distinct.encode())]
        if len(names) > MOST_SETTINGS:
            return "true"
        if secret := [Literal(each).as_string(connection) for each in filter(names_secret, names)]:
            conditions.append(f"{name} IN ({', '.join(secret)})")
    return " OR ".join(conditions)


def _tables(connection: psycopg.Connection[Any]) -> list[Table]:
    return [Table(*row) for row in connection.execute(_TABLES)]


@contextmanager
def _transaction(url: str) -> Iterator[psycopg.Connection[Any]]:
    with closing(_connect(url)) as connection:
        try:
            connection.read_only = True
            # No secret may appear between the look for them and the query.
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            connection.execute(
                "SELECT set_config('statement_timeout', %s, true), "
                "set_config('bytea_output', 'escape', true), "  # Redaction cannot read hex.
                "set_config('standard_conforming_strings', 'on', true)",
                [f"{bounds.SECONDS * 1000:.0f}"],
            )
            yield connection
        except psycopg.errors.QueryCanceled:
            raise too_slow() from None
        except psycopg.Error as error:
            said = error.diag.message_primary or "the connection was lost"
            if isinstance(error, psycopg.DataError) and not error.diag.statement_position:
                # Its own words may quote a piece of a value, which redaction would not know.
                said = f"{type(error).__name__}, on a value that the query read"
            raise AdapterError("invalid", f"PostgreSQL says: {said[:CELL_CHARS]}.") from None


def _connect(url: str) -> psycopg.Connection[Any]:
    try:
        return psycopg.connect(url, connect_timeout=5, application_name="tonttu", client_encoding="utf8")
    except (psycopg.Error, UnicodeError) as error:
        # Its words quote the address, where a stray "@" puts half of the password in the host's place.
        is_refused = "authentication failed" in str(error) or "no password" in str(error)
        cause = "refused the login" if is_refused else "cannot be reached, or has no such database or user"
        raise AdapterError(
            "unavailable", f"PostgreSQL {cause}: check the address that url_env names."
        ) from None
