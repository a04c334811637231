"""What an attempt has to work with. Its process is thrown away, so nothing needs to be put back."""

import asyncio
import resource
import socket
import subprocess
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tonttu.core.errors import Problem
from tonttu_adapter.errors import AdapterError
from tonttu_runner.config import ConfigError

REFUSALS = (Problem, AdapterError, ConfigError)
BEFORE_THE_LAST = "\f"
_real_clock = time.monotonic


@dataclass
class Bed:
    """A run's empty folder, and the cost of what it did inside `measured`."""

    folder: Path
    seconds: float = 0
    mib: float = 0

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    @contextmanager
    def measured(self) -> Iterator[None]:
        """Of several stretches, the dearest counts."""
        seconds, mib = _usage()
        try:
            yield
        finally:
            seconds_now, mib_now = _usage()
            self.seconds = max(self.seconds, seconds_now - seconds)
            self.mib = max(self.mib, mib_now - mib)

    async def in_turn(self, count: int, step: Callable[[int], Awaitable[object]]) -> str:
        said = []
        for number in range(count):
            try:
                with self.measured():
                    said.append(str(await step(number)))
            except REFUSALS as refusal:
                said.append(str(refusal))
        return "\n".join(said[:-1]) + BEFORE_THE_LAST + said[-1]

    @property
    def closed_port(self) -> int:
        """On loopback. It is held, so that no other program can be behind it."""
        return int(self._unheard.getsockname()[1])

    @cached_property
    def _unheard(self) -> socket.socket:
        held = socket.socket()
        held.bind(("127.0.0.1", 0))
        return held


def _usage() -> tuple[float, float]:
    own, programs = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    seconds = own.ru_utime + own.ru_stime + programs.ru_utime + programs.ru_stime
    return seconds, max(own.ru_maxrss, programs.ru_maxrss) / 1024


def put_clock_ahead(seconds: float) -> None:
    """Of real time. It is the clock of every deadline, the event loop's included."""
    for owner, name in ((time, "monotonic"), (subprocess, "_time")):
        setattr(owner, name, lambda: _real_clock() + seconds)


def slow_down(owner: object, name: str, seconds: float) -> None:
    """The first call of that function seems to take so long."""
    function = getattr(owner, name)

    def slowed(*arguments: object) -> object:
        put_clock_ahead(seconds)
        return function(*arguments)

    setattr(owner, name, slowed)


def slow_down_programs(seconds: float) -> None:
    slow_down(subprocess.Popen, "_communicate", seconds)


async def until(condition: Callable[[], object]) -> None:
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110 - it changes in the product, which sends no word
            await asyncio.sleep(0.01)
