"""Runs a schedule that is due, and sends its answer."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import structlog

from tonttu.core.assistant import Assistant
from tonttu.core.job import Job
from tonttu.core.message import Message
from tonttu.core.principal import Principal
from tonttu.core.reply import Note, Reply
from tonttu.core.text import clip
from tonttu.features.schedules.book import Book, Schedule
from tonttu.features.watch.alerts import when
from tonttu.services import Services
from tonttu.store.notices import Notice

LATE = timedelta(minutes=5)

IsServed = Callable[[Principal, str], Awaitable[bool]]
"""Whether a channel would still answer this person in this chat."""

log = structlog.get_logger()


@dataclass
class _Gathered:
    replies: list[Reply] = field(default_factory=list)

    def progress(self, text: str) -> None:
        """Nobody is waiting."""

    async def send(self, reply: Reply) -> None:
        self.replies.append(reply)


@dataclass(frozen=True)
class Runner:
    services: Services
    assistant: Assistant
    is_served: IsServed

    async def run(self, job: Job) -> datetime | None:
        if not (schedule := await Book(self.services).one(int(job.payload))):
            return None
        if job.due_at > (now := self.services.clock()):
            return schedule.timing.corrected(job.due_at, now)
        if await self.is_served(schedule.maker, schedule.chat):
            reply = await self._answer(schedule, job)
            await self.services.notices.send(Notice(job.run_id, reply, chat=schedule.chat))
        else:
            log.info("Passed over a schedule whose maker or group is no longer served", schedule=job.payload)
        return schedule.timing.next_after(job.due_at, self.services.clock())

    async def _answer(self, schedule: Schedule, job: Job) -> Reply:
        """In a conversation of its own, which lasts for this one run."""
        late = f" · late, it was due {when(job.due_at)}" if self.services.clock() - job.due_at > LATE else ""
        message = Message(schedule.principal, job.key, schedule.request, job.run_id, from_schedule=True)
        gathered = _Gathered()
        if final := await self.assistant.handle(message, gathered):
            await gathered.send(final)
        await self.services.conversations.clear(message.chat)
        label = Note(f"⏰ Schedule {job.payload}: {clip(schedule.request, 80)}{late}")
        return Reply.joined([Reply([label]), *gathered.replies])
