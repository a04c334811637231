import asyncio

import httpx2
import pytest
from mcp import Client, MCPError, types
from mcp.client.streamable_http import streamable_http_client

from tests.support.harness import until
from tests.support.remote import eventually


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_an_agent_diagnoses_through_the_gate_and_cannot_write(web, fake_docker, mode):
    fake_docker.add("jellyfin", state="exited", exit_code=1)
    headers = {"Authorization": f"Bearer {await web.secret('approve', name='agent')}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(f"{web.url}/api/mcp", http_client=http), mode=mode) as agent,
    ):
        names = {tool.name for tool in (await agent.list_tools()).tools}
        diagnosis = await agent.call_tool("diagnose", {"name": "jellyfin"})
        for unlisted, arguments in {
            "restart_container": {"name": "jellyfin"},
            "secret_fingerprints": {},
        }.items():
            with pytest.raises(MCPError) as refusal:
                await agent.call_tool(unlisted, arguments)
            assert refusal.value.code == types.INVALID_PARAMS

    assert {"diagnose", "container_logs", "read_more"} <= names
    assert not names & {"restart_container", "secret_fingerprints"}
    assert not diagnosis.is_error and "jellyfin" in diagnosis.content[0].text
    outcomes = [
        each["outcome"] for each in await web.harness.calls() if each["principal_name"] == "key agent"
    ]
    assert outcomes == ["ok", "refused", "refused"]


@pytest.mark.parametrize("method", ["GET", "DELETE"])
async def test_there_is_no_stream_and_no_session(web, method):
    assert (await (await web.program("homelab")).request(method, "/api/mcp")).status_code == 405


async def test_an_agent_that_hangs_up_cancels_its_call(web, fake_docker):
    stuck = fake_docker.add("stuck", wedged=True)
    headers = {"Authorization": f"Bearer {await web.secret('homelab', name='agent')}"}

    async def outcomes():
        calls = await web.harness.calls()
        return [
            each["outcome"]
            for each in calls
            if each["principal_name"] == "key agent" and each["outcome"] == "cancelled"
        ]

    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False) as http,
        Client(streamable_http_client(f"{web.url}/api/mcp", http_client=http)) as agent,
    ):
        calling = asyncio.create_task(agent.call_tool("inspect_container", {"name": "stuck"}))
        await until(lambda: f"/containers/{stuck.id}/json" in fake_docker.requests)
        calling.cancel()
        assert await eventually(outcomes) == ["cancelled"]
