"""Queries to an app's database. PostgreSQL is the throwaway one of lab/postgres.sh."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing
from functools import partial

from bench.limits.bed import Bed, slow_down_programs
from bench.limits.trial import Kind, Trial
from tests.adapter.client import Adapter
from tests.support.checkout import Checkout
from tonttu_adapter.repo.sql import bounds

NO_POSTGRES = 'not tried: run `eval "$(lab/postgres.sh up)"` first'
_POSTGRES_URL = os.environ.get("TONTTU_TEST_POSTGRES_URL", "")
_POSTGRES = "PostgreSQL"
_BOUNDS, _READER = "adapter/repo/sql/bounds", "adapter/repo/sql/sqlite_reader"
_SIEVE, _RESHAPED = "adapter/repo/sql/reshaping", "substr(body, 2)"
_BLOB_BYTES = 100_000


def lacks_postgres(trial: Trial) -> bool:
    return trial.name.startswith(_POSTGRES) and not _POSTGRES_URL


async def _asked(bed: Bed, address: str, sql: str) -> str:
    os.environ["APP_DB"] = address
    Checkout(bed.folder).declare("read_db", database={"url_env": "APP_DB"})
    adapter = Adapter(repo=bed.folder, docker=False)
    with bed.measured():
        return str((await adapter.call("repo_sql", sql=sql)).content[0].text)


async def _sqlite(sql: Callable[[int], str], bed: Bed, size: int) -> str:
    with closing(sqlite3.connect(bed.folder / "app.db")) as connection:
        connection.execute("CREATE TABLE notes (text)")
    return await _asked(bed, "app.db", sql(size))


async def _postgres(sql: Callable[[int], str], bed: Bed, size: int) -> str:
    return await _asked(bed, _POSTGRES_URL, sql(size))


async def _sqlite_text(texts: Callable[[int], str], bed: Bed, size: int) -> str:
    with closing(sqlite3.connect(bed.folder / "app.db")) as connection:
        connection.execute(f"CREATE TABLE notes AS {texts(size)}")
    return await _asked(bed, "app.db", f"SELECT {_RESHAPED} FROM notes LIMIT 1")


async def _postgres_text(texts: Callable[[int], str], bed: Bed, size: int) -> str:
    return await _postgres_view(texts(size), bed, size, _RESHAPED)


async def _postgres_view(view: str, bed: Bed, size: int, column: str = "value") -> str:
    import psycopg

    name = f"limits_{os.getpid()}"
    with psycopg.connect(_POSTGRES_URL, autocommit=True) as connection:
        connection.execute(f"CREATE VIEW {name} AS {view.format(size)}".encode())
        try:
            return await _asked(bed, _POSTGRES_URL, f"SELECT {column} AS v FROM {name} LIMIT 1")
        finally:
            connection.execute(f"DROP VIEW {name}".encode())


def _counting(count: int, columns: str = "n") -> str:
    numbers = f"SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < {count}"
    return f"WITH RECURSIVE t(n) AS ({numbers}) SELECT {columns} FROM t"


def _text(chars: int) -> str:
    return f"substr(replace('{'x' * (chars // 50 + 1)}', 'x', '{'word,' * 10}'), 1, {chars})"


def _wide(count: int) -> str:
    """Far too many are written with few characters, as a query's length has a limit of its own."""
    fifties = f"(SELECT {', '.join(f'a AS c{n}' for n in range(50))} FROM (SELECT {_text(2000)} AS a) AS one)"
    return f"SELECT {', '.join(['t.*'] * (count // 50) + ['c0'] * (count % 50))} FROM {fifties} AS t"


def _long_rows(chars: int) -> str:
    return _counting(chars // 20_000, ", ".join([_text(2000)] * 10))


def _many_texts(count: int) -> str:
    return _counting(count, "'order ' || n AS body")


def _long_texts(chars: int) -> str:
    return _counting(chars // 2000, f"n || {_text(2000)} AS body")


def _slow(seconds: int) -> str:
    slow_down_programs(seconds)
    return _counting(10**12 if seconds > bounds.SECONDS else 1, "count(*)")


def _heavy(size: int) -> str:
    return f"WITH t(a) AS (SELECT zeroblob({1 << 20})) SELECT {','.join('a' * min(size >> 20, 250))} FROM t"


def _sorting(size: int) -> str:
    return f"{_counting(size // _BLOB_BYTES, f'zeroblob({_BLOB_BYTES})')} ORDER BY -n"


_SETTINGS = "SELECT 'n' || n AS name, 'plain' AS value FROM generate_series(1, {}) AS n"
TRIALS = [
    *(
        trial
        for name, run in (("SQLite", _sqlite), (_POSTGRES, _postgres))
        for trial in (
            Trial(
                f"{name}: columns",
                f"{_BOUNDS}.MOST_COLUMNS",
                partial(run, _wide),
                "too many columns|can have at most",
            ),
            Trial(f"{name}: rows", f"{_BOUNDS}.MOST_ROWS", partial(run, _counting), "Only the first"),
            Trial(
                f"{name}: long rows",
                f"{_BOUNDS}.MOST_CHARS",
                partial(run, _long_rows),
                "Only the first",
                Kind.ROUGH,
            ),
            Trial(
                f"{name}: what is shown",
                "adapter/repo/sql/tool._SHOWN_CHARS",
                partial(run, lambda size: f"SELECT {_text(size)} AS a"),
                "…",
            ),
        )
    ),
    *(
        Trial(f"{name}: {what} to reshape", f"{_SIEVE}.{limit}", partial(run, texts), "too much text", kind)
        for name, run in (("SQLite", _sqlite_text), (_POSTGRES, _postgres_text))
        for what, limit, texts, kind in (
            ("values", "MOST_VALUES", _many_texts, Kind.SIZE),
            ("characters", "MOST_CHARS", _long_texts, Kind.ROUGH),
        )
    ),
    Trial("SQLite: time", f"{_BOUNDS}.SECONDS", partial(_sqlite, _slow), "took over", Kind.ROUGH),
    Trial("SQLite: memory", f"{_READER}.MEMORY_BYTES", partial(_sqlite, _heavy), "too much room", Kind.ROUGH),
    Trial(
        "SQLite: sorting", f"{_READER}.SORTING_BYTES", partial(_sqlite, _sorting), "too much room", Kind.ROUGH
    ),
    Trial(
        "SQLite: a value",
        f"{_READER}.LONGEST_VALUE",
        partial(_sqlite, "SELECT zeroblob({})".format),
        "too big",
    ),
    Trial(
        f"{_POSTGRES}: time",
        f"{_BOUNDS}.SECONDS",
        partial(_postgres_view, "SELECT pg_sleep({})::text AS value"),
        "took over",
        Kind.ROUGH,
    ),
    Trial(
        f"{_POSTGRES}: settings",
        "adapter/repo/sql/postgres.MOST_SETTINGS",
        partial(_postgres_view, _SETTINGS),
        "redacted",
    ),
]
