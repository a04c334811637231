"""Each chat's latest exchanges."""

import json
from collections.abc import Sequence
from dataclasses import astuple

import aiosqlite

from tonttu.core.context import Load, Tier
from tonttu.core.conversation import Exchange
from tonttu.core.message import Message
from tonttu.store.database import Database

KEPT_EXCHANGES = 40


class StoredConversations:
    def __init__(self, database: Database) -> None:
        self._database = database

    async def before(self, message: Message) -> list[Exchange]:
        rows = await self._database.rows(
            "SELECT question, answer, subject FROM exchanges WHERE chat = ? AND turn != ? ORDER BY id",
            (message.chat, message.id),
        )
        return [Exchange(*row) for row in rows]

    async def begin(self, message: Message, subject: str) -> None:
        async with self._database.transaction() as db:
            await db.execute(
                "INSERT OR IGNORE INTO exchanges (chat, turn, principal, question, subject) "
                "VALUES (?, ?, ?, ?, ?)",
                (message.chat, message.id, message.principal.id, message.text, subject),
            )
            await db.execute(
                "DELETE FROM exchanges WHERE id IN "
                "(SELECT id FROM exchanges WHERE chat = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                (message.chat, KEPT_EXCHANGES),
            )

    async def finish(self, message: Message, answer: str, subject: str, loads: Sequence[Load] = ()) -> None:
        await self._database.write(
            "UPDATE exchanges SET answer = ?, subject = ?, loads = ? WHERE turn = ?",
            (answer, subject, json.dumps(list(map(astuple, loads))), message.id),
        )

    async def last_loads(self, chat: str) -> tuple[str, list[Load]] | None:
        rows = await self._database.rows(
            "SELECT question, loads FROM exchanges WHERE chat = ? AND answer != '' ORDER BY id DESC LIMIT 1",
            (chat,),
        )
        if not rows:
            return None
        question, loads = rows[0]
        return question, [Load(who, Tier(tier), label, cost) for who, tier, label, cost in json.loads(loads)]

    async def clear(self, chat: str) -> None:
        await self._database.write("DELETE FROM exchanges WHERE chat = ?", (chat,))

    async def clear_all(self, db: aiosqlite.Connection) -> None:
        await db.execute("DELETE FROM exchanges")
