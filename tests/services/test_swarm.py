"""A real single-node Swarm, on an engine of its own so that other tests do not meet its services."""

import asyncio
import os
import subprocess
from pathlib import Path

import docker
import pytest

from tests.adapter.client import Adapter
from tests.features.watch.test_real_engine import Lab
from tests.support.docker import LAB_IMAGE, unavailable
from tests.support.fake_telegram import FakeTelegram
from tonttu_adapter.findings.schema import Report

pytestmark = pytest.mark.services

LAB = Path(__file__).parents[2] / "lab"
SECRET = "correct-Horse-42"
SLEEP = f"{LAB_IMAGE} sleep 999"
FAULTS = {
    "placed": (f"--constraint node.labels.gpu==true {SLEEP}", "node.labels.gpu==true"),
    "nowhere": (f"--mode global --constraint node.role==worker {SLEEP}", "node.role==worker"),
    "greedy": (f"--reserve-memory 9000G {SLEEP}", "reserves 8.8 TiB"),
    "imageless": ("localhost/nothing:1", "localhost/nothing:1 is missing"),
    "mounted": (f"--mount type=bind,src=/no/such,dst=/data {SLEEP}", "/no/such"),
    "twins": (f"--replicas 2 -p mode=host,published=8099,target=80 {SLEEP}", "port 8099"),
    "crasher": (
        f"-e DB_PASSWORD={SECRET} {LAB_IMAGE} sh -c 'echo FATAL: no $DB_PASSWORD; exit 3'",
        "no [redacted]",
    ),
    "sickly": (f"--health-cmd 'echo no db; false' --health-interval 1s --health-retries 1 {SLEEP}", "no db"),
}


def shell(line, **environment):
    done = subprocess.run(line, shell=True, env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def create(name, options):
    quiet = "-d --no-resolve-image --restart-delay 30s --stop-grace-period 0s"
    shell(f"docker service create {quiet} --name {name} {options}")


@pytest.fixture(scope="module")
def manager():
    if os.geteuid():
        unavailable("an engine of its own needs root")
    lab = {"TONTTU_LAB": os.environ.get("TONTTU_LAB", "services") + "-sw"}
    host = shell(f"{LAB}/engine.sh up", **lab).partition("=")[2]
    try:
        shell(
            f"{LAB}/images.sh busybox && docker swarm init --advertise-addr 127.0.0.1",
            DOCKER_HOST=host,
            **lab,
        )
        yield host
    finally:
        shell(f"docker swarm leave --force; {LAB}/engine.sh destroy", DOCKER_HOST=host, **lab)


@pytest.fixture
def adapter(manager, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", manager)
    yield Adapter(docker_host=manager)
    for service in docker.DockerClient(manager).services.list():
        service.remove()


async def diagnosed(adapter, name, words):
    for _ in range(120):
        (diagnosis,) = (await adapter.data(Report, "diagnose", name=name)).diagnoses
        if words in diagnosis.cause:
            return diagnosis
        await asyncio.sleep(0.5)
    pytest.fail(f"{name} stayed at: {diagnosis}")


async def test_each_fault_gets_its_card(adapter, start_app, manager):
    create("steady", f"--replicas 2 {SLEEP}")
    for name, (options, _) in FAULTS.items():
        create(name, options)
    for name, (_, words) in FAULTS.items():
        assert (await diagnosed(adapter, name, words)).evidence
    await diagnosed(adapter, "steady", "looks healthy")
    app = await start_app(DOCKER_HOST=manager, TONTTU_MODEL="none")

    assert "node.labels.gpu==true" in (await app.ask("why is placed down?")).text
    assert "twins: Swarm service, 1/2 running" in (await app.ask("/status")).text
    problems = (await app.ask("/problems")).text
    assert f"{len(FAULTS)} problems" in problems
    assert SECRET not in problems
    assert "docker service update --force steady" in (await app.ask("/restart steady")).text


@pytest.mark.parametrize(
    ("action", "words"), [("pause", "paused its update"), ("rollback", "rolled the update")]
)
async def test_a_failed_update_is_explained_by_its_new_task(adapter, action, words):
    create("web", f"--update-failure-action {action} {SLEEP}")
    await diagnosed(adapter, "web", "looks healthy")

    shell("""docker service update -d --no-resolve-image --args "sh -c 'echo ERROR: bad flag; exit 2'" web""")

    assert "bad flag" in (await diagnosed(adapter, "web", words)).cause


async def test_a_service_left_without_a_node_raises_an_alert(adapter):
    create("web", SLEEP)
    await diagnosed(adapter, "web", "looks healthy")
    async with FakeTelegram() as telegram, Lab(None, telegram).running():
        shell("docker node update --availability drain $(docker node ls -q)")
        (alert,) = await telegram.until(lambda: [m for m in telegram.messages if "web is" in m.text], 90)

    assert "is drained" in alert.text
