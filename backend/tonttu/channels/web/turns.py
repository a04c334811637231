"""Runs the messages that come over HTTP."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress

from fastapi import HTTPException

from tonttu.core.assistant import Assistant
from tonttu.core.command import split_command
from tonttu.core.message import Message
from tonttu.core.reply import CANCELLED, Reply
from tonttu.store.doorbell import Doorbell

MOST_AT_ONCE = 8
RECHECK_SECONDS = 1
REVOKED = Reply.failure("Your key or session has ended: log in again, or use another key.")

Admission = Callable[[], Awaitable[bool]]
"""Whether the caller's key or session still works."""


class WebTurn:
    """A message that is being answered."""

    def __init__(self, assistant: Assistant, message: Message, is_admitted: Admission | None) -> None:
        self.message = message
        self._is_admitted = is_admitted
        self._said: list[str | Reply] = []
        self._has_news = asyncio.Event()
        self.task = asyncio.create_task(self._answer(assistant))
        self.task.add_done_callback(lambda _: self._has_news.set())

    def progress(self, text: str) -> None:
        if self._said and isinstance(self._said[-1], str):
            self._said.pop()  # A slow reader gets only the latest draft.
        self._say(text)

    async def send(self, reply: Reply) -> None:
        self._say(reply)

    async def sayings(self) -> AsyncIterator[str | Reply]:
        """Drafts and replies. The last is the final reply."""
        while self._said or not self.task.done():
            if not self._said:
                await self._await_news()
            if self._is_admitted and not await self._is_admitted():
                yield REVOKED
                return
            if self._said:
                yield self._said.pop(0)
        if self.task.cancelled():  # The service is stopping.
            yield CANCELLED

    async def replies(self) -> list[Reply]:
        replies = [said async for said in self.sayings() if isinstance(said, Reply)]
        return [REVOKED] if REVOKED in replies else replies

    def abandon(self) -> None:
        """Frees the model of a question that nobody waits for. A command may be writing, so it runs on."""
        if not split_command(self.message.text):
            self.task.cancel()

    async def _await_news(self) -> None:
        self._has_news.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(RECHECK_SECONDS):
                await self._has_news.wait()

    async def _answer(self, assistant: Assistant) -> None:
        self._say(await assistant.handle(self.message, self) or CANCELLED)

    def _say(self, said: str | Reply) -> None:
        self._said.append(said)
        self._has_news.set()


class Turns:
    def __init__(self, assistant: Assistant, relay: Doorbell) -> None:
        self._assistant = assistant
        self._relay = relay
        self._running: set[WebTurn] = set()

    def start(self, message: Message, is_admitted: Admission | None = None) -> WebTurn:
        running = sum(turn.message.principal.id == message.principal.id for turn in self._running)
        if running >= MOST_AT_ONCE and split_command(message.text) != ("cancel", ""):
            sentence = f"{MOST_AT_ONCE} of your messages are being answered: wait for one, or send /cancel."
            raise HTTPException(429, sentence, {"Retry-After": "5"})
        turn = WebTurn(self._assistant, message, is_admitted)
        self._running.add(turn)
        turn.task.add_done_callback(lambda _: self._running.discard(turn))
        # It may decide an approval, whose message in Telegram should then change at once.
        turn.task.add_done_callback(lambda _: self._relay.ring())
        return turn

    @contextmanager
    def attended(self, message: Message, is_admitted: Admission) -> Iterator[WebTurn]:
        """The turn is abandoned when its caller leaves, or is no longer admitted."""
        turn = self.start(message, is_admitted)
        try:
            yield turn
        finally:
            turn.abandon()

    async def stop(self) -> None:
        tasks = [turn.task for turn in self._running]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
