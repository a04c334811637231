"""Rewrites a query so that PostgreSQL can answer it without reading a secret.

A read-only transaction still lets a query read the server's files, end sessions and run SQL from a string.
So the query is split into tokens, its names are held against the catalogue, and it is put together again with
spaces between the tokens, which leaves the server no other way to split it. Each table that has a secret
column is hidden behind a masked common table expression of the same name.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import MASK
from tonttu_adapter.repo.sql.bounds import (
    CELL_CHARS,
    MOST_COLUMNS,
    MOST_ROWS,
    ONLY_SELECT,
    SecretColumns,
    holds_values,
    quoted,
)

_TOKEN = re.compile(
    r"""(?P<gap>\s+|--[^\n\r]*|/\*.*?\*/)|'(?:[^'\0]|'')*+'|"(?:[^"\0]|"")++"|[^\W\d]\w*+"""
    r"|(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|::|(?:(?!--|/\*)[-+*/<>=~!@#%^&|?])++|[(),.:\[\]]|(?P<odd>.)",
    re.DOTALL,
)
_LONGEST_NAME = 63  # PostgreSQL cuts a longer one, which then means something else.
_SYSTEM = re.compile(r"pg_.*|information_schema")
_OPENINGS = ("select", "with", "values", "table", "(")


@dataclass(frozen=True)
class Table:
    schema: str
    name: str
    is_visible: bool
    """Its name alone finds it."""
    columns: Sequence[str]
    text_types: Mapping[str, str]
    """By column, the type of each that holds more than a number, a time or a truth."""
    screens: Mapping[str, str] = field(default_factory=dict)
    """By column, the expression that the query reads in its place."""
    secret_rows: str = ""
    """In a table of settings, the condition that finds those whose value is a secret."""

    @property
    def label(self) -> str:
        return self.name if self.is_visible else f"{self.schema}.{self.name}"

    @property
    def source(self) -> str:
        return f"{quoted(self.schema)}.{quoted(self.name)}"


def tokens_of(sql: str) -> list[str]:
    tokens = []
    for token in _TOKEN.finditer(sql.strip().rstrip(";")):
        if token["odd"] or len(_name(token[0]).encode()) > _LONGEST_NAME:
            raise AdapterError("protected", f"{ONLY_SELECT}, and {token[0][:20]!a} has no place in one.")
        if not token["gap"]:
            tokens.append(token[0])
    if not tokens or tokens[0].lower() not in _OPENINGS:
        raise AdapterError("protected", f"{ONLY_SELECT}.")
    if system := next(filter(_SYSTEM.fullmatch, map(_name, tokens)), None):
        raise AdapterError("protected", f"{ONLY_SELECT}, not {system}: send no query to list them.")
    return tokens


def called_names(tokens: Sequence[str]) -> list[str]:
    """Those that may be functions. In PostgreSQL `x.f` can mean `f(x)`."""
    neighbours = zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False)
    return [_name(token) for before, token, after in neighbours if after == "(" or before == "."]


def names_in(tokens: Sequence[str]) -> set[str]:
    return set(map(_name, tokens))


def masked_query(tokens: Sequence[str], tables: Sequence[Table], secrets: SecretColumns) -> str:
    """Each of its rows is two arrays: the columns' names and their values."""
    hidden = {
        (table.schema, table.name): table
        for table in tables
        if table.screens
        or table.secret_rows
        or any(secrets.include(table.name, column) for column in table.columns)
    }
    stand_ins = ", ".join(_stand_in(table, secrets) for table in hidden.values())
    pairs = f"FROM json_each_text(row_to_json(answer.*)) LIMIT {MOST_COLUMNS + 1}"
    return (
        f"{f'WITH {stand_ins} ' if stand_ins else ''}"
        f"SELECT ARRAY(SELECT key {pairs}), ARRAY(SELECT left(value, {CELL_CHARS}) {pairs}) "
        f"FROM ({' '.join(_redirected(tokens, hidden))}) AS answer LIMIT {MOST_ROWS + 1}"
    )


def _redirected(tokens: Sequence[str], hidden: Mapping[tuple[str, str], Table]) -> Iterator[str]:
    """A name with its schema would reach past the stand-in."""
    position, depth = 0, 0
    while position < len(tokens):
        first, dot, second, *_ = *tokens[position : position + 3], "", ""
        table = hidden.get((_name(first), _name(second))) if dot == "." else None
        if (depth := depth + (first == "(") - (first == ")")) < 0:
            raise AdapterError("invalid", "The query closes a bracket that it did not open.")
        yield quoted(table.label) if table else first
        position += 3 if table else 1


def _stand_in(table: Table, secrets: SecretColumns) -> str:
    columns = ", ".join(f"{_masked(table, each, secrets)} AS {quoted(each)}" for each in table.columns)
    return f"{quoted(table.label)} AS NOT MATERIALIZED (SELECT {columns} FROM {table.source})"


def _masked(table: Table, column: str, secrets: SecretColumns) -> str:
    if secrets.include(table.name, column):
        return f"'{MASK}'::text"
    value = table.screens.get(column, quoted(column))
    if table.secret_rows and holds_values(column):
        return f"CASE WHEN {table.secret_rows} THEN '{MASK}' ELSE ({value})::text END"
    return value


def _name(token: str) -> str:
    """As PostgreSQL reads it, which lowers only ASCII. Empty for a string."""
    if token.startswith('"'):
        return token[1:-1].replace('""', '"')
    return "" if token.startswith("'") else token.encode().lower().decode()
