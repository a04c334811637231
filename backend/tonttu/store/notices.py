"""Replies that nobody asked for, on their way to whichever channel can carry them."""

import hashlib
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import aiosqlite
import structlog
from pydantic import ConfigDict, TypeAdapter

from tonttu.core.clock import Clock
from tonttu.core.reply import Heading, Reply, Text
from tonttu.core.text import clip_line
from tonttu.store.database import Database
from tonttu.store.doorbell import Doorbell

# Long enough for an owner who pairs after the first start to get its summary.
WAITS_FOR = timedelta(days=1)
KEPT_FOR = timedelta(days=30)
KEPT_ROWS = 20_000
FEED_ROWS = 100
WITH_FILES = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64", defer_build=True)

_REPLY = TypeAdapter(tuple[Reply], config=WITH_FILES)  # A bare dataclass would not take the config.

log = structlog.get_logger()


@dataclass(frozen=True)
class Notice:
    key: str
    """A key is sent once, however often it is given."""
    reply: Reply
    """Already redacted."""
    subject: str = ""
    """What "it" means in an answer to this message, such as a container's name."""
    chat: str = ""
    """A `Message.chat`, or nothing for every owner."""


@dataclass(frozen=True)
class Taken:
    notice: Notice
    is_revision: bool


@dataclass(frozen=True)
class Posted:
    notice: Notice
    serial: int
    """Grows with each notice and each revision."""
    sent_at: datetime


class Notices:
    """Any process may write. Given `db`, a write is part of the caller's transaction."""

    def __init__(self, database: Database, clock: Clock, *, has_feed: bool = False) -> None:
        self._has_feed = has_feed
        self._database = database
        self._clock = clock
        self.doorbell = Doorbell()

    async def send(self, notice: Notice, db: aiosqlite.Connection | None = None) -> None:
        async with self._database.joining(db) as db:
            is_new = await db.execute_fetchall(
                "INSERT OR IGNORE INTO notices (key, chat, subject, reply, digest, written_at) "
                "VALUES (:key, :chat, :subject, :reply, :digest, :now) RETURNING 1",
                {"chat": notice.chat, "subject": notice.subject} | self._stored(notice.key, notice.reply),
            )
            if is_new:
                await self._post(db, notice.key)
        if is_new:
            log.info(_headline(notice.reply), notice=notice.key)
            self.doorbell.ring()

    async def revise(self, key: str, reply: Reply, db: aiosqlite.Connection | None = None) -> None:
        """Edits the message in place, which makes no sound. An unknown key or an equal reply does nothing."""
        async with self._database.joining(db) as db:
            has_changed = await db.execute_fetchall(
                "UPDATE notices SET reply = :reply, digest = :digest, written_at = :now "
                "WHERE key = :key AND digest != :digest RETURNING 1",
                self._stored(key, reply),
            )
            if has_changed:
                await self._post(db, key)
        self.doorbell.ring()

    async def take(self, db: aiosqlite.Connection, channel: str, *, has_owners: bool) -> list[Taken]:
        """For a channel, in the transaction that queues them. The oldest come first."""
        rows = list(
            await db.execute_fetchall(
                "SELECT key, reply, subject, chat, was_taken FROM notices "
                "WHERE reply IS NOT NULL AND (chat GLOB ? OR (chat = '' AND ?)) ORDER BY id",
                (f"{channel}:*", has_owners),
            )
        )
        for row in rows:
            await db.execute("UPDATE notices SET reply = NULL, was_taken = 1 WHERE key = ?", (row["key"],))
        return [
            Taken(Notice(key, _REPLY.validate_json(reply)[0], subject, chat), bool(was_taken))
            for key, reply, subject, chat, was_taken in rows
        ]

    async def feed(self, after: int = 0) -> list[Posted]:
        """The latest that are for every owner or for a chat on the web, in the order of their serials."""
        rows = await self._database.rows(
            "SELECT key, reply, subject, chat, serial, sent_at FROM notice_feed "
            "WHERE serial > ? ORDER BY serial",
            (after,),
        )
        return [
            Posted(
                Notice(key, _REPLY.validate_json(reply)[0], subject, chat),
                serial,
                datetime.fromtimestamp(at, UTC),
            )
            for key, reply, subject, chat, serial, at in rows
        ]

    async def clear_feed(self, db: aiosqlite.Connection) -> None:
        await db.execute("DELETE FROM notice_feed")

    async def subject_of(self, key: str) -> str:
        rows = await self._database.rows("SELECT subject FROM notices WHERE key = ?", (key,))
        return rows[0]["subject"] if rows else ""

    async def prune(self) -> None:
        now = self._clock()
        async with self._database.transaction() as db:
            await db.execute(
                "UPDATE notices SET reply = NULL WHERE reply IS NOT NULL AND written_at < ?",
                ((now - WAITS_FOR).timestamp(),),
            )
            await db.execute(
                "DELETE FROM notices WHERE written_at < ? OR id IN "
                "(SELECT id FROM notices ORDER BY id DESC LIMIT -1 OFFSET ?)",
                ((now - KEPT_FOR).timestamp(), KEPT_ROWS),
            )
            await db.execute("DELETE FROM notice_feed WHERE key NOT IN (SELECT key FROM notices)")

    async def _post(self, db: aiosqlite.Connection, key: str) -> None:
        if not self._has_feed:
            return
        await db.execute(
            "REPLACE INTO notice_feed (key, chat, subject, reply, sent_at) "
            "SELECT key, notices.chat, notices.subject, notices.reply, coalesce(sent_at, written_at) "
            "FROM notices LEFT JOIN notice_feed USING (key) "
            "WHERE key = ? AND (notices.chat = '' OR notices.chat GLOB 'web:*')",
            (key,),
        )
        await db.execute(
            "DELETE FROM notice_feed WHERE serial IN "
            "(SELECT serial FROM notice_feed ORDER BY serial DESC LIMIT -1 OFFSET ?)",
            (FEED_ROWS,),
        )

    def _stored(self, key: str, reply: Reply) -> dict[str, object]:
        written = _REPLY.dump_json((reply,))
        digest = hashlib.sha256(written).digest()
        return {"key": key, "reply": written.decode(), "digest": digest, "now": self._clock().timestamp()}


def _headline(reply: Reply) -> str:
    texts = (block.text for block in reply.blocks if isinstance(block, Heading | Text))
    return clip_line(next(texts, "A notice"), 200)
