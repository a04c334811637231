"""The assets table. A change and its audit row are one transaction, so processes may race."""

import json
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from sqlite3 import Row
from typing import NamedTuple

import aiosqlite

from tonttu.core.asset import Asset, Edition, Kind, Status, Steward
from tonttu.core.audit import Intent, Origin
from tonttu.core.clock import Clock
from tonttu.core.errors import Problem
from tonttu.core.tool import LOCAL_HOST
from tonttu.store.audit import AuditLog
from tonttu.store.database import Database, Parameters
from tonttu.store.room import check_room

AUDITED_AS = "review"
KEPT_VANISHED = 500
# None is forgotten, since a server is trusted more when it is first seen.
MOST_ATTACHED = 1000
_FULL = f"mcp.json has had {MOST_ATTACHED:,} names for servers: give this one a name that was used before."


class Standing(NamedTuple):
    status: Status
    digest: str


class Attachment(NamedTuple):
    place: str
    preset: str


class Assets:
    """Given `db`, a read or a write is part of the caller's transaction."""

    def __init__(self, database: Database, clock: Clock) -> None:
        self.stewards: dict[Kind, Steward] = {}
        self._database = database
        self._clock = clock

    async def register(
        self, origin: Origin, edition: Edition, db: aiosqlite.Connection | None = None
    ) -> Asset:
        """A new or changed one is provisional. A refused or blocked one stays so, however it changes."""
        async with self._database.joining(db) as db:
            known = await self.one(edition.name, db)
            if known and known.edition.kind is not edition.kind:
                raise Problem(f"A {known.edition.kind} is called {edition.name} already: pick another name.")
            if known and known.edition.digest == edition.digest:
                return known
            asset = known or Asset(edition, Status.PROVISIONAL, self._clock(), 0)
            if asset.status is Status.APPROVED:
                asset = replace(asset, status=Status.PROVISIONAL, since=self._clock(), shown=0)
            event = "changed" if known else "appeared"
            revision = await self.audit(
                db, origin, edition.name, event, _outcome(asset, event), edition.digest
            )
            asset = replace(asset, edition=edition, revision=revision)
            await _save(db, [asset])
        return asset

    async def trust(self, db: aiosqlite.Connection, editions: Sequence[Edition], revision: int) -> None:
        """Adds new ones as approved, on the strength of one audit row."""
        now, status = self._clock(), Status.APPROVED
        await _save(db, [Asset(each, status, now, revision, each.definition, revision) for each in editions])

    async def decide(self, db: aiosqlite.Connection, origin: Origin, asset: Asset, status: Status) -> Asset:
        """`asset` must have been read in this transaction."""
        approved = asset.edition.definition if status is Status.APPROVED else asset.approved
        decided = replace(asset, status=status, since=self._clock(), approved=approved)
        said = f"The {asset.edition.kind} {asset.name} was {asset.status}, and is {status}."
        await self.audit(db, origin, asset.name, status, said, asset.edition.digest)
        await _save(db, [decided])
        return decided

    async def remove(self, origin: Origin, name: str, db: aiosqlite.Connection | None = None) -> None:
        """Forgets its status too, so this is for an owner's own command."""
        async with self._database.joining(db) as db:
            if await db.execute_fetchall("DELETE FROM assets WHERE name = ? RETURNING 1", (name,)):
                await self.audit(db, origin, name, "removed", f"{name} was removed.")

    async def forget_vanished(self, db: aiosqlite.Connection, server: str, listed: Sequence[str]) -> None:
        """A server could invent names for ever. Refusals go last, and a forgotten one returns as new."""
        await db.execute(
            "DELETE FROM assets WHERE name IN (SELECT name FROM assets WHERE kind = ? AND source = ? "
            "AND name NOT IN (SELECT value FROM json_each(?)) "
            "ORDER BY status IN ('refused', 'blocked') DESC, revision DESC LIMIT -1 OFFSET ?)",
            (Kind.TOOL, server, json.dumps(listed), KEPT_VANISHED),
        )

    async def mark_shown(self, assets: Sequence[Asset], db: aiosqlite.Connection | None = None) -> None:
        if unseen := [(each.revision, each.name) for each in assets if each.shown != each.revision]:
            async with self._database.joining(db) as db:
                await db.executemany("UPDATE assets SET shown = ? WHERE name = ?", unseen)

    async def audit(
        self, db: aiosqlite.Connection, origin: Origin, subject: str, event: str, said: str, digest: str = ""
    ) -> int:
        arguments = json.dumps({"event": event} | ({"digest": digest[:12]} if digest else {}))
        intent = Intent(origin, LOCAL_HOST, AUDITED_AS, arguments, subject)
        return await AuditLog(self._database).record_change(db, intent, said)

    async def standing(self, name: str) -> Standing | None:
        rows = await self._rows("SELECT status, digest FROM assets WHERE name = ?", (name,))
        return next((Standing(Status(status), digest) for status, digest in rows), None)

    async def standings(self, db: aiosqlite.Connection | None = None) -> dict[str, Standing]:
        rows = await self._rows("SELECT name, status, digest FROM assets", (), db)
        return {name: Standing(Status(status), digest) for name, status, digest in rows}

    async def one(self, name: str, db: aiosqlite.Connection | None = None) -> Asset | None:
        return next(iter(await self._where("name = ?", (name,), db)), None)

    async def all(self) -> list[Asset]:
        return await self._where("true", ())

    async def of_kind(self, kind: Kind) -> list[Asset]:
        return await self._where("kind = ?", (kind,))

    async def of_source(self, source: str, db: aiosqlite.Connection | None = None) -> list[Asset]:
        return await self._where("source = ?", (source,), db)

    async def waiting(self, db: aiosqlite.Connection | None = None) -> list[Asset]:
        return await self._where("status = ?", (Status.PROVISIONAL,), db)

    async def attachment(self, server: str, db: aiosqlite.Connection | None = None) -> Attachment | None:
        """What an entry of mcp.json was when it first listed its tools."""
        rows = await self._rows("SELECT place, preset FROM attached_servers WHERE name = ?", (server,), db)
        return next((Attachment(*row) for row in rows), None)

    async def attach(self, db: aiosqlite.Connection, server: str, attachment: Attachment) -> None:
        await db.execute("INSERT OR IGNORE INTO attached_servers VALUES (?, ?, ?)", (server, *attachment))
        await check_room(db, "attached_servers", MOST_ATTACHED, _FULL)

    async def doubted_at(self, db: aiosqlite.Connection, place: str) -> set[str]:
        """The tools, as their server names them, that are not approved under some entry for this place."""
        test = "status != 'approved' AND source IN (SELECT name FROM attached_servers WHERE place = ?)"
        return {each.edition.definition.get("name", "") for each in await self._where(test, (place,), db)}

    async def claim_reminder(self, db: aiosqlite.Connection, none_since: datetime) -> bool:
        rows = await db.execute_fetchall(
            "INSERT INTO review_reminder VALUES (1, :now) ON CONFLICT DO UPDATE SET sent_at = :now "
            "WHERE sent_at NOT BETWEEN :since + 1 AND :now RETURNING 1",
            {"now": self._clock().timestamp(), "since": none_since.timestamp()},
        )
        return bool(rows)

    async def _where(
        self, test: str, values: Parameters, db: aiosqlite.Connection | None = None
    ) -> list[Asset]:
        rows = await self._rows(f"SELECT * FROM assets WHERE {test} ORDER BY source, name", values, db)
        return list(map(_asset, rows))

    async def _rows(self, sql: str, values: Parameters, db: aiosqlite.Connection | None = None) -> list[Row]:
        return list(await (db.execute_fetchall(sql, values) if db else self._database.rows(sql, values)))


def _outcome(asset: Asset, event: str) -> str:
    return f"The {asset.edition.kind} {asset.name} {event}, and is {asset.status}."


async def _save(db: aiosqlite.Connection, assets: Sequence[Asset]) -> None:
    await db.executemany(
        "REPLACE INTO assets VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *(each.name, each.edition.kind, each.edition.source, each.status, each.edition.digest),
                *(each.since.timestamp(), each.revision, each.shown, json.dumps(each.edition.definition)),
                None if each.approved is None else json.dumps(each.approved),
            )
            for each in assets
        ],
    )


def _asset(row: Row) -> Asset:
    return Asset(
        Edition(Kind(row["kind"]), row["name"], row["source"], json.loads(row["definition"]), row["digest"]),
        Status(row["status"]),
        datetime.fromtimestamp(row["since"], UTC),
        row["revision"],
        json.loads(row["approved"] or "null"),
        row["shown"],
    )
