"""/digest, and sending it when it is due."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta

import aiosqlite
from pydantic import ConfigDict, TypeAdapter

from tonttu.core.errors import Problem
from tonttu.core.job import Job
from tonttu.core.reply import Button, Note, Reply, Text
from tonttu.core.text import clip
from tonttu.core.turn import Turn
from tonttu.features.schedules.digest import compose
from tonttu.features.schedules.every import zoned
from tonttu.features.schedules.phrases import read_timing
from tonttu.features.schedules.timing import Timing
from tonttu.services import Services
from tonttu.store.notices import Notice

DIGEST_JOB = "digest"
# The plan says when the digest is due. Its job looks in this often, which also retries a failure.
LOOK_IN = timedelta(hours=1)
_USUAL_TIMING = Timing("every day at 08:00", ("0 8 * * *",))
_USUAL_PERIOD = timedelta(days=1)


@dataclass(frozen=True)
class _Plan:
    timing: Timing
    due_at: datetime | None
    """None while it is off."""
    sent_at: datetime | None = None


_RECORD = TypeAdapter(tuple[_Plan], config=ConfigDict(defer_build=True))


@dataclass(frozen=True)
class Mornings:
    services: Services

    async def command(self, turn: Turn, arguments: str) -> Reply:
        wish = arguments.lower()
        if wish in ("", "now"):
            reply = await compose(self.services, turn, self.services.clock() - _USUAL_PERIOD)
            async with self.services.database.transaction() as db:
                return reply.followed_by(Note(_described(await self._plan(db))))
        turn.require_admin("change the digest")
        timing = None if wish in ("on", "off") else _whole_timing(arguments)
        async with self.services.database.transaction() as db:
            plan, now = await self._plan(db), self.services.clock()
            timing = timing or plan.timing
            if wish == "off":
                plan = _Plan(timing, None)
            else:
                plan = replace(plan, timing=timing, due_at=timing.first_after(now))
            await _save(db, plan)
            await self.services.jobs.schedule(Job(DIGEST_JOB, DIGEST_JOB, now), db)
        return Reply([Text(_described(plan))], [[Button("Show it now", "/digest")]])

    async def send_if_due(self, job: Job) -> datetime:
        now = self.services.clock()
        async with self.services.database.transaction() as db:
            plan = await self._plan(db)
            if plan.due_at and (due_at := plan.timing.corrected(plan.due_at, now)) != plan.due_at:
                await _save(db, plan := _Plan(plan.timing, due_at))
        if plan.due_at and plan.due_at <= now:
            reply = await compose(
                self.services, self.services.background, plan.sent_at or now - _USUAL_PERIOD
            )
            following = _Plan(plan.timing, plan.timing.next_after(plan.due_at, now), now)
            async with self.services.database.transaction() as db:
                if await self._plan(db) == plan:
                    await self.services.notices.send(Notice(f"digest@{plan.due_at.isoformat()}", reply), db)
                    await _save(db, plan := following)
        return min(filter(None, (plan.due_at, now + LOOK_IN)))

    async def skip_missed(self) -> None:
        async with self.services.database.transaction() as db:
            plan, now = await self._plan(db), self.services.clock()
            if plan.due_at and plan.due_at <= now:
                await _save(db, _Plan(plan.timing, plan.timing.next_after(plan.due_at, now)))

    async def _plan(self, db: aiosqlite.Connection) -> _Plan:
        for (record,) in await db.execute_fetchall("SELECT record FROM digest"):
            return _RECORD.validate_json(record)[0]
        await _save(db, plan := _Plan(_USUAL_TIMING, _USUAL_TIMING.first_after(self.services.clock())))
        return plan


async def _save(db: aiosqlite.Connection, plan: _Plan) -> None:
    await db.execute("REPLACE INTO digest VALUES (1, ?)", (_RECORD.dump_json((plan,)).decode(),))


def _whole_timing(text: str) -> Timing:
    timing, rest = read_timing(text)
    if rest:
        raise Problem(f"I cannot read “{clip(rest, 40)}” as part of the time: try /digest 7:30, on or off.")
    return timing


def _described(plan: _Plan) -> str:
    if not plan.due_at:
        return "The digest is off. /digest on brings it back."
    return (
        f"The digest comes {plan.timing.said}, next {zoned(plan.due_at)}. /digest TIME or off changes that."
    )
