"""One message while it is being answered."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from tonttu.core.audit import Origin, Outcome
from tonttu.core.context import Assignment
from tonttu.core.errors import Problem
from tonttu.core.gate import Gate, ToolResult
from tonttu.core.message import Message, Responder, Source
from tonttu.core.model import Author
from tonttu.core.place import qualified
from tonttu.core.principal import Audience, Scope
from tonttu.core.reply import Note, Reply
from tonttu.core.text import clip
from tonttu.core.tool import LOCAL_HOST, ToolCall

T = TypeVar("T")

_NOTED = {Outcome.OK: "✓ {}", Outcome.PROPOSED: "? {} proposed"}


@dataclass
class Turn:
    message: Message
    responder: Responder
    gate: Gate
    source: Source
    results: list[ToolResult] = field(default_factory=list)
    subject: str = ""
    """What "it" means in the next question."""
    host: str = LOCAL_HOST
    """Where a call goes that names no other host."""
    assignment: Assignment | None = None

    @property
    def origin(self) -> Origin:
        allowed = self.assignment.allowed if self.assignment else None
        message = self.message
        return Origin(message.principal, self.source, message.chat, message.id, allowed, self.subject)

    def keep_private(self) -> None:
        """Raises `Problem` in a group."""
        if self.message.principal.audience is Audience.GROUP:
            raise Problem("Everyone in this group would read that. Send it to me in a private chat.")

    def require_admin(self, change: str) -> None:
        """For a command that anyone may read with, before it changes Tonttu's own state."""
        if not self.message.principal.may(Scope.ADMIN):
            raise Problem(f"Only an owner may {change}.")

    async def call(self, call: ToolCall, source: Source | None = None) -> ToolResult:
        """Shows the asker each approval that comes of the call."""
        result = await self._call(replace(self.origin, source=source or self.source), call)
        shown = {each.id for earlier in self.results if earlier is not result for each in earlier.proposals}
        for proposal in result.proposals:
            if proposal.id not in shown:
                await self.responder.send(proposal.request())
        return result

    async def propose(self, write: ToolCall) -> Reply:
        """For a command whose whole reply is the approval. Raises `Problem` if the write is refused."""
        result = await self._call(self.origin, write)
        if not result.proposals:
            raise Problem(result.text)
        return result.proposals[0].request()

    async def _call(self, origin: Origin, call: ToolCall) -> ToolResult:
        result = await self.gate.call(origin, call.defaulting_to(self.host))
        self.results.append(result)
        if (result.ok or result.proposals) and result.record.subject:
            self.subject = qualified(result.record.subject, result.record.intent.host)
        return result

    def footer(self, author: Author | None = None) -> Note:
        """Which tools ran or failed, by the audit record: a model may claim anything."""
        calls = Counter((clip(each.record.intent.tool, 40), each.record.outcome) for each in self.results)
        parts = [
            _NOTED.get(outcome, f"✗ {{}} {outcome}").format(tool) + (f" ×{n}" if n > 1 else "")
            for (tool, outcome), n in calls.items()
        ]
        return Note((" · ".join(parts) or "No tools used") + (f" · {author}" if author else ""))


class RunningTurns:
    """The turns that `/cancel` can stop."""

    def __init__(self) -> None:
        self._tasks: defaultdict[str, set[asyncio.Task[Any]]] = defaultdict(set)
        self._writing: set[asyncio.Task[Any] | None] = set()

    async def run(self, chat: str, work: Coroutine[Any, Any, T]) -> T | None:
        """Returns None if the turn was stopped."""
        task = asyncio.create_task(work)
        self._tasks[chat].add(task)
        try:
            return await task
        except asyncio.CancelledError:
            if (waiter := asyncio.current_task()) and waiter.cancelling():
                raise
            return None
        finally:
            self._tasks[chat].discard(task)
            if not self._tasks[chat]:
                del self._tasks[chat]

    def stop(self, chat: str) -> int:
        """Stops the chat's turns, but for the one that asks and those that are writing."""
        spared = {asyncio.current_task(), *self._writing}
        return sum(task.cancel() for task in self._tasks.get(chat, set()) - spared)

    def is_writing(self, chat: str) -> bool:
        return not self._writing.isdisjoint(self._tasks.get(chat, ()))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Stopping a turn would not stop its write, and would hide how that ended."""
        self._writing.add(task := asyncio.current_task())
        try:
            yield
        finally:
            self._writing.discard(task)
