"""Every container as it was last seen, kept across restarts."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Self

import aiosqlite
from pydantic import ConfigDict, TypeAdapter

from tonttu.core.clock import was_set_back
from tonttu.core.tool import LOCAL_HOST
from tonttu.features.watch.containers.differences import change_between
from tonttu.features.watch.containers.known import Known, after_event, after_snapshot, first_seen, identity
from tonttu.store.changes import Change
from tonttu.store.database import Database
from tonttu_adapter.schema import ContainerDetails
from tonttu_adapter.watching.schema import Snapshots, StreamEvent

# A removed container is remembered, so that its successor can be compared with it.
GONE_FOR = timedelta(days=30)
MOST_GONE = 100

_RECORD = TypeAdapter(tuple[Known], config=ConfigDict(defer_build=True))


@dataclass
class Roster:
    known: dict[str, Known] = field(default_factory=dict)
    """By identity."""
    cursor: int | None = None
    """None before the first round ever."""
    host: str = LOCAL_HOST

    @classmethod
    async def load(cls, database: Database, host: str = LOCAL_HOST) -> Self:
        rows = await database.rows("SELECT identity, record FROM watched_containers WHERE host = ?", (host,))
        cursors = await database.rows("SELECT event_ns FROM watch_cursors WHERE host = ?", (host,))
        known = {key: _RECORD.validate_json(record)[0] for key, record in rows}
        return cls(known, cursors[0][0] if cursors else None, host)

    @staticmethod
    async def forget(database: Database, host: str) -> None:
        async with database.transaction() as db:
            await db.execute("DELETE FROM watched_containers WHERE host = ?", (host,))
            await db.execute("DELETE FROM watch_cursors WHERE host = ?", (host,))

    async def save(self, db: aiosqlite.Connection, before: "Roster") -> None:
        """Writes only what differs."""
        for key, each in self.known.items():
            if each != before.known.get(key):
                gone_at, record = each.gone_at and each.gone_at.timestamp(), _RECORD.dump_json((each,))
                await db.execute(
                    "REPLACE INTO watched_containers VALUES (?, ?, ?, ?, ?, ?)",
                    (self.host, key, each.name, each.details.private, gone_at, record.decode()),
                )
        for key in before.known.keys() - self.known.keys():
            await db.execute(
                "DELETE FROM watched_containers WHERE (host, identity) = (?, ?)", (self.host, key)
            )
        if self.cursor != before.cursor:
            await db.execute("REPLACE INTO watch_cursors VALUES (?, ?)", (self.host, self.cursor))

    def copy(self) -> "Roster":
        return Roster(dict(self.known), self.cursor, self.host)

    def by_name(self) -> dict[str, Known]:
        """Where a name has passed from one container to another, it means the one that exists."""
        return {each.name: each for each in sorted(self.known.values(), key=lambda each: not each.gone_at)}

    def hides_more_than(self, before: "Roster") -> bool:
        """Whether a container whose log could be quoted has got the private label, or its successor has."""
        public = {key: each.name for key, each in before.known.items() if not each.details.private}
        return any(
            key in public or (key not in before.known and each.name in public.values())
            for key, each in self.known.items()
            if each.details.private
        )

    def rewind(self, now: datetime) -> None:
        """After the clock is set back, what has been calm is so from now on, and not from days ahead."""
        for key, each in self.known.items():
            if was_set_back(each.calm_since, now):
                self.known[key] = replace(each, calm_since=now)

    def put(self, known: Known) -> None:
        self.known[identity(known.details)] = known

    def update(self, snapshots: Snapshots, events: Iterable[StreamEvent], now: datetime) -> list[Change]:
        existing = set(snapshots.existing)
        current = self._holders(snapshots.containers, existing)
        # The last events of a container that has been replaced come before its successor takes its place.
        leaving = {each.details.id for each in self.known.values()} - existing
        leaving |= {old.details.id for key, new in current.items() if (old := self._replaced(key, new))}
        events = list(events)
        self._apply((each for each in events if each.container_id in leaving), now)
        changes = [change for key, details in current.items() if (change := self._see(key, details, now))]
        self._apply((each for each in events if each.container_id not in leaving), now)
        self._mark_gone(existing, now)
        return changes

    def _holders(self, seen: Iterable[ContainerDetails], existing: set[str]) -> dict[str, ContainerDetails]:
        """Compose creates a replacement before it removes the old container, which counts until then."""
        holders = {}
        for details in sorted(seen, key=lambda each: each.state != "created"):
            old = self._replaced(identity(details), details)
            is_waiting = old and old.details.id in existing and details.state == "created"
            if not (details.one_off or is_waiting):
                holders[identity(details)] = details
        return holders

    def _replaced(self, key: str, details: ContainerDetails) -> Known | None:
        old = self.known.get(key)
        return old if old and old.details.id != details.id else None

    def _see(self, key: str, details: ContainerDetails, now: datetime) -> Change | None:
        renamed = next((k for k, each in self.known.items() if each.details.id == details.id), key)
        old = self.known.pop(renamed, None)
        if not old:
            self.known[key] = first_seen(details, now, is_news=self.cursor is not None)
            return None
        self.known[key] = after_snapshot(old, details, now)
        return change_between(old.details, details, now)

    def _apply(self, events: Iterable[StreamEvent], now: datetime) -> None:
        keys = {each.details.id: key for key, each in self.known.items()}
        for event in events:
            if key := keys.get(event.container_id):
                self.known[key] = after_event(self.known[key], event, now)

    def _mark_gone(self, existing: set[str], now: datetime) -> None:
        for key, each in self.known.items():
            if not each.gone_at and each.details.id not in existing:
                self.known[key] = replace(each, gone_at=now, calm_since=now, suspect_since=None)
        gone = sorted(((each.gone_at, key) for key, each in self.known.items() if each.gone_at), reverse=True)
        for place, (gone_at, key) in enumerate(gone):
            if place >= MOST_GONE or now - gone_at > GONE_FOR:
                del self.known[key]
