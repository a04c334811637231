"""A place on the Docker engine for the benchmark's containers. It removes what it made, and nothing else."""

import asyncio
import sys
import threading
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from uuid import uuid4

import docker
from docker.errors import APIError, BuildError, DockerException, NotFound

from bench.cases import Project
from bench.staging import COMPOSE, IMAGE_PREFIX, SERVERS_IMAGE, Staging, image_of, networks_of, volumes_of
from tonttu.core.errors import Problem

LABEL = "tonttu.bench"
THREADS = 8


def connect() -> docker.DockerClient:
    try:
        return docker.from_env(timeout=120, max_pool_size=2 * THREADS)
    except DockerException as error:
        raise Problem(f"Docker is not reachable ({error}): start it, or set DOCKER_HOST.") from None


def say(progress: str) -> None:
    print(progress, file=sys.stderr, flush=True)


@asynccontextmanager
async def staged(
    client: docker.DockerClient, projects: Sequence[Project], keep: bool = False
) -> AsyncIterator[None]:
    """Enters once every project is ready."""
    _refuse_clashes(client, projects)
    for image in {image_of(service) for project in projects for service in project.services.values()}:
        _ensure_image(client, image)
    run, stop = uuid4().hex[:8], threading.Event()
    pool = ThreadPoolExecutor(THREADS)
    try:
        stagings = [Staging(client, project, {LABEL: run}, stop) for project in projects]
        await asyncio.gather(*(asyncio.wrap_future(pool.submit(staging.play)) for staging in stagings))
        yield
    finally:
        # A thread that is still staging would create containers behind the clean-up.
        stop.set()
        pool.shutdown(cancel_futures=True)
        if not keep:
            remove(client, f"{LABEL}={run}")


def remove(client: docker.DockerClient, label: str = LABEL) -> None:
    def remove_container(container_id: str) -> None:
        with suppress(NotFound):
            client.api.remove_container(container_id, force=True, v=True)

    containers = client.api.containers(all=True, filters={"label": label})
    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(remove_container, [container["Id"] for container in containers]))
    for volume in client.volumes.list(filters={"label": label}):
        volume.remove()
    for network in client.networks.list(filters={"label": label}):
        network.remove()
    in_use = {container["Image"] for container in client.api.containers(all=True)}
    for image in client.api.images(f"{IMAGE_PREFIX}*"):
        for tag in set(image["RepoTags"]) - in_use:
            if tag.startswith(IMAGE_PREFIX):
                client.api.remove_image(tag)


def _refuse_clashes(client: docker.DockerClient, projects: Sequence[Project]) -> None:
    containers = client.api.containers(all=True)
    taken = {name.lstrip("/") for container in containers for name in container["Names"]}
    taken |= {(container["Labels"] or {}).get(f"{COMPOSE}.project") for container in containers}
    taken |= {volume.name for volume in client.volumes.list()}
    taken |= {network.name for network in client.networks.list()}
    for project in projects:
        wanted = {project.project, *map(project.container, project.services)}
        wanted |= {f"{project.project}_{name}" for name in volumes_of(project) | networks_of(project)}
        if clashes := wanted & taken:
            raise Problem(
                f"The name {min(clashes)} is taken on this engine: if an earlier benchmark left it, run "
                "`python -m bench clean`; if it is yours, point DOCKER_HOST at another engine."
            )


def _ensure_image(client: docker.DockerClient, image: str) -> None:
    if client.api.images(image):
        return
    say(f"Building {image} from Debian's packages. This is done once, and takes a few minutes.")
    folder = Path(__file__).parent
    servers = (folder / "servers.txt").read_text().split() if image == SERVERS_IMAGE else []
    try:
        with (folder / "Dockerfile").open("rb") as dockerfile:
            client.images.build(
                fileobj=dockerfile, tag=image, buildargs={"SERVERS": " ".join(servers)}, forcerm=True
            )
    except (APIError, BuildError) as error:
        raise Problem(f"Could not build {image} ({error}): the engine needs the internet once.") from None
