"""Writes the audit log: rows that are only ever added, each hashed together with the one before it."""

import hashlib
import json
import time
from collections.abc import Sequence

import aiosqlite

from tonttu.core.audit import CallRecord, Intent, Outcome
from tonttu.core.text import well_formed
from tonttu.store.database import Database

HASHED_COLUMNS = (
    "id, at_ms, intent_id, principal, principal_name, role, channel, audience, chat, turn, source, "
    "host, tool, subject, arguments, outcome, duration_ms, excerpt"
)
INSERT_ROW = f"INSERT INTO audit ({HASHED_COLUMNS}, hash) VALUES ({'?, ' * len(HASHED_COLUMNS.split())}?)"


def chain_hash(previous: bytes, values: Sequence[object]) -> bytes:
    return hashlib.sha256(previous + json.dumps(values).encode()).digest()


class AuditLog:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def record_intent(self, intent: Intent) -> int:
        return await self._append(intent, None)

    async def record_outcome(self, record: CallRecord) -> None:
        await self._append(record.intent, record)

    async def record_change(self, db: aiosqlite.Connection, intent: Intent, said: str) -> int:
        """A change to Tonttu's own state, in the transaction that makes it."""
        row_id = await self._append(intent, None, db)
        await self._append(intent, CallRecord(row_id, intent, Outcome.OK, intent.subject, 0, said), db)
        return row_id

    async def _append(
        self, intent: Intent, record: CallRecord | None, db: aiosqlite.Connection | None = None
    ) -> int:
        origin, who = intent.origin, intent.origin.principal
        # The last hash is read under the write lock, so two processes cannot fork the chain.
        async with self._database.joining(db) as db:
            last = list(await db.execute_fetchall("SELECT id, hash FROM audit ORDER BY id DESC LIMIT 1"))
            last_id, last_hash = last[0] if last else (0, b"")
            row_id: int = last_id + 1
            values = [
                *(row_id, time.time_ns() // 1_000_000, record.id if record else None),
                *(
                    who.id,
                    who.name,
                    who.role,
                    who.channel,
                    who.audience,
                    origin.chat,
                    origin.turn,
                    origin.source,
                ),
                *(intent.host, intent.tool, (record or intent).subject, intent.arguments),
                *((record.outcome, record.duration_ms, record.excerpt) if record else (None, None, None)),
            ]
            stored = [_storable(value) for value in values]
            await db.execute(INSERT_ROW, [*stored, chain_hash(last_hash, stored)])
        return row_id


def _storable(value: object) -> object:
    """JSON from a model may hold half of a surrogate pair, which SQLite refuses."""
    return well_formed(value) if isinstance(value, str) else value
