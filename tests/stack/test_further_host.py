"""The stack that deploy/host/join.sh starts, as the real Compose puts it together."""

import json
import shlex

import pytest

from tests.stack.test_configure import Host
from tests.support.docker import compose_program

pytestmark = pytest.mark.docker

# At `up` it saves what would have been started.
DOCKER = """case $* in
  'compose up'*) {compose} config --format json >started.json ;;
  *stat*) echo 0 ;;
esac"""


@pytest.mark.parametrize("has_forge", [False, True])
def test_the_adapter_stands_on_no_open_network(tmp_path, has_forge):
    host = Host(tmp_path)
    host.program("docker", DOCKER.format(compose=shlex.join(compose_program())))
    manifest = {"repo": {"url": "https://git.test/me/lab"}, "capabilities": {"edit_via_pr": has_forge}}
    (tmp_path / "tonttu.identity.json").write_text(json.dumps(manifest))
    host.output("deploy/host/join.sh", "CODE", "8771", TONTTU_ADAPTER_REPO=str(tmp_path))

    stack = json.loads(host.read("started.json"))
    outward = {
        name
        for name, service in stack["services"].items()
        if not all(stack["networks"][network].get("internal") for network in service["networks"])
    }
    assert outward == {"relay"} | ({"forge-proxy"} if has_forge else set())
    published = [
        (name, each["ports"][0]["published"]) for name, each in stack["services"].items() if "ports" in each
    ]
    assert published == [("relay", "8771")]
    assert ("TONTTU_ADAPTER_FORGE_PROXY" in stack["services"]["adapter"]["environment"]) == has_forge
