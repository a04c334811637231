"""What the owner has marked on a host's containers and projects."""

from typing import ClassVar

from tonttu.core.tool import LOCAL_HOST, Json
from tonttu.store.database import Database
from tonttu.store.room import check_room
from tonttu_adapter.changes.schema import PROTECTED_META
from tonttu_adapter.schema import PRIVATE_META

MOST_MARKS = 1000
_FULL = f"There can be {MOST_MARKS:,} such marks: take one back first, by sending its name and “off”."


class _Marks:
    _table: ClassVar[str]
    _meta_key: ClassVar[str]

    def __init__(self, database: Database, host: str = LOCAL_HOST) -> None:
        self._database = database
        self._host = host

    async def names(self) -> list[str]:
        rows = await self._database.rows(f"SELECT name FROM {self._table} WHERE host = ?", (self._host,))
        return [name for (name,) in rows]

    async def on_any_host(self) -> list[str]:
        return [name for (name,) in await self._database.rows(f"SELECT name FROM {self._table}")]

    async def add(self, name: str) -> None:
        async with self._database.transaction() as db:
            await db.execute(f"INSERT OR IGNORE INTO {self._table} VALUES (?, ?)", (self._host, name))
            await check_room(db, self._table, MOST_MARKS, _FULL)

    async def remove(self, name: str) -> bool:
        """False if it had no mark."""
        sql = f"DELETE FROM {self._table} WHERE host = ? AND name = ? RETURNING 1"
        return bool(await self._database.write(sql, (self._host, name)))

    async def call_meta(self) -> Json:
        """Goes with each call to the adapter, where no model can change it."""
        return {self._meta_key: await self.names()}


class PrivateLogs(_Marks):
    """Those whose logs stay out of every chat."""

    _table = "private_logs"
    _meta_key = PRIVATE_META


class Protected(_Marks):
    """Those that are out of Tonttu's reach."""

    _table = "protected"
    _meta_key = PROTECTED_META
