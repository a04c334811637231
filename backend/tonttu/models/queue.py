"""One request at a time reaches the local models, the owner's first."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from tonttu.core.principal import Priority

# An owner's turn leaves the model while its tools run. A guest let in then would cost it its cached prompt.
OWNERS_LULL_SECONDS = 3.0
CHORE_SECONDS = 20.0


class DisplacedError(Exception):
    """A guest's request was stopped, because an owner wants the model. It may queue again."""


class ModelQueue:
    def __init__(self) -> None:
        self._busy = False
        self._arrivals = itertools.count()
        self._waiting: dict[tuple[Priority, int], asyncio.Event] = {}
        self._lease: asyncio.Timeout | None = None
        """That of the guest who has the model now."""
        self._lull: asyncio.TimerHandle | None = None

    @asynccontextmanager
    async def turn(self, priority: Priority, *, is_chore: bool = False) -> AsyncIterator[None]:
        """A chore has no deadline, as Ollama would drop a model that it is loading. So the queue moves on."""
        place, called = (priority, next(self._arrivals)), asyncio.Event()
        self._waiting[place] = called
        self._call_next()
        try:
            await called.wait()
            if is_chore:
                asyncio.get_running_loop().call_later(CHORE_SECONDS, self._leave, place)
            if priority is Priority.GUEST:
                async with self._until_displaced():
                    yield
            else:
                yield
        finally:
            self._leave(place)

    def _leave(self, place: tuple[Priority, int]) -> None:
        if (called := self._waiting.pop(place, None)) and called.is_set():
            self._busy = False
            if place[0] is Priority.OWNER:
                self._begin_lull()
            self._call_next()

    @asynccontextmanager
    async def _until_displaced(self) -> AsyncIterator[None]:
        lease = asyncio.timeout(None)
        try:
            async with lease:
                self._lease = lease
                self._call_next()  # An owner may have come since this guest was called.
                yield
        except TimeoutError:
            if lease.expired():
                raise DisplacedError from None
            raise
        finally:
            self._lease = None

    def _call_next(self) -> None:
        if not self._waiting:
            return
        priority, _ = place = min(self._waiting)
        if self._lease and priority is Priority.OWNER:
            self._lease.reschedule(0)
            self._lease = None
        elif not self._busy and not (self._lull and priority is Priority.GUEST):
            self._busy = True
            self._waiting[place].set()

    def _begin_lull(self) -> None:
        if self._lull:
            self._lull.cancel()
        self._lull = asyncio.get_running_loop().call_later(OWNERS_LULL_SECONDS, self._end_lull)

    def _end_lull(self) -> None:
        self._lull = None
        self._call_next()
