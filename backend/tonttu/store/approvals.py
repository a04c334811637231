"""Approvals and the lockdown. Each change of state is one transaction, so processes may race."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from sqlite3 import Row

import aiosqlite
from pydantic import TypeAdapter

from tonttu.core.approval import Approval, Plan, State
from tonttu.core.audit import Origin
from tonttu.core.clock import Clock
from tonttu.core.errors import Problem
from tonttu.core.tool import Json, ToolCall
from tonttu.store.database import Database
from tonttu.store.notices import WITH_FILES

LIFETIME = timedelta(minutes=15)
KEPT_FOR = timedelta(days=90)
LONGEST_CALL = timedelta(minutes=3)
MOST_IN_A_TURN = 3
LOCKED_DOWN = "Tonttu is locked down and changes nothing. /lockdown off lifts that."

_PLAN = TypeAdapter(tuple[Plan], config=WITH_FILES)
_LIVE = "state = 'waiting' AND expires_at > :now AND created_at <= :now + 60"  # A clock may be set back.


@dataclass(frozen=True)
class Draft:
    tool: str
    plan: Plan
    definitions: Sequence[str]
    """Of the tool of each call in the plan."""


class Approvals:
    def __init__(self, database: Database, clock: Clock) -> None:
        self._database = database
        self._clock = clock

    async def propose(self, origin: Origin, draft: Draft, most_waiting: int) -> Approval:
        """What is already waiting is not asked twice."""
        async with self._database.transaction() as db:
            waiting = list(await db.execute_fetchall(f"SELECT * FROM approvals WHERE {_LIVE}", self._now()))
            for row in waiting:
                if row["plan"] == _written(draft.plan) and await _definitions(db, row) == draft.definitions:
                    return self._approval(row)
            in_turn = sum(row["turn"] == origin.turn for row in waiting)
            if len(waiting) >= most_waiting or in_turn >= MOST_IN_A_TURN:
                raise Problem("Too many approvals are waiting: decide those first. /approvals lists them.")
            return await self._insert(db, origin, draft, None)

    async def grant(self, origin: Origin, draft: Draft, rule: int) -> Approval:
        """A standing rule's, which starts out as claimed."""
        async with self._database.transaction() as db:
            return await self._insert(db, origin, draft, rule)

    async def one(self, number: int) -> Approval | None:
        rows = await self._database.rows("SELECT * FROM approvals WHERE id = ?", (number,))
        return next(map(self._approval, rows), None)

    async def in_state(self, state: State) -> list[Approval]:
        rows = await self._database.rows("SELECT * FROM approvals WHERE state = ? ORDER BY id", (state,))
        return [each for each in map(self._approval, rows) if each.state is state]

    async def decide(self, number: int, state: State, origin: Origin) -> Approval | None:
        """None unless it was waiting. Of all who try at once, one succeeds."""
        rows = await self._database.write(
            f"UPDATE approvals SET state = :state, decided_by = :by, chat = :chat WHERE id = :id AND {_LIVE} "
            "RETURNING *",
            {"state": state, "by": origin.principal.name, "chat": origin.chat, "id": number} | self._now(),
        )
        return next(map(self._approval, rows), None)

    async def spend(self, number: int, call: ToolCall, definition: str, *, is_write: bool) -> None:
        """Uses up a claimed approval's next call. Raises `Problem` unless that is exactly this one."""
        async with self._database.transaction() as db:
            if is_write and await db.execute_fetchall("SELECT 1 FROM lockdown"):
                raise Problem(LOCKED_DOWN)
            rows = await db.execute_fetchall(
                "SELECT calls.* FROM approved_calls AS calls JOIN approvals ON id = approval "
                "WHERE id = ? AND state = 'running' AND began_at IS NULL "
                "AND (rule IS NULL OR rule IN (SELECT id FROM standing_rules)) ORDER BY position LIMIT 1",
                (number,),
            )
            step = next(iter(rows), None)
            if not step or (step["tool"], step["arguments"]) != (call.name, _canonical(call.arguments)):
                raise Problem(f"No live approval or rule covers this call of {call.name}.")
            if step["definition"] != definition:
                raise Problem(f"{call.name} has changed since the approval was asked for: ask again.")
            await db.execute(
                "UPDATE approved_calls SET began_at = ? WHERE approval = ? AND position = ?",
                (self._clock().timestamp(), number, step["position"]),
            )

    async def finish(self, number: int, state: State, db: aiosqlite.Connection) -> None:
        await db.execute("UPDATE approvals SET state = ? WHERE id = ? AND state = 'running'", (state, number))

    async def tool_at_work(self, container_id: str, moment: datetime) -> str:
        """The approved tool that was last sent to a container shortly before a moment, if any."""
        rows = await self._database.rows(
            "SELECT tool FROM approved_calls WHERE began_at BETWEEN ? AND ? "
            "AND json_extract(arguments, '$.id') = ? ORDER BY began_at DESC LIMIT 1",
            ((moment - LONGEST_CALL).timestamp(), moment.timestamp() + 1, container_id),
        )
        return next((tool for (tool,) in rows), "")

    async def is_locked_down(self) -> bool:
        return bool(await self._database.rows("SELECT 1 FROM lockdown"))

    async def lock_down(self, by: str) -> int:
        """Denies what is waiting too, and returns how many those were."""
        async with self._database.transaction() as db:
            await db.execute("INSERT OR IGNORE INTO lockdown VALUES (1, :now)", self._now())
            return await self.deny_waiting(by, db)

    async def deny_waiting(self, by: str, db: aiosqlite.Connection | None = None) -> int:
        async with self._database.joining(db) as db:
            denied = await db.execute_fetchall(
                f"UPDATE approvals SET state = 'denied', decided_by = :by WHERE {_LIVE} RETURNING 1",
                {"by": by} | self._now(),
            )
        return len(list(denied))

    async def lift_lockdown(self) -> None:
        await self._database.write("DELETE FROM lockdown")

    async def prune(self) -> None:
        before = (self._clock() - KEPT_FOR).timestamp()
        await self._database.write("DELETE FROM approvals WHERE created_at < ?", (before,))

    async def _insert(
        self, db: aiosqlite.Connection, origin: Origin, draft: Draft, rule: int | None
    ) -> Approval:
        now = self._clock()
        state, by = (State.RUNNING, f"rule {rule}") if rule else (State.WAITING, "")
        [row] = await db.execute_fetchall(
            "INSERT INTO approvals (tool, plan, state, chat, turn, created_at, expires_at, decided_by, rule) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *",
            (
                *(draft.tool, _written(draft.plan), state, origin.chat, origin.turn),
                *(now.timestamp(), (now + LIFETIME).timestamp(), by, rule),
            ),
        )
        calls = enumerate(zip(draft.plan.calls, draft.definitions, strict=True))
        await db.executemany(
            "INSERT INTO approved_calls VALUES (?, ?, ?, ?, ?, NULL)",
            [(row["id"], at, call.name, _canonical(call.arguments), known) for at, (call, known) in calls],
        )
        return self._approval(row)

    def _approval(self, row: Row) -> Approval:
        state, now = State(row["state"]), self._clock().timestamp()
        if state is State.WAITING and not row["created_at"] - 60 <= now < row["expires_at"]:
            state = State.EXPIRED
        [plan] = _PLAN.validate_json(row["plan"])
        expires_at = datetime.fromtimestamp(row["expires_at"], UTC)
        return Approval(row["id"], row["tool"], plan, state, row["chat"], expires_at, row["decided_by"])

    def _now(self) -> dict[str, object]:
        return {"now": self._clock().timestamp()}


async def _definitions(db: aiosqlite.Connection, approval: Row) -> list[str]:
    rows = await db.execute_fetchall(
        "SELECT definition FROM approved_calls WHERE approval = ? ORDER BY position", (approval["id"],)
    )
    return [definition for (definition,) in rows]


def _written(plan: Plan) -> str:
    return _PLAN.dump_json((plan,)).decode()


def _canonical(arguments: Json) -> str:
    return json.dumps(arguments, sort_keys=True)
