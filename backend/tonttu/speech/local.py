"""The speech models in a child process, which starts when speech is needed and ends after a rest."""

import asyncio
import sys
from base64 import b64decode
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from tonttu.core.errors import Problem
from tonttu.settings import Settings
from tonttu.speech.child import Child
from tonttu.speech.orders import Order, Prepare, Report, Speak, Transcribe, Wake
from tonttu.speech.service import MAX_SPOKEN_CHARS, Heard, require_extra

MOST_WAITING = 8


def worker_command(folder: Path, whisper: str, speaker: str) -> Sequence[str]:
    return (sys.executable, "-P", "-m", "tonttu.speech.worker", str(folder), whisper, speaker)


class LocalSpeech:
    def __init__(self, command: Sequence[str], keep_seconds: float) -> None:
        self._command = command
        self._keep_seconds = keep_seconds
        self._child: Child | None = None
        self._ending: asyncio.TimerHandle | None = None
        self._turn = asyncio.Lock()
        self._waiting = 0

    @classmethod
    def of(cls, settings: Settings) -> Self:
        command = worker_command(settings.data_dir / "speech", settings.voice_model, settings.voice_speaker)
        return cls(command, settings.voice_keep_seconds)

    async def prepare(self) -> None:
        await self._ask(Prepare())

    async def wake(self) -> None:
        await self._ask(Wake())

    async def transcribe(self, audio: bytes, names: Sequence[str]) -> Heard:
        report = await self._ask(Transcribe(audio, tuple(names)))
        return Heard(report.text, report.language)

    async def speak(self, text: str, language: str) -> bytes:
        return b64decode((await self._ask(Speak(text[:MAX_SPOKEN_CHARS], language))).text)

    async def progress(self) -> str:
        return self._child.progress if self._child else ""

    async def _ask(self, order: Order) -> Report:
        if self._waiting >= MOST_WAITING:
            raise Problem(f"{MOST_WAITING} recordings are waiting already: try again in a minute.")
        self._waiting += 1
        try:
            async with self._turn:
                return await self._ask_in_turn(order)
        finally:
            self._waiting -= 1

    async def _ask_in_turn(self, order: Order) -> Report:
        if self._ending:
            self._ending.cancel()
        if not (self._child and self._child.is_alive):
            require_extra()
            self._child = await Child.start(self._command)
        try:
            return await self._child.ask(order)
        finally:
            # Preparing is no sign that anyone will speak.
            seconds = 0 if isinstance(order, Prepare) else self._keep_seconds
            self._ending = asyncio.get_running_loop().call_later(seconds, self._child.kill)
