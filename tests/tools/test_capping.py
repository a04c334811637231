import sys

import httpx2
import psutil
import pytest

from tests.tools.asking import call
from tests.tools.fake_mcp import HANG_UP, text, tool
from tests.tools.test_connection import CHILD
from tonttu.tools import capping

LIMIT = 50_000


@pytest.fixture(autouse=True)
def small_cap(monkeypatch):
    monkeypatch.setattr(capping, "MOST_BYTES", LIMIT)


async def fetch(media_type, *chunks):
    async def body():
        for chunk in chunks:
            yield chunk

    response = httpx2.Response(200, headers={"content-type": media_type}, content=body())
    capping.cap_body(response, lambda: None)
    return len(await response.aread())


async def test_an_answer_is_capped_but_a_stream_of_events_may_go_on():
    half = b"a" * (LIMIT // 2 - 1) + b"\n"
    assert await fetch("application/json", half, half) == LIMIT
    assert await fetch("text/event-stream", half, half, half * 4) == 3 * LIMIT
    with pytest.raises(httpx2.StreamError):
        await fetch("application/json", half, half, b"a")


@pytest.mark.parametrize("sends_events", [False, True])
@pytest.mark.parametrize("compresses", [False, True])
async def test_too_large_an_answer_fails_once_and_the_next_comes(attach, serve, compresses, sends_events):
    server = serve(tool("read"))
    server.compresses, server.sends_events = compresses, sends_events
    server.answers.append(text("a" * LIMIT))
    app = await attach(a=server)
    assert "MiB, so ask it for less" in (await call(app, "a__read")).text
    assert len(server.calls) == 1
    assert (await call(app, "a__read")).text == "fake ran read"


async def test_a_later_failure_is_not_blamed_on_it(attach, serve):
    server = serve(tool("read"))
    server.answers += [text("a" * LIMIT), HANG_UP]
    app = await attach(a=server)
    await call(app, "a__read")
    assert (await call(app, "a__read")).text == "fake ran read"


async def test_a_program_that_says_too_much_is_started_again(attach):
    app = await attach(child=CHILD)
    for _ in range(3):
        assert (await call(app, "child__say", chars=LIMIT // 10)).text == "ä" * (LIMIT // 10)
    before = set(psutil.Process().children())
    assert "MiB, so ask it for less" in (await call(app, "child__say", chars=LIMIT)).text
    assert not before <= set(psutil.Process().children())
    assert (await call(app, "child__say", chars=1)).text == "ä"


async def test_a_program_that_floods_from_its_start_is_named(attach):
    script = f"import sys; print('a' * {LIMIT * 2}, end='', flush=True); sys.stdin.read()"
    app = await attach(a={"command": sys.executable, "args": ["-c", script]})
    assert "it sent an answer of over" in (await app.ask("/tools a")).text
