"""Shows how far a download has come while the speech models are waited for."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from tonttu.core.message import Responder
from tonttu.speech.service import Speech

T = TypeVar("T")

PROGRESS_SECONDS = 1


async def with_progress(work: Awaitable[T], speech: Speech, responder: Responder) -> T:
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=PROGRESS_SECONDS))[0]:
            responder.progress(await speech.progress())
        return task.result()
    finally:
        task.cancel()
