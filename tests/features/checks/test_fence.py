from ipaddress import ip_address

import pytest
import yaml

from tests.stack.checkout import ROOT
from tests.support.harness import OWNER
from tonttu.core.audit import Origin, Outcome
from tonttu.core.message import Source
from tonttu.core.tool import ToolCall
from tonttu.features.checks import fence
from tonttu.features.checks.fence import OffLimits, Sidecar, permitted

SIDECARS = [
    Sidecar("adapter", addresses=[ip_address("172.30.0.2")]),
    Sidecar("socket-proxy"),
    Sidecar("nas", 8765, [ip_address("192.168.1.5")]),
]


def judged(host, port, *addresses):
    """Only compares addresses: nothing is looked up or connected to."""
    return list(map(str, permitted(host, list(map(ip_address, addresses)), port, SIDECARS)))


@pytest.mark.parametrize(
    "address",
    ["169.254.7.7", "fe80::1", "::ffff:169.254.7.7", "64:ff9b::a9fe:707", "0.0.0.0", "::", "224.0.0.1"],
)
def test_link_local_and_reserved_addresses_are_refused(address):
    with pytest.raises(OffLimits, match="link-local"):
        judged("innocent.example", 80, address)


@pytest.mark.parametrize(
    "aim",
    [
        ("Socket-Proxy.", 2375),
        ("172.30.0.2", 22, "172.30.0.2"),
        ("innocent.example", 80, "192.168.1.9", "::ffff:172.30.0.2"),
        ("other-name", 8765, "192.168.1.5"),
    ],
)
def test_sidecars_are_refused_by_name_and_by_address(aim):
    with pytest.raises(OffLimits, match="sidecars"):
        judged(*aim)


def test_the_fence_knows_every_sidecar_of_the_stack():
    services = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]
    public = {"backend", "traefik", "tonttu-relay", "n8n", "n8n-relay", "portainer"}
    assert services.keys() - {*fence._NEIGHBOURS, *fence._PROXIES} == public


def test_the_rest_of_a_home_is_open():
    assert judged("nas", 443, "fe80::5", "192.168.1.5") == ["192.168.1.5"]


@pytest.mark.parametrize("form", ["http://127.0.0.1:{}", "localhost:{}", "cert 127.1:{}"])
async def test_a_check_of_the_adapter_is_not_added_or_tried(start_timed, serve, form):
    adapter = serve()
    app = await start_timed(TONTTU_ADAPTER_URL=f"{adapter.url}/mcp")
    seen = await app.ask(f"/check add {form.format(adapter.server_port)}")
    assert seen.failed and "own sidecars" in seen.text
    assert adapter.requests == [] and "No checks" in (await app.ask("/check")).text


async def test_a_redirect_is_not_followed(app, serve):
    site, elsewhere = serve(302), serve()
    site.location = elsewhere.url
    assert "🟢" in (await app.ask(f"/check add {site.url}")).text
    assert elsewhere.requests == []


@pytest.mark.parametrize("tool", ["try_check", "newest_file", "traefik_routes"])
async def test_a_model_may_not_probe(app, tool):
    result = await app.services.gate.call(Origin(OWNER, Source.MODEL), ToolCall(tool, {}))
    assert result.record.outcome is Outcome.REFUSED and "not allowed" in result.text
