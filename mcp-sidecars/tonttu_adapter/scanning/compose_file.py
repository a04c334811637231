"""Reads a service of a Compose file into what the risk rules judge. No other file is followed."""

import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

from tonttu_adapter.docker.inventory import routed_hosts
from tonttu_adapter.hygiene.container_setup import Setup
from tonttu_adapter.schema import Mount, Port

Node = Mapping[str, Any]

_JUDGED_CHARS = 4000
_VARIABLE = re.compile(r"\$\$|\$\{(?P<name>\w+)(?::?-(?P<default>[^{}]*)|:?[?+][^{}]*)?\}|\$(?P<bare>\w+)")
_PORT = re.compile(
    r"(?:(?:(?P<ip>.+):)?(?P<outer>[^:]*+):)?(?P<inner>\d{1,5})(?:-\d+)?(?:/(?P<protocol>\w+))?"
)


def setup_of(name: str, service: Node, *, is_job: bool, is_overlay: bool) -> Setup:
    env, logging = _pairs(service.get("environment")), mapping(service.get("logging"))
    # One with no image adds to a service of another file, and one that extends takes from it.
    is_whole = ("image" in service or "build" in service) and "extends" not in service and not is_overlay
    is_restarted_otherwise = "restart_policy" in mapping(service.get("deploy"))
    return Setup(
        name=name,
        image=text(service.get("image")),
        env=env,
        is_env_whole=is_whole and "env_file" not in service,
        command=[*_words(service.get("entrypoint")), *_words(service.get("command"))],
        ports=[port for each in items(service.get("ports")) for port in _port(each)],
        binds=[bind for each in items(service.get("volumes")) for bind in _bind(each)],
        privileged=_is_true(service.get("privileged")),
        capabilities=list(map(text, items(service.get("cap_add")))),
        security_options=list(map(text, items(service.get("security_opt")))),
        host_pid=text(service.get("pid")) == "host",
        host_network=text(service.get("network_mode")) == "host",
        is_routed=bool(routed_hosts(_pairs(service.get("labels"))) or env.get("VIRTUAL_HOST")),
        log_driver=text(logging.get("driver")) or ("json-file" if is_whole else ""),
        log_max_size=text(mapping(logging.get("options")).get("max-size")),
        restart_policy=text(service.get("restart")) or "no",
        # Whoever writes `restart: "no"` means it.
        is_lasting=is_whole and not (is_job or is_restarted_otherwise or "restart" in service),
    )


def awaited_jobs(services: Node) -> set[str]:
    """The services whose end another waits for."""
    return {
        name
        for service in services.values()
        for name, wait in mapping(mapping(service).get("depends_on")).items()
        if mapping(wait).get("condition") == "service_completed_successfully"
    }


def mapping(node: object) -> Node:
    return node if isinstance(node, dict) else {}


def items(node: object) -> list[Any]:
    return node if isinstance(node, list) else []


def text(node: object) -> str:
    """A variable counts as its default, or else stays as `${NAME}`, which no rule takes for a value."""
    if node is None or isinstance(node, dict | list):
        return ""
    return str(node).lower() if isinstance(node, bool) else _VARIABLE.sub(_value, str(node)[:_JUDGED_CHARS])


def _value(variable: re.Match[str]) -> str:
    name = variable["name"] or variable["bare"]
    return variable["default"] or (f"${{{name}}}" if name else "$")


def _is_true(node: object) -> bool:
    return text(node).lower() in ("true", "yes", "on", "1")


def _pairs(node: object) -> dict[str, str]:
    """A name with no value takes it from the shell."""
    split = (text(each).partition("=") for each in items(node))
    listed = {name: value if sign else None for name, sign, value in split}
    return {
        str(name): "${FROM_THE_SHELL}" if value is None else text(value)
        for name, value in (listed or mapping(node)).items()
    }


def _words(node: object) -> list[str]:
    try:
        return list(map(text, items(node))) or shlex.split(text(node))
    except ValueError:
        return text(node).split()


def _port(node: object) -> Iterator[Port]:
    if isinstance(node, dict):
        node = ":".join(text(node.get(key)) for key in ("host_ip", "published", "target")).removeprefix(":")
    if port := _PORT.fullmatch(text(node)):
        outer = (port["outer"] or "").partition("-")[0]
        yield Port(
            container_port=int(port["inner"]),
            host_port=int(outer) if re.fullmatch(r"\d{1,5}", outer) else None,
            host_ip=(port["ip"] or "").strip("[]"),
            protocol=port["protocol"] or "tcp",
        )


def _bind(node: object) -> Iterator[Mount]:
    if isinstance(node, dict):
        source, target = text(node.get("source")), text(node.get("target"))
        is_read_only = _is_true(node.get("read_only"))
    else:
        source, target, options, *_ = *text(node).split(":"), "", ""
        is_read_only = "ro" in options.split(",")
    if target and source.startswith(("/", "~", "$")):
        yield Mount(type="bind", source=source, destination=target, read_only=is_read_only)
