import httpx2
import pytest

from tests.tools.asking import call
from tests.tools.fake_mcp import tool
from tonttu.tools import capping


async def fetch(media_type, size):
    async def body():
        for _ in range(size):
            yield b"a"

    server = httpx2.MockTransport(
        lambda _: httpx2.Response(200, headers={"content-type": media_type}, content=body())
    )
    async with httpx2.AsyncClient(transport=server, event_hooks={"response": [capping.cap_body]}) as client:
        return len((await client.get("http://mcp.test")).content)


async def test_an_answer_is_capped_but_a_stream_of_events_may_go_on(monkeypatch):
    monkeypatch.setattr(capping, "MOST_BYTES", 10)
    assert (await fetch("application/json", 10), await fetch("text/event-stream", 11)) == (10, 11)
    with pytest.raises(httpx2.StreamError, match="ask it for less"):
        await fetch("application/json", 11)


async def test_no_server_is_asked_to_compress_what_the_cap_counts(attach, serve):
    server = serve(tool("read"))
    assert (await call(await attach(a=server), "a__read")).ok
    assert server.accepted_encoding == "identity"
