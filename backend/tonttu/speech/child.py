"""One life of the process that `worker` runs, as its parent sees it."""

import asyncio
import json
import os
import pickle
import signal
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from typing import Self

from tonttu.core.errors import Problem
from tonttu.speech.orders import Order, Report

HANG_SECONDS = 180
# Converting a large model takes long, and tells nothing meanwhile.
FETCH_HANG_SECONDS = 1800
MAX_REPORT_BYTES = 4 << 20


class Child:
    def __init__(self, process: Process) -> None:
        self.progress = ""
        self._process = process
        self._is_killed = False
        self._keeper = asyncio.create_task(self._keep())

    @classmethod
    async def start(cls, command: Sequence[str]) -> Self:
        # NumPy's idle threads would spin on the cores that Whisper needs.
        environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
        try:
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=PIPE,
                stdout=PIPE,
                env=environment,
                limit=MAX_REPORT_BYTES,
                start_new_session=True,  # Ctrl-C is the parent's to handle.
            )
        except OSError as error:
            raise Problem(f"I could not start the speech models ({error.strerror}): try again.") from None
        return cls(process)

    @property
    def is_alive(self) -> bool:
        return not self._is_killed and self._process.returncode is None

    def kill(self) -> None:
        self._is_killed = True
        with suppress(ProcessLookupError):
            self._process.kill()

    async def ask(self, order: Order) -> Report:
        """One at a time. An order that is given up on ends the child, or the next would get its report."""
        assert self._process.stdin
        self._process.stdin.write(pickle.dumps(order))
        try:
            while (report := await self._next_report()).kind == "progress":
                self.progress = report.text
        except BaseException:
            self.kill()
            raise
        finally:
            self.progress = ""
        if report.kind == "problem":
            raise Problem(report.text)
        return report

    async def _next_report(self) -> Report:
        assert self._process.stdout
        seconds = FETCH_HANG_SECONDS if self.progress else HANG_SECONDS
        try:
            async with asyncio.timeout(seconds):
                if (line := await self._process.stdout.readline()).endswith(b"\n"):
                    return Report(*json.loads(line))
                raise Problem(_obituary(await self._process.wait()))
        except TimeoutError:
            raise Problem(
                f"The speech models gave no answer in {seconds:g} s, so I stopped them: "
                "try again, or choose a smaller TONTTU_VOICE_MODEL."
            ) from None

    async def _keep(self) -> None:
        """The event loop cancels this as it closes."""
        try:
            await self._process.wait()
        finally:
            self.kill()
            await self._process.wait()


def _obituary(code: int) -> str:
    if code == -signal.SIGKILL:
        return "The speech models were killed, most likely for want of memory: free some, and try again."
    cause = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return f"The speech models crashed ({cause}): try again, or type it."
