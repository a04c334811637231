"""Keeps glibc's heap from creeping up in a process that runs for months. Other C libraries need no help."""

import asyncio
import ctypes

_M_ARENA_MAX = -8
_TRIM_SECONDS = 30


def share_one_heap() -> None:
    """Otherwise each busy thread has a heap of its own, and each fills by itself."""
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)


async def give_back_free_memory() -> None:
    """Unasked, glibc returns only the top of its heap, and keeps every hole that a large answer leaves."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while trim:
        await asyncio.sleep(_TRIM_SECONDS)
        trim(0)
