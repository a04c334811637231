"""Incidents in the database."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import aiosqlite
from pydantic import TypeAdapter

from tonttu.core.tool import LOCAL_HOST
from tonttu.features.watch.condition import Incident, Outline
from tonttu.store.notices import WITH_FILES

KEPT_FOR = timedelta(days=400)
KEPT_CLOSED = 5000
MOST_READ = 1000

_RECORD = TypeAdapter(tuple[Incident], config=WITH_FILES)


def written(incident: Incident) -> str:
    return _RECORD.dump_json((incident,)).decode()


@dataclass(frozen=True)
class Ledger:
    """Lives for one transaction. Lists come newest first."""

    db: aiosqlite.Connection
    host: str = LOCAL_HOST

    async def one(self, number: int) -> Incident | None:
        return next(iter(await self._where("id = ?", number)), None)

    async def latest(self, key: str) -> Incident | None:
        """The open one, if there is one."""
        found = await self._where(
            "id = (SELECT id FROM incidents WHERE key = ? ORDER BY closed_at IS NULL DESC, id DESC)", key
        )
        return next(iter(found), None)

    async def last_like(self, host: str, subject: str, kind: str) -> Incident | None:
        """The newest that is over."""
        found = await self._where(
            "id = (SELECT id FROM incidents WHERE closed_at IS NOT NULL AND host = ? AND instr(key, ?) "
            "AND json_extract(record, '$[0].condition.subject') = ? "
            "AND json_extract(record, '$[0].condition.kind') = ? ORDER BY id DESC)",
            *(host, subject, subject, kind),
        )
        return next(iter(found), None)

    async def open(self, prefix: str) -> list[Incident]:
        """Those of one kind on this host, or with no prefix all there are."""
        if not prefix:
            return await self._where("closed_at IS NULL")
        return await self._where("closed_at IS NULL AND instr(key, ?) = 1 AND host = ?", prefix, self.host)

    async def owed(self) -> list[Incident]:
        return await self._where("due_at IS NOT NULL")

    async def shown_in(self, notice: str) -> list[Incident]:
        return await self._where("notice = ?", notice)

    async def between(self, start: datetime, end: datetime) -> list[Outline]:
        """All that were open at some time in the period, and first those that still are."""
        rows = await self.db.execute_fetchall(
            "SELECT id, closed_at IS NULL AS is_open, host, json_extract(record, "
            "'$[0].condition.subject', '$[0].condition.groups', '$[0].condition.affected') "
            "FROM incidents WHERE opened_at <= ? AND (closed_at IS NULL OR closed_at >= ?) "
            "ORDER BY is_open DESC, id DESC",
            (end.timestamp(), start.timestamp()),
        )
        return [
            Outline(number, bool(is_open), host, *json.loads(names)) for number, is_open, host, names in rows
        ]

    async def whole(self, outlines: Sequence[Outline]) -> list[Incident]:
        """In the order given."""
        numbers = [each.id for each in outlines]
        found = await self._where("id IN (SELECT value FROM json_each(?))", json.dumps(numbers))
        return sorted(found, key=lambda each: numbers.index(each.id))

    async def save(self, incident: Incident) -> Incident:
        """An incident with the id 0 is given one."""
        times = (incident.opened_at, incident.closed_at, incident.due_at)
        [(number,)] = await self.db.execute_fetchall(
            "REPLACE INTO incidents (id, host, key, opened_at, closed_at, due_at, notice, record) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
            (
                *(incident.id or None, incident.condition.host, incident.condition.key),
                *(moment and moment.timestamp() for moment in times),
                *(incident.notice, written(incident)),
            ),
        )
        return replace(incident, id=number)

    async def delete(self, incident: Incident) -> None:
        await self.db.execute("DELETE FROM incidents WHERE id = ?", (incident.id,))

    async def prune(self, now: datetime) -> None:
        await self.db.execute(
            "DELETE FROM incidents WHERE closed_at < ? OR id IN "
            "(SELECT id FROM incidents WHERE closed_at IS NOT NULL ORDER BY id DESC LIMIT -1 OFFSET ?)",
            ((now - KEPT_FOR).timestamp(), KEPT_CLOSED),
        )

    async def _where(self, test: str, *values: object) -> list[Incident]:
        rows = await self.db.execute_fetchall(
            f"SELECT id, record FROM incidents WHERE {test} ORDER BY id DESC LIMIT {MOST_READ}", values
        )
        return [replace(_RECORD.validate_json(record)[0], id=number) for number, record in rows]
