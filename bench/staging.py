"""Brings one project to life, the way Compose would, and waits until its fault has happened."""

import io
import tarfile
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass

import docker
from docker.errors import APIError

from bench.cases import Condition, Project, Service, Step
from tonttu.core.errors import Problem

BASE_IMAGE = "tonttu-lab/base"
SERVERS_IMAGE = "tonttu-lab/servers"
IMAGE_PREFIX = "tonttu-bench/"
COMPOSE = "com.docker.compose"
START_SCRIPT = "/app/start"
WAIT_SECONDS = 300
HEALTH_INTERVAL_NS = 5 * 10**9
# Docker doubles its pause after each crash. After this many, a loop leaves the CPU to the model.
CALM_RESTARTS = 7


def image_of(service: Service) -> str:
    return SERVERS_IMAGE if service.more_servers else BASE_IMAGE


def volumes_of(project: Project) -> set[str]:
    mounts = [mount for service in project.services.values() for mount in service.volumes]
    return {mount.split(":")[0].split("/")[0] for mount in mounts}


def networks_of(project: Project) -> set[str]:
    return {network for service in project.services.values() for network in service.networks}


@dataclass(frozen=True)
class Staging:
    client: docker.DockerClient
    project: Project
    labels: Mapping[str, str]
    stop: threading.Event

    def play(self) -> None:
        try:
            self._create_shared()
            for name, service in self.project.services.items():
                self._create(name, service)
                self._start(name)
                self._wait_until_up(name, service)
            for step in self.project.steps:
                self._take(step)
            for condition in self.project.ready:
                self._wait_for(condition)
            for name in self.project.services:
                self._wait(name, self._is_calm)
        except APIError as error:
            raise Problem(f"Docker could not stage {self.project.project}: {error.explanation}") from None

    def _create_shared(self) -> None:
        for volume in volumes_of(self.project):
            self.client.volumes.create(self._scoped(volume), labels=self._labels({"volume": volume}))
        for network in networks_of(self.project):
            self.client.networks.create(self._scoped(network), labels=self._labels({"network": network}))

    def _create(self, name: str, service: Service) -> None:
        api, container = self.client.api, self.project.container(name)
        repository, tag = f"{IMAGE_PREFIX}{service.image}".split(":")
        api.tag(image_of(service), repository, tag)
        networks = [] if service.network_of else [self._scoped(network) for network in service.networks]
        host = api.create_host_config(
            binds=[self._bind(mount) for mount in service.volumes],
            tmpfs=service.tmpfs,
            port_bindings={inner: ("127.0.0.1", outer) for outer, inner in service.ports.items()},
            network_mode=self._network_mode(service),
            # With no way out, a failed look-up would take many seconds.
            dns_opt=["timeout:1", "attempts:1"] if networks else None,
            mem_limit=service.memory,
            memswap_limit=service.memory,
            restart_policy={"Name": service.restart},
        )
        needs = ",".join(f"{other}:service_started:false" for other in service.depends_on)
        compose = {"service": name, "container-number": "1", "oneoff": "False", "depends_on": needs}
        check = {"Test": ["CMD-SHELL", service.healthcheck], "Interval": HEALTH_INTERVAL_NS, "Retries": 2}
        endpoints = {network: api.create_endpoint_config(aliases=[name]) for network in networks[:1]}
        api.create_container(
            f"{repository}:{tag}",
            service.command or [START_SCRIPT],
            name=container,
            user=service.user,
            tty=service.tty,
            environment=service.env,
            ports=list(service.ports.values()),
            labels=self._labels(compose) | service.labels,
            healthcheck=check if service.healthcheck else None,
            host_config=host,
            networking_config=api.create_networking_config(endpoints),  # type: ignore[arg-type]
        )
        for network in networks[1:]:
            api.connect_container_to_network(container, network, aliases=[name])
        if not service.command:
            script = f"#!/bin/sh\nset -e\n{service.setup}\n{service.run}\n"
            api.put_archive(container, "/", _archive(service.files | {START_SCRIPT: script}))

    def _network_mode(self, service: Service) -> str:
        if service.network_of:
            return f"container:{self.client.containers.get(self.project.container(service.network_of)).id}"
        return self._scoped(service.networks[0]) if service.networks else "none"

    def _bind(self, mount: str) -> str:
        source, target = mount.split(":", 1)
        volume, _, path = source.partition("/")
        if path:
            return f"{self.client.volumes.get(self._scoped(volume)).attrs['Mountpoint']}/{path}:{target}"
        return f"{self._scoped(volume)}:{target}"

    def _start(self, name: str) -> None:
        # A start that fails may be the fault itself. If it is not, `ready` never holds.
        with suppress(APIError):
            self.client.api.start(self.project.container(name))

    def _wait_until_up(self, name: str, service: Service) -> None:
        if service.up:
            up = Condition(service=name).model_copy(update={"log": service.up})
            running = Condition(service=name, status="running")
            self._wait(name, lambda _: self._holds(up) or not self._holds(running))

    def _take(self, step: Step) -> None:
        container = self.client.containers.get(self.project.container(step.service))
        match step.do:
            case "start":
                self._start(step.service)
            case "stop":
                container.stop()
            case "restart":
                container.restart()
            case "pause":
                container.pause()
            case "exec":
                container.exec_run(["sh", "-c", step.script])
        if step.until:
            self._wait_for(step.until)

    def _wait_for(self, condition: Condition) -> None:
        self._wait(condition.service, lambda _: self._holds(condition))

    def _wait(self, service: str, is_done: Callable[[str], bool]) -> None:
        container = self.project.container(service)
        deadline = time.monotonic() + WAIT_SECONDS
        while not self.stop.is_set() and time.monotonic() < deadline:
            if is_done(container):
                return
            self.stop.wait(0.5)
        state = self.client.api.inspect_container(container)["State"]
        raise Problem(
            f"{container} did not become ready: it is {state['Status']} {state['Error']}, and its log ends:\n"
            + self.client.api.logs(container, tail=8).decode(errors="replace")
        )

    def _holds(self, condition: Condition) -> bool:
        container = self.project.container(condition.service)
        state = self.client.api.inspect_container(container)["State"]
        return bool(
            condition.status in (None, state["Status"])
            and condition.exit_code in (None, state["ExitCode"])
            and condition.health in (None, state.get("Health", {}).get("Status"))
            and (not condition.error or condition.error.search(state["Error"]))
            and (not condition.log or condition.log.search(self._log(container)))
        )

    def _log(self, container: str) -> str:
        return self.client.api.logs(container, tail=2000).decode(errors="replace")

    def _is_calm(self, container: str) -> bool:
        found = self.client.api.inspect_container(container)
        loops = found["State"]["Restarting"] or found["RestartCount"]
        return bool(not loops or found["RestartCount"] >= CALM_RESTARTS)

    def _scoped(self, name: str) -> str:
        return f"{self.project.project}_{name}"

    def _labels(self, compose: Mapping[str, str]) -> dict[str, str]:
        named = {"project": self.project.project, **compose}
        return {**self.labels, **{f"{COMPOSE}.{key}": value for key, value in named.items()}}


def _archive(files: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for path, text in files.items():
            entry, content = tarfile.TarInfo(path.lstrip("/")), text.encode()
            entry.size, entry.mode = len(content), 0o755
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()
