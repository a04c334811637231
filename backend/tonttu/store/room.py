"""Bounds a table of which no row may be dropped to make room."""

import aiosqlite

from tonttu.core.errors import Problem


async def check_room(db: aiosqlite.Connection, rows: str, most: int, refusal: str) -> None:
    """Call it after the insert, in its transaction, which a refusal rolls back.

    `rows` is a table, with or without a WHERE.
    """
    [(count,)] = await db.execute_fetchall(f"SELECT count(*) FROM {rows}")
    if count > most:
        raise Problem(refusal)
