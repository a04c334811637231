"""The standing rules in the database."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto

import aiosqlite

from tonttu.core.place import qualified
from tonttu.core.tool import LOCAL_HOST
from tonttu.store.database import Database
from tonttu.store.room import check_room

DAY = timedelta(hours=24)
MOST_RULES = 200
_FULL = f"There can be {MOST_RULES} standing rules: send /rules, and revoke one first."


class Trigger(StrEnum):
    UNHEALTHY = auto()
    DOWN = auto()


@dataclass(frozen=True)
class Rule:
    container: str
    trigger: Trigger
    daily_cap: int
    id: int = 0
    host: str = LOCAL_HOST

    @property
    def name(self) -> str:
        return qualified(self.container, self.host)

    def __str__(self) -> str:
        times = {1: "once", 2: "twice"}.get(self.daily_cap, f"{self.daily_cap} times")
        return f"restart {self.name} when it is {self.trigger}, at most {times} a day"


@dataclass(frozen=True)
class RuleBook:
    database: Database

    async def all(self) -> list[Rule]:
        rows = await self.database.rows(
            "SELECT container, trigger, daily_cap, id, host FROM standing_rules ORDER BY id"
        )
        return [Rule(container, Trigger(trigger), *rest) for container, trigger, *rest in rows]

    async def grant(self, db: aiosqlite.Connection, rule: Rule, by: str) -> int:
        """Granting a rule again changes its cap, and keeps its number and its uses."""
        [(number,)] = await db.execute_fetchall(
            "INSERT INTO standing_rules (host, container, trigger, daily_cap, granted_by) "
            "VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE "
            "SET daily_cap = excluded.daily_cap, granted_by = excluded.granted_by RETURNING id",
            (rule.host, rule.container, rule.trigger, rule.daily_cap, by),
        )
        await check_room(db, "standing_rules", MOST_RULES, _FULL)
        return int(number)

    async def revoke(self, rule: Rule) -> None:
        await self.database.write("DELETE FROM standing_rules WHERE id = ?", (rule.id,))

    async def forget(self, host: str) -> None:
        await self.database.write("DELETE FROM standing_rules WHERE host = ?", (host,))

    async def uses(self, rule: Rule, now: datetime) -> list[datetime]:
        """In the last day, oldest first. A use counts from its claim, so one that a crash cut short does."""
        rows = await self.database.rows(
            "SELECT created_at FROM approvals WHERE rule = ? AND created_at > ? ORDER BY created_at",
            (rule.id, (now - DAY).timestamp()),
        )
        return [datetime.fromtimestamp(at, UTC) for (at,) in rows]
