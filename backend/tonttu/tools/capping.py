"""Holds each answer of an MCP server to a size, which the MCP client would read whole."""

import codecs
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing
from contextvars import ContextVar
from encodings import utf_8
from typing import TYPE_CHECKING

import httpx2

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

MOST_BYTES = 16 * 2**20
_CODEC = "tonttu_capped_utf_8"

OnExcess = Callable[[], None]
_on_excess: ContextVar[OnExcess] = ContextVar("on_excess")


def too_much() -> str:
    return f"it sent an answer of over {MOST_BYTES >> 20} MiB"


def cap_body(response: httpx2.Response, on_excess: OnExcess) -> None:
    """It counts after decompression. A stream of events may go on, so there each line counts alone."""
    unpacked = httpx2.Response(response.status_code, headers=response.headers, stream=response.stream)
    is_events = response.headers.get("content-type", "").lower().startswith("text/event-stream")
    response.headers.pop("content-encoding", None)
    response.stream = _CappedBody(unpacked, on_excess, is_events=is_events)


def capped_encoding(on_excess: OnExcess) -> str:
    """UTF-8 that fails on too long a line, for the programs that this task starts.

    Their output passes no other code of ours before the client has gathered a whole line.
    """
    _on_excess.set(on_excess)
    return _CODEC


class _Meter:
    def __init__(self, on_excess: OnExcess, *, by_line: bool) -> None:
        self._on_excess, self._by_line = on_excess, by_line
        self._size = 0

    def has_room_for(self, chunk: bytes) -> bool:
        first, *later = map(len, chunk.split(b"\n") if self._by_line else [chunk])
        sizes = [self._size + first, *later]
        self._size = sizes[-1]
        if is_over := max(sizes) > MOST_BYTES:
            self._on_excess()
        return not is_over


class _CappedBody(httpx2.AsyncByteStream):
    def __init__(self, unpacked: httpx2.Response, on_excess: OnExcess, *, is_events: bool) -> None:
        self._unpacked = unpacked
        self._meter = _Meter(on_excess, by_line=is_events)
        # On these the client fails the request, and does not ask for the answer again.
        self._failure = httpx2.SSEError if is_events else httpx2.StreamError

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async with aclosing(self._unpacked.aiter_bytes()) as chunks:
            async for chunk in chunks:
                if not self._meter.has_room_for(chunk):
                    raise self._failure(too_much())
                yield chunk

    async def aclose(self) -> None:
        await self._unpacked.aclose()


class _CappedDecoder(utf_8.IncrementalDecoder):
    def __init__(self, errors: str = "strict") -> None:
        super().__init__(errors)
        self._meter = _Meter(_on_excess.get(), by_line=True)

    def decode(self, input: "ReadableBuffer", final: bool = False) -> str:
        if not self._meter.has_room_for(bytes(input)):
            raise ValueError(too_much())
        return super().decode(input, final)


def _find_codec(name: str) -> codecs.CodecInfo | None:
    if name != _CODEC:
        return None
    plain = codecs.lookup("utf-8")
    return codecs.CodecInfo(plain.encode, plain.decode, incrementaldecoder=_CappedDecoder)


codecs.register(_find_codec)
