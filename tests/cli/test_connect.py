import json

import pytest

from tests.stack.checkout import ROOT
from tests.support.fake_n8n import TOKEN, FakeN8n
from tonttu.cli.connect import Service
from tonttu.cli.service_entries import KNOWN, PORTAINER_MCP, base_url
from tonttu.core.errors import Problem


@pytest.fixture
def n8n():
    with FakeN8n() as fake:
        fake.fail("Backup")
        yield fake


async def test_connect_tests_saves_and_a_wrong_key_loses_nothing(tonttu, n8n, tmp_path):
    page = n8n.url.replace("/mcp-server/http", "/home/workflows")
    done = await tonttu("connect", "n8n", page, typed=f"Bearer {TOKEN}\r\n")
    assert (done.status, done.err) == (0, "") and "Backup" in done.out and TOKEN not in done.out
    config, key = tmp_path / "config/mcp.json", tmp_path / "config/n8n_token"
    saved = config.read_text()
    assert TOKEN not in saved and key.stat().st_mode & 0o777 == 0o600

    refused = await tonttu("connect", "n8n", page, typed="wrong-key\n")
    assert refused.status == 1 and "401" in refused.err and refused.err.count("\n") == 1
    assert "mcp.json" not in refused.err
    assert (config.read_text(), key.read_text()) == (saved, f"{TOKEN}\n")
    assert "✗ Backup" in (await tonttu("ask", "/n8n")).out


async def test_a_new_address_is_said_to_need_a_review(tonttu, n8n):
    for _ in range(2):
        assert (await tonttu("connect", "n8n", n8n.url, typed=TOKEN)).err == ""
    with FakeN8n() as moved:
        assert "send /review n8n." in (await tonttu("connect", "n8n", moved.url, typed=TOKEN)).err


async def test_for_the_stack_the_new_file_is_printed(tonttu, n8n, tmp_path):
    done = await tonttu("connect", "n8n", n8n.url, "--for-stack", typed=TOKEN)
    headers = json.loads(done.out)["mcpServers"]["n8n"]["headers"]
    assert headers == {"Authorization": "Bearer ${file:/run/secrets/n8n_token}"}
    assert not (tmp_path / "config").exists()


async def test_setup_notices_what_runs(tonttu, fake_docker):
    fake_docker.add("flows", image="docker.n8n.io/n8nio/n8n:2.41.1", ports={15678: 5678})
    fake_docker.add("agent", image="portainer/agent:2.45.3")
    out = (await tonttu("setup", TONTTU_MODEL="none")).out
    assert "tonttu connect n8n" in out and "Portainer" not in out
    assert "[http://localhost:15678]" in (await tonttu("connect", "n8n")).out


@pytest.mark.parametrize(
    ("typed", "base"),
    [
        ("nas:5678", "http://nas:5678"),
        (" https://lab.test/n8n/workflow/12?x=1 ", "https://lab.test/n8n"),
        ("https://nas:9443/#!/home", "https://nas:9443"),
    ],
)
def test_an_address_is_taken_as_copied(typed, base):
    assert base_url(typed, KNOWN[Service.N8N]) == base


@pytest.mark.parametrize("typed", ["ftp://nas", "two words", "http://me:secret@nas", "http://[nas"])
def test_a_bad_address_is_refused(typed):
    with pytest.raises(Problem, match="address"):
        base_url(typed, KNOWN[Service.N8N])


def test_the_installed_server_is_the_locked_one():
    assert (ROOT / "requirements/portainer-mcp.in").read_text().strip() == PORTAINER_MCP
