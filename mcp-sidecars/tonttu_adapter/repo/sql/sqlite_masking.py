"""SQLite asks before it reads each column, so a secret one is NULL under any alias, view or expression."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from secrets import token_hex

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import MASK
from tonttu_adapter.repo.sql.bounds import (
    SecretColumns,
    are_settings,
    holds_names,
    holds_values,
    names_secret,
    quoted,
)

# These hold other tables' values or raw pages, under names of their own.
_BACK_DOORS = re.compile(r"(?i)sqlite_(?:stat\d|dbpage|stmt)")
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")


def _has_secret(connection: sqlite3.Connection, table: str, columns: Sequence[str]) -> bool:
    return any(
        names_secret(name)
        for column in filter(holds_names, columns)
        for (name,) in connection.execute(f"SELECT DISTINCT {quoted(column)} FROM main.{quoted(table)}")
    )


@dataclass
class Masking:
    secrets: SecretColumns
    columns: Mapping[str, Sequence[str]]
    """By table."""
    masked: set[str] = field(default_factory=set)
    _screens: dict[str, str] = field(default_factory=dict)
    """By the table that each stands before."""

    def apply(self, connection: sqlite3.Connection, sql: str) -> None:
        connection.execute("BEGIN")  # No setting may appear between the look at their names and the query.
        views = connection.execute("SELECT sql FROM sqlite_master WHERE type = 'view'")
        in_reach = " ".join([sql, *(view for (view,) in views)]).lower()
        connection.create_function("names_secret", 1, names_secret, deterministic=True)
        for table, columns in self.columns.items():
            # A table that the query does not seem to name stays screened, which saves reading it.
            if are_settings(columns) and (
                table.lower() not in in_reach or _has_secret(connection, table, columns)
            ):
                self._screen(connection, table, columns)
        self._refuse_unasked_joins(sql)
        connection.set_authorizer(self._authorize)

    def _refuse_unasked_joins(self, sql: str) -> None:
        """SQLite does not ask about the columns of a join by name, which could thus test guesses."""
        words = sql.lower()
        hidden = [each for table, own in self.columns.items() for each in own if self._hides(table, each)]
        names_one = re.search(r"\busing\b", words) and any(each.lower() in words for each in hidden)
        if names_one or (hidden and re.search(r"\bnatural\b[\s\S]*\bjoin\b", words)):
            raise AdapterError("invalid", "Write the join with ON, and not with NATURAL or USING.")

    def _screen(self, connection: sqlite3.Connection, table: str, columns: Sequence[str]) -> None:
        """Only this view reads the values of settings. Its name is random, so that no WITH can pose as it."""
        screen = f"screen_{token_hex()}"
        is_secret = " OR ".join(f"names_secret({quoted(each)})" for each in filter(holds_names, columns))
        shown = (
            f"iif({is_secret}, '{MASK}', {quoted(each)}) AS {quoted(each)}"
            if holds_values(each)
            else quoted(each)
            for each in columns
        )
        connection.execute(
            f"CREATE TEMP VIEW {screen} AS SELECT {', '.join(shown)} FROM main.{quoted(table)}"
        )
        connection.execute(f"CREATE TEMP VIEW {quoted(table)} AS SELECT * FROM {screen}")
        self._screens[table] = screen

    def _hides(self, table: str, column: str) -> bool:
        return (table in self._screens and holds_values(column)) or self.secrets.include(table, column)

    def _authorize(
        self, action: int, table: str | None, name: str | None, database: str | None, view: str | None
    ) -> int:
        if action == sqlite3.SQLITE_READ and not _BACK_DOORS.match(table or ""):
            hides = self.secrets.include if database == "temp" else self._hides
            if name and view not in self._screens.values() and hides(table or "", name):
                self.masked.add(name.lower())
                return sqlite3.SQLITE_IGNORE
            return sqlite3.SQLITE_OK
        if action == sqlite3.SQLITE_FUNCTION and name not in _UNSAFE_FUNCTIONS:
            return sqlite3.SQLITE_OK
        if action == sqlite3.SQLITE_PRAGMA and table == "data_version":  # Full-text search reads it.
            return sqlite3.SQLITE_OK
        is_select = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
        return sqlite3.SQLITE_OK if is_select else sqlite3.SQLITE_DENY
