"""The MCP client caps each event of a stream, but would read any other answer whole."""

from collections.abc import AsyncIterator

import httpx2

MOST_BYTES = 16 * 2**20
# The cap counts bytes as they come, and compressed ones may stand for a thousand times as many.
UNCOMPRESSED = {"Accept-Encoding": "identity"}


async def cap_body(response: httpx2.Response) -> None:
    if not response.headers.get("content-type", "").lower().startswith("text/event-stream"):
        assert isinstance(response.stream, httpx2.AsyncByteStream)
        response.stream = _Capped(response.stream)


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            if (size := size + len(chunk)) > MOST_BYTES:
                raise httpx2.StreamError(f"its answer is over {MOST_BYTES >> 20} MiB, so ask it for less")
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
