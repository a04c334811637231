"""Reads a file where it can neither block nor swell the service."""

import asyncio
import json
import sys
from asyncio.subprocess import DEVNULL, PIPE
from contextlib import suppress

from tonttu.core.children import communicate
from tonttu.features.knowledge import formats
from tonttu.features.knowledge.formats import (
    KINDS,
    MAX_BYTES,
    TOO_LARGE,
    Kind,
    Unreadable,
    kind_of,
    read_parts,
)
from tonttu.features.knowledge.formats.part import Part

# A note this short costs less to read than a process does to start.
_SHORT_BYTES = 50_000
_SECONDS = 300
_TOO_HEAVY = "reading it takes too much time or memory, so split it or save it as text"


def check_readable(name: str, size: int) -> Kind:
    """Returns its kind. Raises `Unreadable`."""
    if not (kind := kind_of(name)):
        raise Unreadable(f"that kind of file is not supported, so save it as {KINDS}")
    if size > MAX_BYTES:
        raise Unreadable(TOO_LARGE)
    return kind


async def parse(name: str, content: bytes) -> list[Part]:
    """Raises `Unreadable`."""
    kind = check_readable(name, len(content))
    if kind in (Kind.MARKDOWN, Kind.PLAIN) and len(content) <= _SHORT_BYTES:
        return await asyncio.to_thread(read_parts, kind, content)
    outcome = json.loads(await _in_a_process(kind, content))
    if isinstance(outcome, str):
        raise Unreadable(outcome)
    return [Part(*fields) for fields in outcome]


async def _in_a_process(kind: Kind, content: bytes) -> bytes:
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", formats.__name__, kind, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
    )
    with suppress(TimeoutError):
        output, _ = await communicate(process, content, _SECONDS)
        if process.returncode == 0:
            return output
    raise Unreadable(_TOO_HEAVY)
