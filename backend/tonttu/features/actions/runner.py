"""Runs a claimed approval, and reports those whose process died in mid-call."""

import asyncio
import fcntl
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import IO

from tonttu.core.approval import Approval, State
from tonttu.core.audit import Origin, Outcome
from tonttu.core.errors import Problem
from tonttu.core.gate import InnerCalls, ToolResult
from tonttu.core.reply import Block, Code, Heading, Note, Reply, Text
from tonttu.core.text import clip_middle
from tonttu.policy import Handling
from tonttu.services import Services
from tonttu.store.notices import Notice
from tonttu.store.occupancy import try_lock
from tonttu.store.patience import until_stored

SHOWN_RESULT_CHARS = 2000
_NOT_REPEATED = "It may or may not have happened, and I will not repeat it. Look before you ask again."


@dataclass(frozen=True)
class Runner:
    services: Services

    @asynccontextmanager
    async def at_work(self) -> AsyncIterator[None]:
        """Claim and run only inside this. The kernel drops the lock however the process ends."""
        with self._lock_file() as lock:
            while not try_lock(lock, fcntl.LOCK_SH):  # noqa: ASYNC110 - another process may hold it
                await asyncio.sleep(0.02)
            yield

    async def run(
        self, origin: Origin, approval: Approval, news: Callable[[Reply], Notice] | None = None
    ) -> Reply:
        """With no message to answer, the outcome is `news`, which no crash can part from the last state."""
        state, reply = await self._outcome(origin, approval)
        # Waits out a full disk, or a change that was made would be reported as a failure to write.
        await until_stored(partial(self._finish, approval, state, news(reply) if news else None))
        return reply

    async def _outcome(self, origin: Origin, approval: Approval) -> tuple[State, Reply]:
        results: list[ToolResult] = []
        for call in approval.plan.calls:
            try:
                results.append(await self.services.gate.call(origin, call, approval.id))
            except Problem as problem:  # The audit log could not be written, before the call or after it.
                return State.UNKNOWN, _uncertain(approval, str(problem))
            if not results[-1].ok:
                state = State.UNKNOWN if _is_unanswered(results[-1]) else State.FAILED
                return state, _cut_short(approval, results, state)
        ran = self.services.policy.handlings.get(approval.tool, Handling()).ran
        try:
            reply = await ran(InnerCalls(self.services.gate, origin), approval, results) if ran else None
        except Problem as problem:
            return State.DONE, Reply.failure(str(problem))
        shown = [Code(clip_middle(result.text, SHOWN_RESULT_CHARS)) for result in results]
        reply = reply or Reply([Heading(f"✅ {approval.plan.title}: done"), *shown])
        # A skill that was approved may reach a step that needs a tap of its own.
        asked = [each.request() for result in results for each in result.proposals]
        return State.DONE, Reply.joined([reply.followed_by(_receipt(approval)), *asked])

    async def recover(self) -> None:
        """Only while no process is at work is a claimed approval sure to be a dead one's."""
        services = self.services
        with self._lock_file() as lock:
            if not try_lock(lock, fcntl.LOCK_EX):
                return
            for approval in await services.approvals.in_state(State.RUNNING):
                chat = "" if approval.chat.startswith("terminal:") else approval.chat
                notice = Notice(f"approval:{approval.id}", interrupted(approval), approval.plan.subject, chat)
                await self._finish(approval, State.UNKNOWN, notice)

    async def _finish(self, approval: Approval, state: State, notice: Notice | None) -> None:
        async with self.services.database.transaction() as db:
            await self.services.approvals.finish(approval.id, state, db)
            if notice:
                await self.services.notices.send(notice, db)

    def _lock_file(self) -> IO[str]:
        return (self.services.settings.data_dir / "approvals.lock").open("w")


def interrupted(approval: Approval) -> Reply:
    return _uncertain(approval, "Tonttu was stopped while it was doing this.")


def _uncertain(approval: Approval, cause: str) -> Reply:
    return Reply([_unknown(approval), Text(f"{cause} {_NOT_REPEATED}"), _receipt(approval)], failed=True)


def _is_unanswered(result: ToolResult) -> bool:
    is_lost = result.record.outcome in (Outcome.TIMEOUT, Outcome.UNKNOWN)
    return is_lost or (result.data or {}).get("kind") == "uncertain"


def _cut_short(approval: Approval, results: Sequence[ToolResult], state: State) -> Reply:
    *done, last = results
    cause = Text(clip_middle(last.text, SHOWN_RESULT_CHARS))
    blocks: list[Block] = [_unknown(approval), cause, Text(_NOT_REPEATED)]
    if state is State.FAILED:
        blocks = [Heading(f"✗ {approval.plan.title}: {'cut short' if done else 'not done'}"), cause]
    if done:
        blocks.append(Text(" ".join(result.text for result in done), "Done before that:"))
    if rest := approval.plan.calls[len(results) :]:
        names = (f"{call.name} {call.arguments.get('name', '')}".strip() for call in rest)
        blocks.append(Text(", ".join(names), "Not tried:"))
    return Reply([*blocks, _receipt(approval)], failed=True)


def _unknown(approval: Approval) -> Heading:
    return Heading(f"❔ {approval.plan.title}: the outcome is unknown")


def _receipt(approval: Approval) -> Note:
    return Note(f"Approval {approval.id}, given by {approval.decided_by}.")
