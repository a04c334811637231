"""Where engines differ, and where Docker's statuses mean more than one thing."""

import asyncio
import socket
import time
from contextlib import suppress
from tempfile import TemporaryDirectory

import pytest

from tests.adapter.client import Adapter
from tests.support.harness import until
from tests.support.sockets import connections_to
from tonttu_adapter.docker.engine import Engine
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.metrics.schema import Survey
from tonttu_adapter.schema import DockerDiskUsage

CONTAINERD_STORE = {"DriverStatus": [["driver-type", "io.containerd.snapshotter.v1"]]}


@pytest.mark.parametrize(
    ("status", "error"),
    [(403, "Address already in use"), (404, "network 2273caf9 not found"), (404, "No such container: 0ld1d")],
)
async def test_a_start_that_docker_refuses_is_told_in_its_words(fake_docker, status, error):
    fake_docker.add("web", state="exited", error=error, start_status=status)
    failure = await Adapter(docker_host=fake_docker.url, actions="ask").failure("start_container", name="web")
    assert (failure.kind, failure.message) == ("unavailable", f"Docker answered: {error}.")


@pytest.mark.parametrize(
    ("path", "said"), [("/services", "not a swarm manager.$"), ("/secrets", "socket proxy refuses /secrets")]
)
async def test_the_proxy_is_blamed_only_for_its_own_answers(fake_docker, path, said):
    with pytest.raises(AdapterError, match=said):
        await Engine(fake_docker.url).get(path)


@pytest.mark.parametrize(("status", "body"), [(200, b"<html>"), (404, b"<html>"), (200, {}), (200, [])])
async def test_another_server_is_not_taken_for_docker(fake_docker, status, body):
    fake_docker.answer = lambda _: (status, body)
    with pytest.raises(AdapterError, match="is not Docker; correct DOCKER_HOST"):
        await Engine(fake_docker.url).get("/info")


async def test_a_read_outlives_a_connection_that_closes_under_it(fake_docker):
    engine, answer = Engine(fake_docker.url), fake_docker.answer
    known = await engine.get("/version")

    def hang_up_once(_):
        fake_docker.answer = answer
        raise ConnectionResetError

    fake_docker.answer = hang_up_once
    assert await engine.get("/version") == known


async def test_a_write_that_is_hung_up_on_is_not_sent_again(fake_docker):
    sent = []

    def hang_up(target):
        sent.append(target)
        raise ConnectionResetError

    fake_docker.write = hang_up
    with pytest.raises(AdapterError, match="took the request and gave no answer"):
        await Engine(fake_docker.url).post("/containers/web/stop")
    assert len(sent) == 1


def test_the_end_of_the_process_cuts_no_write_short(fake_docker):
    finished = []

    def slow_write(target):
        time.sleep(0.3)
        finished.append(target)
        return 204, b""

    async def give_up():
        with suppress(TimeoutError):
            await asyncio.wait_for(Engine(fake_docker.url).post("/containers/web/restart"), 0.1)

    fake_docker.write = slow_write
    asyncio.run(give_up())
    assert len(finished) == 1


async def test_a_write_to_a_socket_that_was_left_behind_is_known_not_to_have_run(fake_docker):
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as left:  # Its path must be short.
        left.bind(f"{folder}/left")
        with pytest.raises(AdapterError, match="Nothing takes writes"):
            await Engine(fake_docker.url, write_host=f"unix://{folder}/left").post("/containers/web/stop")


async def test_the_connections_of_a_burst_are_not_kept(fake_docker):
    engine = Engine(fake_docker.url)
    await asyncio.gather(*(engine.get("/info") for _ in range(40)))
    assert connections_to(fake_docker.url)
    await until(lambda: not connections_to(fake_docker.url), seconds=60)


async def test_the_path_of_a_host_behind_a_reverse_proxy_is_kept(fake_docker):
    answer = fake_docker.answer
    fake_docker.answer = lambda target: answer(target[4:]) if target.startswith("/nas/") else (404, b"")
    assert await Engine(f"{fake_docker.url}/nas/").get("/containers/json") == []


@pytest.mark.parametrize("host", ["tcp://127.0.0.1", "tcp://127.0.0.1:x", "tcp://[::1:2", "nonsense://"])
async def test_a_malformed_host_is_named(host):
    with pytest.raises(AdapterError, match="is not usable; give unix"):
        await Engine(host).get("/info")


@pytest.mark.parametrize("versions", [("1.12", "1.41"), ("1.24", "1.51"), ("1.44", "1.56")])
async def test_space_is_measured_for_two_callers_on_any_engine(adapter, fake_docker, versions):
    fake_docker.add("web")
    fake_docker.api_versions, fake_docker.measuring_seconds = versions, 0.05
    reports = await asyncio.gather(*(adapter.data(DockerDiskUsage, "docker_disk_usage") for _ in range(2)))
    assert [report.kinds[0].size for report in reports] == [100 << 20] * 2


@pytest.mark.parametrize(
    ("info", "folder"),
    [
        ({"DriverStatus": [["Backing Filesystem", "extfs"]]}, "/mnt/big"),
        (
            CONTAINERD_STORE | {"Containerd": {"Address": "/run/containerd/containerd.sock"}},
            "/var/lib/containerd",
        ),
        (
            CONTAINERD_STORE | {"Containerd": {"Address": "/run/docker/containerd/containerd.sock"}},
            "/mnt/big",
        ),
    ],
)
async def test_images_count_for_the_disk_that_their_store_is_on(adapter, fake_docker, info, folder):
    fake_docker.add("web")
    fake_docker.info |= {"DockerRootDir": "/mnt/big", **info}
    holders = (await adapter.data(Survey, "survey_space")).holders
    assert {each.path for each in holders if each.kind in ("docker", "layer")} == {folder}
