"""What holds for every kind of database."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from tonttu_adapter.errors import AdapterError
from tonttu_adapter.redaction.words import Promise, promise_of

SECONDS = 5.0
MOST_ROWS = 50
MOST_COLUMNS = 250
MOST_CHARS = 500_000
CELL_CHARS = 4000
"""Read of each value. Far less is shown."""
ONLY_SELECT = "Only one SELECT on the app's own tables is allowed"

Row = Sequence[str | None]


def too_slow() -> AdapterError:
    return AdapterError("unavailable", f"The query took over {SECONDS:g} s: narrow it with WHERE or LIMIT.")


def first_rows(rows: Iterable[Row]) -> tuple[list[Row], bool]:
    """Those that a result has room for, and whether there are more."""
    kept: list[Row] = []
    chars = 0
    for row in rows:
        if len(kept) == MOST_ROWS or chars >= MOST_CHARS:
            return kept, True
        kept.append(row)
        chars += sum(len(cell) for cell in row if cell)
    return kept, False


def promises_secret(name: str) -> bool:
    return promise_of(name) in (Promise.PASSWORD, Promise.TOKEN)


def names_secret(cell: object) -> bool:
    """In a table of settings it is a row's name that tells a secret, not a column's."""
    return isinstance(cell, str) and " " not in cell and promises_secret(cell[:100])


def holds_names(column: str) -> bool:
    return column.lower().endswith(("key", "name"))


def holds_values(column: str) -> bool:
    return column.lower().endswith("value")


def are_settings(columns: Sequence[str]) -> bool:
    return any(map(holds_names, columns)) and any(map(holds_values, columns))


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True)
class SecretColumns:
    declared: Sequence[str]
    """Each `column`, `table.column` or `schema.table.column`."""

    def include(self, table: str, column: str) -> bool:
        wanted = (column.lower(), f"{table}.{column}".lower())
        names = (".".join(each.lower().split(".")[-2:]) for each in self.declared)
        return promises_secret(column) or any(name in wanted for name in names)
