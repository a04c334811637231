"""SQLite asks before it reads each column, so a secret one is NULL under any alias, view or expression."""

import re
import sqlite3
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from secrets import token_hex

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction import MASK, Redactor
from tonttu_adapter.repo.sql.bounds import (
    SecretColumns,
    are_settings,
    holds_names,
    holds_values,
    names_secret,
    quoted,
)
from tonttu_adapter.repo.sql.reshaping import Sieve, may_reshape
from tonttu_adapter.repo.sql.sqlite_sifting import JOIN_WITH_ON, masked_values

# These hold other tables' values or raw pages, under names of their own.
_BACK_DOORS = re.compile(r"(?i)sqlite_(?:stat\d|dbpage|stmt)")
_UNSAFE_FUNCTIONS = ("load_extension", "fts3_tokenizer")


def _has_secret(connection: sqlite3.Connection, table: str, columns: Sequence[str]) -> bool:
    return any(
        names_secret(name)
        for column in filter(holds_names, columns)
        for (name,) in connection.execute(f"SELECT DISTINCT {quoted(column)} FROM main.{quoted(table)}")
    )


def _ignores_case(connection: sqlite3.Connection, table: str, column: str) -> bool:
    """No pragma tells a column's collation, but a union takes it on."""
    union = f"SELECT {quoted(column)} FROM main.{quoted(table)} WHERE 0 UNION VALUES ('a'), ('A')"
    try:
        return len(connection.execute(union).fetchall()) == 1
    except sqlite3.OperationalError:  # The app has a collation of its own.
        return False


@dataclass
class Masking:
    secrets: SecretColumns
    columns: Mapping[str, Sequence[str]]
    """By table."""
    masked: set[str] = field(default_factory=set)
    _values: Mapping[tuple[str, str], Mapping[bytes, str]] = field(default_factory=dict)
    """By table and column, what stands for each value that holds a secret."""
    _settings: set[str] = field(default_factory=set)
    """The tables in which a row's name may tell that its value is a secret."""
    _screens: set[str] = field(default_factory=set)

    @property
    def screened(self) -> list[str]:
        return [f"{table}.{column}" for table, column in self._values]

    def apply(self, connection: sqlite3.Connection, sql: str, redactor: Redactor) -> None:
        connection.execute("BEGIN")  # No secret may appear between the look for them and the query.
        views = [view for (view,) in connection.execute("SELECT sql FROM sqlite_master WHERE type = 'view'")]
        in_reach = " ".join([sql, *views]).lower()
        if may_reshape(sql):
            read = self._read_by(connection, sql)
            self._values = masked_values(connection, sql, read, self.columns, Sieve(redactor))
        # A table that the query does not seem to name stays screened, which saves reading it.
        self._settings = {
            table
            for table, columns in self.columns.items()
            if are_settings(columns)
            and (table.lower() not in in_reach or _has_secret(connection, table, columns))
        }
        masks = {raw: safe for own in self._values.values() for raw, safe in own.items()}
        connection.create_function("names_secret", 1, names_secret, deterministic=True)
        connection.create_function("masked", 1, masks.get, deterministic=True)
        for table in self._settings | {table for table, _ in self._values}:
            self._screen(connection, table)
        for view in views if masks else ():  # Such a copy reads the screens, and not the tables.
            connection.execute(view.replace("CREATE", "CREATE TEMP", 1))
        self._refuse_unasked_joins(sql)
        connection.set_authorizer(self._authorize)

    def _read_by(self, connection: sqlite3.Connection, sql: str) -> set[tuple[str, str]]:
        """Each table and column, as SQLite asks for them while it prepares the query."""
        read = set()

        def note(action: int, table: str | None, name: str | None, *place: str | None) -> int:
            verdict = self._authorize(action, table, name, *place)
            if (action, verdict) == (sqlite3.SQLITE_READ, sqlite3.SQLITE_OK) and table and name:
                read.add((table, name))
            return verdict

        connection.set_authorizer(note)
        connection.execute(f"EXPLAIN {sql}").close()
        connection.set_authorizer(None)
        return read

    def _refuse_unasked_joins(self, sql: str) -> None:
        """SQLite does not ask about the columns of a join by name, which could thus test guesses."""
        words = sql.lower()
        hidden = [each for table, own in self.columns.items() for each in own if self._hides(table, each)]
        using = re.search(r"\busing\b[\s\S]*", words)
        names_one = using and any(each.lower() in using[0] for each in hidden)
        if names_one or (hidden and re.search(r"\bnatural\b[\s\S]*\bjoin\b", words)):
            raise AdapterError("invalid", JOIN_WITH_ON)

    def _screen(self, connection: sqlite3.Connection, table: str) -> None:
        """Only this view reads what may hold a secret. Its name is random, so that no WITH can pose as it."""
        screen = f"screen_{token_hex()}"
        shown = ", ".join(
            f"{self._shown(connection, table, each)} AS {quoted(each)}" for each in self.columns[table]
        )
        connection.execute(f"CREATE TEMP VIEW {screen} AS SELECT {shown} FROM main.{quoted(table)}")
        connection.execute(f"CREATE TEMP VIEW {quoted(table)} AS SELECT * FROM {screen}")
        self._screens.add(screen)

    def _shown(self, connection: sqlite3.Connection, table: str, column: str) -> str:
        value = quoted(column)
        if (table, column) in self._values:
            value = f"coalesce(masked(CAST({value} AS BLOB)), {value})"
        if table in self._settings and holds_values(column):
            names = filter(holds_names, self.columns[table])
            is_secret = " OR ".join(f"names_secret({quoted(each)})" for each in names)
            value = f"iif({is_secret}, '{MASK}', {value})"
        return f"{value} COLLATE NOCASE" if _ignores_case(connection, table, column) else value

    def _hides(self, table: str, column: str) -> bool:
        is_screened = (table, column) in self._values or (table in self._settings and holds_values(column))
        return is_screened or self.secrets.include(table, column)

    def _authorize(
        self, action: int, table: str | None, name: str | None, database: str | None, view: str | None
    ) -> int:
        if action == sqlite3.SQLITE_READ and not _BACK_DOORS.match(table or ""):
            if (database, name) == ("temp", "ROWID"):  # A screen has none, and would give NULL for it.
                return sqlite3.SQLITE_DENY
            hides = self.secrets.include if database == "temp" else self._hides
            if name and view not in self._screens and hides(table or "", name):
                self.masked.add(name.lower())
                return sqlite3.SQLITE_IGNORE
            return sqlite3.SQLITE_OK
        if action == sqlite3.SQLITE_FUNCTION and name not in _UNSAFE_FUNCTIONS:
            return sqlite3.SQLITE_OK
        if action == sqlite3.SQLITE_PRAGMA and table == "data_version":  # Full-text search reads it.
            return sqlite3.SQLITE_OK
        is_select = action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE)
        return sqlite3.SQLITE_OK if is_select else sqlite3.SQLITE_DENY
