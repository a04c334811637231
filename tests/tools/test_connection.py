import asyncio
import json
import sys
import time
from pathlib import Path

import psutil
import pytest

from tests.support.harness import until
from tests.support.ports import free_port
from tests.support.sockets import probed_connections
from tests.tools.asking import call, offered
from tests.tools.fake_mcp import HANG_UP, text, tool
from tonttu.core.audit import Outcome
from tonttu.tools import capping, connection, registry

CHILD = {"command": sys.executable, "args": [str(Path(__file__).with_name("child.py"))]}
SECRET = "Zq8-plain-s3cret-77"


@pytest.fixture(autouse=True)
def patient_on_a_busy_machine(monkeypatch):
    monkeypatch.setattr(connection, "WANTED_SECONDS", 60)


async def test_a_paged_list_is_read_whole_and_again_when_it_changes(attach, serve):
    server = serve(*(tool(f"t{number}") for number in range(7)))
    server.page_size = 2
    app = await attach(paged=server)
    assert (await call(app, "paged__t6")).text == "fake ran t6"
    server.tools[6] = tool("t6", annotations={"readOnlyHint": False})
    server.announce_change()
    [link] = app.app.services.registry.attached
    await until(lambda: link.tools["paged__t6"].hidden_because)
    assert (await call(app, "paged__t6")).record.outcome is Outcome.REFUSED


async def test_the_machine_behind_a_quiet_stream_is_probed(attach, serve):
    server = serve(tool("read"))
    assert (await call(await attach(a=server), "a__read")).ok
    await until(lambda: any(probed_connections(server.url)))


async def test_a_subscription_that_ends_is_made_again_and_no_change_is_missed(attach, serve, monkeypatch):
    monkeypatch.setattr("tonttu.tools.connection.RESUBSCRIBE_SECONDS", 0.05)
    monkeypatch.setattr("tonttu.tools.connection.FIRST_PAUSE_SECONDS", 0.01)
    server = serve(tool("read"))
    server.is_sessionless = True
    assert (await call(await attach(a=server), "a__read")).ok
    server.requests.clear()
    await until(
        lambda: {"subscriptions/listen", "tools/list"} <= {each["method"] for each in server.requests}
    )


async def test_a_server_that_has_answered_gets_longer_for_its_list(attach, serve, monkeypatch):
    monkeypatch.setattr(connection, "CONNECT_SECONDS", 2)
    server = serve(tool("read"))
    answer = server.answer

    def slow_to_list(method, params):
        time.sleep(connection.CONNECT_SECONDS if method == "tools/list" else 0)
        return answer(method, params)

    server.answer = slow_to_list
    assert (await call(await attach(slow=server), "slow__read")).ok


async def test_a_list_that_never_ends_is_cut(attach, serve):
    server = serve()
    answer = server.answer
    endless = {"result": {"tools": [tool("again")], "nextCursor": "same"}}
    server.answer = lambda method, params: endless if method == "tools/list" else answer(method, params)
    assert "Connected: 1 tool." in (await (await attach(loop=server)).ask("/tools loop")).text


async def test_a_call_that_is_turned_down_with_http_400_costs_no_connection(attach, serve):
    server = serve(tool("read"))
    server.answers.append({"error": {"code": -32021, "message": "It needs elicitation"}})
    app = await attach(a=server)
    assert (await call(app, "a__read")).text == "a__read failed: It needs elicitation"
    assert (len(server.calls), len(server.sessions)) == (1, 1)


async def test_a_server_of_another_mcp_version_is_called_that(attach, serve):
    server, versions = serve(), {"supported": ["2099-01-01"], "requested": "2025-11-25"}
    server.answer = lambda *_: {"error": {"code": -32022, "message": "Unsupported", "data": versions}}
    assert "speaks no version of MCP" in (await (await attach(new=server)).ask("/tools new")).text


async def test_a_read_outlives_an_expired_session_and_a_dropped_call(attach, serve):
    server = serve(tool("read"))
    app = await attach(a=server)
    assert (await call(app, "a__read")).ok
    server.sessions.clear()
    assert (await call(app, "a__read")).ok
    server.answers.append(HANG_UP)
    assert (await call(app, "a__read")).ok
    assert len(server.calls) == 4


async def test_a_tool_that_became_a_write_is_not_retried(attach, serve):
    server = serve(tool("read"))
    app = await attach(a=server)
    await call(app, "a__read")
    server.sessions.clear()
    server.tools = [tool("read", annotations={"readOnlyHint": False})]
    assert not (await call(app, "a__read")).ok
    assert len(server.calls) == 1


@pytest.mark.parametrize(
    "answer",
    [text("no such row", isError=True), {"error": {"code": -32602, "message": "no such row"}}],
)
async def test_a_tools_own_error_keeps_the_session(attach, serve, answer):
    server = serve(tool("read"))
    server.answers.append(answer)
    app = await attach(a=server)
    failed = await call(app, "a__read")
    assert (failed.record.outcome, "no such row" in failed.text) == (Outcome.FAILED, True)
    assert (await call(app, "a__read")).ok
    assert (len(server.sessions), len(server.calls)) == (1, 2)


@pytest.mark.parametrize("status", [401, 403, 404, 421, 502])
async def test_an_http_status_is_called_what_it_is(attach, serve, status):
    server = serve(tool("read"))
    server.status = status
    app = await attach(a=server)
    assert f"HTTP {status}" in (await app.ask("/tools")).text
    server.status = None
    assert (await call(app, "a__read")).ok
    server.status = status
    assert f"HTTP {status}" in (await call(app, "a__read")).text


async def test_the_adapters_401_is_called_a_401(start_app, serve):
    server = serve()
    server.token = "right-token-123"
    app = await start_app(TONTTU_ADAPTER_URL=server.url, TONTTU_ADAPTER_TOKEN="wrong-token-123")
    seen = await app.ask("/ps")
    assert "HTTP 401" in seen.text
    assert "TONTTU_ADAPTER_TOKEN" in seen.text


async def test_private_names_go_only_to_the_adapter(attach, serve, fake_docker):
    fake_docker.add("diary")
    server = serve(tool("read"))
    app = await attach(a=server)
    assert not (await app.ask("/private diary")).failed
    assert (await call(app, "a__read")).ok
    assert "diary" not in json.dumps(server.requests)


async def test_commands_and_cards_start_no_server(attach, serve, fake_docker):
    fake_docker.add("jellyfin", state="exited", exit_code=1)
    server = serve(tool("read"))
    app = await attach(a=server)
    for message in ("/status", "why is jellyfin down?", "anything wrong?", "hello"):
        assert not (await app.ask(message)).failed
    assert server.requests == []


async def test_a_silent_server_is_not_waited_for_and_the_model_is_told(attach, serve, ollama, monkeypatch):
    monkeypatch.setattr(registry.Registry.attach, "__defaults__", (0.05,))
    monkeypatch.setattr("tonttu.tools.chooser.PATIENCE_SECONDS", 0.05)
    server = serve(tool("forecast"))
    server.awake.clear()
    app = await attach(weather=server)
    await app.ask("what is the weather forecast?")
    assert "cannot be reached now" in ollama.requests[-1]["messages"][-1]["content"]
    server.awake.set()
    await until(lambda: app.app.services.registry.attached[0].is_up)
    await app.ask("what is the weather forecast?")
    assert "weather__forecast" in offered(ollama.requests[-1])


async def test_a_server_that_is_down_is_left_alone_between_tries(attach, serve, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 100)
    server = serve(tool("read"))
    server.status = 503
    app = await attach(a=server)
    await app.ask("/tools")
    tried = len(server.requests)
    await app.ask("tell me a story")
    assert len(server.requests) == tried


async def test_the_service_reconnects_by_itself(attach, serve, monkeypatch):
    monkeypatch.setattr(connection, "FIRST_PAUSE_SECONDS", 0.01)
    server = serve(tool("read"))
    server.status = 503
    tools = (await attach(a=server)).app.services.registry
    worker = asyncio.create_task(tools.keep_connected())
    await until(lambda: tools.attached[0].problem)
    server.status = None
    await until(lambda: "a__read" in tools.attached[0].tools)
    worker.cancel()


async def test_a_childs_whole_life(attach, monkeypatch, capfd):
    monkeypatch.setenv("CHILD_KEY", SECRET)
    monkeypatch.setenv("NOT_FOR_THE_CHILD", "1")
    app = await attach(child=CHILD | {"env": {"GIVEN": "${CHILD_KEY}"}})
    first = json.loads((await call(app, "child__about")).text)
    assert first["env"]["GIVEN"] == "[redacted]"
    assert not {"NOT_FOR_THE_CHILD", "CHILD_KEY", "TONTTU_MODEL"} & first["env"].keys()
    assert "chatter" not in "".join(capfd.readouterr())

    assert (await call(app, "child__grow")).ok
    await until(lambda: "child__sprout" in app.app.services.registry.attached[0].tools)

    assert "out of cheese" in (await call(app, "child__die")).text
    second = json.loads((await call(app, "child__about")).text)
    psutil.Process(second["pid"]).kill()
    await until(lambda: app.app.services.registry.attached[0].trouble)
    third = json.loads((await call(app, "child__about")).text)
    await app.app.services.registry.close()
    assert not any(psutil.pid_exists(each["pid"]) for each in (first, second, third))


async def test_a_child_that_cannot_start_is_quoted_without_its_secret(attach):
    script = "import os, sys; sys.exit('bad key ' + os.environ['API_KEY'])"
    app = await attach(a={"command": sys.executable, "args": ["-c", script], "env": {"API_KEY": SECRET}})
    assert "bad key [redacted]" in (await app.ask("/tools a")).text


async def test_sse_is_tried_where_streamable_http_is_not_spoken(attach, monkeypatch):
    port = free_port()
    child = await asyncio.create_subprocess_exec(CHILD["command"], *CHILD["args"], "sse", str(port))
    try:
        await until(lambda: psutil.Process(child.pid).net_connections("tcp"), 60)
        url = f"http://127.0.0.1:{port}/sse"
        app = await attach(guessed={"url": url}, told={"url": url, "type": "sse"})
        for name in ("guessed__about", "told__about"):
            assert json.loads((await call(app, name)).text)["pid"] == child.pid
        monkeypatch.setattr(capping, "MOST_BYTES", 50_000)
        assert "ask it for less" in (await call(app, "told__say", chars=50_000)).text
        assert (await call(app, "told__say", chars=1)).ok
    finally:
        child.kill()
        await child.wait()


async def test_tools_notices_a_server_that_went_away_in_silence(attach, serve):
    server = serve(tool("read"))
    app = await attach(a=server)
    assert "✓ a\n" in (await app.ask("/tools")).text
    server.status = 502
    assert "HTTP 502" in (await app.ask("/tools")).text
    server.status = None
    assert "HTTP 502" not in (await app.ask("/tools")).text


async def test_a_rate_limit_is_not_answered_with_more_requests(attach, serve):
    server = serve(tool("read"))
    app = await attach(a=server)
    await call(app, "a__read")
    server.status, before = 429, len(server.requests)
    assert "HTTP 429" in (await call(app, "a__read")).text
    assert len(server.requests) == before + 1


async def test_a_silent_connection_is_replaced_after_a_read_times_out(attach, serve, monkeypatch):
    server = serve(tool("read"))
    app = await attach(a={"url": server.url, "timeout": 0.1})
    [link] = app.app.services.registry.attached
    await link.settle()
    monkeypatch.setattr(connection, "WANTED_SECONDS", 0.05)
    server.awake.clear()
    assert (await call(app, "a__read")).record.outcome is Outcome.TIMEOUT
    await until(lambda: not link.is_up)
    server.awake.set()
    monkeypatch.setattr(connection, "WANTED_SECONDS", 60)
    await link.settle()
    assert link.is_up
