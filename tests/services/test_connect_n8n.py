"""`make connect SERVICE=n8n`, to a real n8n in a container: the owner's own, and the bundled one."""

import os

import pytest
import yaml

from tests.services.conftest import required
from tests.stack.checkout import ROOT
from tests.stack.conftest import IMAGES
from tests.stack.running import Stack

pytestmark = pytest.mark.services

OWNERS = ("docker", "compose", "--file", "flows.yaml")
CONNECT = ("make", "connect", "SERVICE=n8n")


@pytest.fixture(scope="module")
def stack(tmp_path_factory):
    images = IMAGES[os.environ.get("TONTTU_TEST_STACK", "pinned")]
    stack = Stack(tmp_path_factory.mktemp("n8n"), images)
    parts = ("node", "NODE"), ("n8n", "PROGRAM")
    mounts = [f"{required(f'TONTTU_TEST_N8N_{name}')}:/opt/{at}:ro" for at, name in parts if images]
    bundled = yaml.safe_load(stack.read("compose.yaml"))["services"]["n8n"]
    owners = {
        "image": bundled["image"],
        "environment": bundled["environment"],
        "init": True,
        "volumes": mounts,
        "ports": ["127.0.0.1::5678", "0.0.0.0::5678"],
    }
    write(stack, "flows.yaml", name=f"{stack.name}-flows", services={"flows": owners})
    write(stack, "compose.override.yaml", services={"n8n": {"volumes": mounts}})
    try:
        done = stack.up(TONTTU_MODEL="none", N8N_PUBLISH="127.0.0.1:")
        assert done.returncode == 0, done.stdout + done.stderr
        yield stack
    finally:
        stack.remove()
        stack.output(*OWNERS, "down", "--volumes")


def write(stack, file, **content):
    (stack.path / file).write_text(yaml.safe_dump(content))


def token_after_a_failed_run(stack, container, workflow):
    files = "services/editor.py", "stack/inside/seed_n8n.py"
    mounts = [f"--volume={ROOT}/tests/{file}:/seed/{file.rpartition('/')[2]}:ro" for file in files]
    run = ["docker", "run", "--rm", "--network", f"container:{container}", *mounts, f"{stack.name}-backend"]
    return stack.output(*run, "python", "/seed/seed_n8n.py", workflow)


@pytest.fixture(scope="module")
def token(stack):
    stack.output(*OWNERS, "up", "--detach")
    return token_after_a_failed_run(stack, f"{stack.name}-flows-flows-1", "Nightly backup")


def published(stack, address):
    lines = stack.output("docker", "port", f"{stack.name}-flows-flows-1", "5678").split()
    return next(line.replace(address, "localhost") for line in lines if line.startswith(address))


def failures_after_connecting(stack, address, token):
    done = stack.run(*CONNECT, f"URL={address}", stdin=token)
    assert done.returncode == 0, done.stderr
    if "send /review n8n" in done.stderr:
        stack.tonttu("ask", "/review n8n")
        stack.tonttu("ask", "/review approve all n8n")
    return stack.tonttu("ask", "which workflows failed?")


def test_a_wrong_token_leaves_nothing_behind(stack, token):
    done = stack.run(*CONNECT, "URL=flows:5678", stdin="wrong\n")
    assert done.returncode and "401" in done.stderr
    assert "n8n-relay" not in stack.containers() and not (stack.path / "config/mcp.json").exists()


@pytest.mark.parametrize(("way", "has_relay"), [("name", True), ("0.0.0.0", False), ("127.0.0.1", True)])
def test_the_owners_n8n_is_reached_however_it_is_published(stack, token, way, has_relay):
    address = "flows:5678" if way == "name" else published(stack, way)
    answer = failures_after_connecting(stack, address, token)
    assert "Nightly backup" in answer and "The disk is full" in answer
    assert ("n8n-relay" in stack.containers()) == has_relay


def test_the_stack_starts_without_the_owners_network(stack, token):
    stack.output(*CONNECT, "URL=flows:5678", stdin=token)
    stack.output("make", "down")
    stack.output(*OWNERS, "down")
    done = stack.up()
    assert done.returncode == 0 and "start n8n, and run 'make up' again" in done.stderr


def test_the_bundled_n8n_stays_until_its_owner_has_a_token(stack):
    assert "n8n is starting at" in stack.run(*CONNECT, "URL=bundled").stderr
    token = token_after_a_failed_run(stack, f"{stack.name}-n8n-1", "Invoices")
    assert "Invoices" in failures_after_connecting(stack, "bundled", token)
    stack.output("make", "doctor")
