import subprocess
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from tests.support.fake_docker import FakeDocker
from tests.support.ports import free_port
from tonttu_adapter.cli import serve

TOKEN = "a-token-for-tests"


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    token_file = tmp_path_factory.mktemp("secrets") / "token"
    token_file.write_bytes(f"\ufeff{TOKEN}\r\n".encode())
    bind = f"127.0.0.1:{free_port()}"
    with FakeDocker() as docker:
        docker.add("web")
        env = {
            "DOCKER_HOST": docker.url,
            "TONTTU_ADAPTER_BIND": bind,
            "TONTTU_ADAPTER_TOKEN_FILE": str(token_file),
        }
        with subprocess.Popen(
            [sys.executable, "-m", "tonttu_adapter"], env=env, stdout=subprocess.PIPE
        ) as server:
            try:
                assert b"serving" in server.stdout.readline()
                yield f"http://{bind}"
            finally:
                server.terminate()


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_serves_mcp_under_a_compose_service_name(url, mode):
    headers = {"Authorization": f"Bearer {TOKEN}", "Host": "adapter:8765"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=30) as http,
        Client(streamable_http_client(f"{url}/mcp", http_client=http), mode=mode) as client,
    ):
        found = await client.call_tool("inspect_container", {"name": "WEB"})
        refused = await client.call_tool("container_logs", {"name": "web"}, meta={"tonttu/private": ["web"]})
    assert found.meta["tonttu/subject"] == "web"
    assert refused.structured_content["kind"] == "private"


@pytest.mark.parametrize("offered", [b"", b"Bearer", b"Bearer wrong", b"Bearer \xe4", TOKEN.encode()])
def test_only_the_health_check_is_open(url, offered):
    with httpx2.Client(headers={"Authorization": offered}, trust_env=False, timeout=30) as http:
        assert http.post(f"{url}/mcp", json={}).status_code == 401
        assert http.get(f"{url}/healthz").status_code == 200


def test_no_web_page_is_served(url):
    headers = {"Authorization": f"Bearer {TOKEN}", "Origin": "http://page.example"}
    assert httpx2.post(f"{url}/mcp", json={}, headers=headers, trust_env=False).status_code == 403


async def test_serves_stdio_without_a_token(fake_docker):
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "tonttu_adapter", "--stdio"], env={"DOCKER_HOST": fake_docker.url}
    )
    async with Client(command) as client:
        assert (await client.call_tool("list_containers")).content[0].text == "No containers."


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({}, "needs a token"),
        ({"TOKEN": " "}, "needs a token"),
        ({"TOKEN_FILE": "no-such-file"}, "TOKEN_FILE must be a readable"),
        ({"TOKEN": TOKEN, "BIND": "8765"}, "an address and a port"),
        ({"DISKS": "/mnt"}, "DISKS must be a JSON object"),
        ({"CONTAINED": "perhaps"}, "TONTTU_ADAPTER_CONTAINED is wrong"),
    ],
)
def test_a_wrong_setting_stops_it_with_one_sentence(monkeypatch, settings, said):
    for name, value in settings.items():
        monkeypatch.setenv(f"TONTTU_ADAPTER_{name}", value)
    with pytest.raises(SystemExit, match=said):
        serve()


def test_the_modules_that_clients_import_stay_light():
    modules = ", ".join(f"tonttu_adapter.{name}" for name in ("schema", "names", "times", "redaction", "cli"))
    script = f"import sys, {modules}; print(sorted({{'mcp', 'docker', 'psutil'}} & sys.modules.keys()))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
