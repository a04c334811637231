"""Masks the secrets in the text that a query to PostgreSQL is about to read."""

import json
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from secrets import token_hex
from typing import Any, cast

import psycopg
from psycopg.sql import Literal

from tonttu_adapter.repo.sql import reshaping
from tonttu_adapter.repo.sql.bounds import SecretColumns, quoted
from tonttu_adapter.repo.sql.postgres_query import Table, masked_query, names_in
from tonttu_adapter.repo.sql.reshaping import Sieve

# Values go back to the server by this, as it may log its queries.
_DIGEST = "encode(sha256(convert_to({}::text, 'UTF8')), 'hex')"
_TAKES_A_MASK = ("text", "character", "bpchar", "citext", "json", "bytea")


def screened(
    connection: psycopg.Connection[Any],
    tokens: Sequence[str],
    tables: Sequence[Table],
    secrets: SecretColumns,
    sieve: Sieve,
) -> tuple[list[Table], list[str]]:
    """The tables as the query may see them, and the columns in which a secret was found.

    Each column of text starts out locked: NULL, with a mark by which the plan shows whether it is read. Only
    one that has been checked is unlocked, so a read that the plan does not show reveals nothing.
    """
    marks = {(each.source, column): token_hex(16) for each in tables for column in each.text_types}
    locked = [
        replace(
            each, screens={column: _lock(column, marks[each.source, column]) for column in each.text_types}
        )
        for each in tables
    ]
    explain = f"EXPLAIN (VERBOSE) {masked_query(tokens, locked, secrets)}"
    plan, names = str(connection.execute(explain.encode()).fetchall()), names_in(tokens)
    unlocked, found = [], []
    for table in locked:
        screens = dict(table.screens)
        for column in table.text_types:
            is_read = column in names or marks[table.source, column] in plan
            if is_read and not secrets.include(table.name, column):
                if masks := _masks(connection, table, column, sieve):
                    found.append(f"{table.label}.{column}")
                screens[column] = _screen(connection, table, column, masks)
        unlocked.append(replace(table, screens=screens))
    return unlocked, found


def _lock(column: str, mark: str) -> str:
    return f"CASE WHEN current_user = '{mark}' THEN {quoted(column)} END"


def _masks(connection: psycopg.Connection[Any], table: Table, column: str, sieve: Sieve) -> dict[str, str]:
    distinct = (
        f'SELECT DISTINCT {quoted(column)}::text COLLATE "C" AS v FROM {table.source} '
        f"WHERE {quoted(column)}::text <> '' LIMIT {reshaping.MOST_VALUES + 1}"
    )
    texts = f"SELECT {_DIGEST.format('v')}, left(v, {reshaping.MOST_CHARS + 1}) FROM ({distinct}) AS d"
    with closing(cast("Generator[Any]", connection.cursor().stream(texts.encode()))) as stream:
        return sieve.masked(f"{table.label}.{column}", stream)


def _screen(connection: psycopg.Connection[Any], table: Table, column: str, masks: dict[str, str]) -> str:
    name, kind = quoted(column), table.text_types[column]
    if not masks:
        return name
    mask = f"({Literal(json.dumps(masks)).as_string(connection)}::jsonb ->> {_DIGEST.format(name)})"
    shown = f"{mask}::{kind}" if kind.startswith(_TAKES_A_MASK) else "NULL"
    return f"CASE WHEN {mask} IS NULL THEN {name} ELSE {shown} END"
