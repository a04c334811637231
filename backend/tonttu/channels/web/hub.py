"""One watcher of the database for all open event streams. With none open, it does nothing."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from typing import Self

from fastapi import HTTPException
from fastapi.sse import ServerSentEvent
from pydantic import BaseModel

from tonttu.channels.web.credentials import Credential, chat_of, identify
from tonttu.channels.web.replies import ReplyJson
from tonttu.channels.web.topics import TOPICS
from tonttu.core.principal import Principal, Scope
from tonttu.services import Services
from tonttu.store.notices import Posted

LOOK_SECONDS = 0.25
# Approvals and sessions expire without a write.
LONGEST_UNREAD_SECONDS = 5
MOST_STREAMS = 500
MOST_UNREAD_EVENTS = 200


class NoticeJson(BaseModel):
    key: str
    """A notice with a key that came before takes that one's place."""
    subject: str
    sent_at: datetime
    reply: ReplyJson

    @classmethod
    def of(cls, posted: Posted) -> Self:
        notice = posted.notice
        reply = ReplyJson.of(notice.reply)
        return cls(key=notice.key, subject=notice.subject, sent_at=posted.sent_at, reply=reply)


def may_read(who: Principal, posted: Posted) -> bool:
    chat = posted.notice.chat
    return chat == chat_of(who) if chat else who.may(Scope.ADMIN)


@dataclass(eq=False)
class Listener:
    who: Principal
    credential: Credential
    events: asyncio.Queue[ServerSentEvent | None] = field(default_factory=asyncio.Queue)
    """None ends the stream."""


class Hub:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._listeners: set[Listener] = set()
        self._has_listeners = asyncio.Event()
        self._looking = asyncio.Lock()
        self._stamp: tuple[int, float] | None = None
        self._digests: dict[str, int] = {}
        self._serial = 0

    def __len__(self) -> int:
        return len(self._listeners)

    @contextmanager
    def listening(self, listener: Listener) -> Iterator[None]:
        if len(self) >= MOST_STREAMS:
            raise HTTPException(
                429, f"{MOST_STREAMS} event streams are open: close one.", {"Retry-After": "30"}
            )
        self._listeners.add(listener)
        self._has_listeners.set()
        try:
            yield
        finally:
            self._listeners.discard(listener)

    async def run(self) -> None:
        while await self._has_listeners.wait():
            await asyncio.sleep(LOOK_SECONDS)
            if self._listeners:
                await self.look()
            else:
                self._has_listeners.clear()

    async def look(self) -> None:
        """Tells the listeners what has changed since the last look."""
        async with self._looking:
            now = self._services.clock().timestamp()
            [(version,)] = await self._services.database.rows("PRAGMA data_version")
            if (stamp := (version, now // LONGEST_UNREAD_SECONDS)) != self._stamp:
                await self._drop_revoked()
                await self._tell_changes(now)
                await self._tell_notices()
                self._stamp = stamp

    def close(self) -> None:
        for listener in list(self._listeners):
            self._drop(listener)

    async def _drop_revoked(self) -> None:
        credentials = {listener.credential for listener in self._listeners}
        revoked = {each for each in credentials if not await identify(self._services, each)}
        for listener in [each for each in self._listeners if each.credential in revoked]:
            while not listener.events.empty():
                listener.events.get_nowait()
            self._drop(listener)

    async def _tell_changes(self, now: float) -> None:
        for topic in TOPICS:
            digest = hash(tuple(await self._services.database.rows(topic.query, {"now": now})))
            if self._digests.setdefault(topic.name, digest) != digest:
                self._digests[topic.name] = digest
                event = ServerSentEvent(event="changed", data={"topic": topic.name})
                self._tell([each for each in self._listeners if each.who.may(topic.scope)], event)

    async def _tell_notices(self) -> None:
        for posted in await self._services.notices.feed(after=self._serial):
            self._serial = posted.serial
            if readers := [each for each in self._listeners if may_read(each.who, posted)]:
                written = NoticeJson.of(posted).model_dump_json()
                self._tell(readers, ServerSentEvent(event="notice", raw_data=written))

    def _tell(self, listeners: list[Listener], event: ServerSentEvent) -> None:
        for listener in listeners:
            if listener.events.qsize() < MOST_UNREAD_EVENTS:
                listener.events.put_nowait(event)
            else:
                self._drop(listener)

    def _drop(self, listener: Listener) -> None:
        self._listeners.discard(listener)
        listener.events.put_nowait(None)
