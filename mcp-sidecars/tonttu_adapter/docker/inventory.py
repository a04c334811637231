"""Every container, from a single call."""

import asyncio
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from tonttu_adapter.docker.engine import Engine, Json
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.schema import ContainerSummary, Port

COMPOSE = "com.docker.compose."

_CLOSER_LOOK_SECONDS = 1
_EXIT_CODE = re.compile(r"(?:Exited|Restarting) \((-?\d+)\)")
_HEALTH = re.compile(r"\((?:health: )?(healthy|unhealthy|starting)\)")
_TRAEFIK_HOSTS = re.compile(r"\bHost(?:SNI)?\(([^()]*)\)")
_CADDY_SITE = re.compile(r"caddy(?:_\d+)?")
_HOST_NAME = re.compile(r"(?:https?://)?([a-z0-9][a-z0-9.-]*)(?::\d+)?")


async def list_entries(engine: Engine) -> list[Json]:
    entries: list[Json] = await engine.get("/containers/json", {"all": 1})
    return entries


async def list_containers(engine: Engine) -> list[ContainerSummary]:
    return summarise_all(await list_entries(engine))


def summarise_all(entries: Iterable[Json]) -> list[ContainerSummary]:
    return sorted(map(summarise, entries), key=lambda container: container.name)


async def with_oom_kills(engine: Engine, containers: Sequence[ContainerSummary]) -> list[ContainerSummary]:
    """Looks up which of the killed ones ran out of memory. What Docker does not tell soon stays unknown."""
    known: dict[str, ContainerSummary] = {}
    with suppress(TimeoutError):
        async with asyncio.timeout(_CLOSER_LOOK_SECONDS):
            for container in (each for each in containers if each.was_killed):
                with suppress(AdapterError):
                    state = (await engine.get(f"/containers/{container.id}/json"))["State"]
                    known[container.id] = container.model_copy(update={"oom_killed": state.get("OOMKilled")})
    return [known.get(each.id, each) for each in containers]


def name_of(entry: Json) -> str:
    """A linked container is also listed under `/other/alias`, and one being removed has no name."""
    names: list[str] = entry.get("Names") or [entry["Id"][:12]]
    return min(names, key=lambda name: name.count("/")).lstrip("/")


def host_names(text: str) -> list[str]:
    found = map(_HOST_NAME.fullmatch, re.split(r"[\s,`\"']+", text.lower()))
    return [match[1] for match in found if match]


def distinct_ports(ports: Iterable[Port]) -> list[Port]:
    """Docker lists a port that is open on every address twice, for IPv4 and IPv6."""
    everywhere = {"host_ip": ""}
    merged = {
        port.model_copy(update=everywhere) if port.host_ip in ("0.0.0.0", "::") else port for port in ports
    }
    return sorted(
        merged, key=lambda port: (port.host_port or 0, port.container_port, port.protocol, port.host_ip)
    )


def summarise(entry: Json) -> ContainerSummary:
    labels = entry.get("Labels") or {}
    status = entry.get("Status", "")
    exit_code = _EXIT_CODE.match(status)
    health: Any = _HEALTH.search(status)
    replica = labels.get(COMPOSE + "container-number", "")
    image = entry["Image"]
    return ContainerSummary(
        id=entry["Id"],
        name=name_of(entry),
        project=labels.get(COMPOSE + "project") or labels.get("com.docker.stack.namespace"),
        service=labels.get(COMPOSE + "service") or labels.get("com.docker.swarm.service.name"),
        replica=int(replica) if replica.isdecimal() else None,
        image=image[:19] if image.startswith("sha256:") else image,
        state=entry["State"],
        health=health[1] if health else None,
        exit_code=int(exit_code[1]) if exit_code else None,
        status=status,
        ports=distinct_ports(_published(port) for port in entry.get("Ports") or () if port.get("PublicPort")),
        hosts=routed_hosts(labels),
        one_off=labels.get(COMPOSE + "oneoff", "").lower() == "true",
        private=is_switched_on(labels.get("tonttu.private", "false")),
        swarm_service=labels.get("com.docker.swarm.service.id"),
    )


def is_switched_on(label: str) -> bool:
    return label.strip().lower() not in ("false", "0", "no", "off")


def _published(port: Json) -> Port:
    return Port(
        container_port=port["PrivatePort"],
        host_port=port["PublicPort"],
        host_ip=port.get("IP", ""),
        protocol=port["Type"],
    )


def routed_hosts(labels: Mapping[str, str]) -> list[str]:
    hosts: list[str] = []
    for name, value in labels.items():
        if name.startswith("traefik.") and name.endswith(".rule"):
            hosts += host_names(" ".join(_TRAEFIK_HOSTS.findall(value)))
        elif _CADDY_SITE.fullmatch(name):
            hosts += host_names(value)
    return sorted(set(hosts))
