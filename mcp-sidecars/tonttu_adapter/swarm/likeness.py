"""A service in the shape of a container, for the listing, redaction, diagnosis and the watch."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from tonttu_adapter.docker.engine import Engine, Json
from tonttu_adapter.docker.inventory import summarise
from tonttu_adapter.docker.secrets import health_command
from tonttu_adapter.errors import AdapterError
from tonttu_adapter.schema import ContainerSummary, Health
from tonttu_adapter.swarm.cluster import Swarm
from tonttu_adapter.swarm.convergence import Outcome
from tonttu_adapter.swarm.service import Service

_STATES = {
    Outcome.LOOPING: "restarting",
    Outcome.CRASHED: "dead",
    Outcome.REJECTED: "created",
    Outcome.UNPLACED: "created",
    Outcome.STUCK: "created",
    Outcome.STARTING: "running",
    Outcome.RUNNING: "running",
    Outcome.FINISHED: "exited",
    Outcome.SCALED_TO_ZERO: "exited",
}


def with_services(containers: Sequence[ContainerSummary], swarm: Swarm) -> list[ContainerSummary]:
    """Each service once, in place of the containers of its present and past tasks."""
    if swarm.problem or not swarm.nodes:
        return list(containers)
    by_id = {each.id: each for each in containers}
    services = [_summary(each, by_id.get(each.local_container or "")) for each in swarm.services.values()]
    others = [each for each in containers if not each.swarm_service]
    return sorted([*others, *services], key=lambda each: each.name)


def _summary(service: Service, local: ContainerSummary | None) -> ContainerSummary:
    config, outcome, task = _config(service.raw["Spec"]), service.telling.outcome, service.telling.witness
    ports = [
        {"PrivatePort": each["TargetPort"], "PublicPort": each.get("PublishedPort"), "Type": each["Protocol"]}
        for each in service.raw["Endpoint"].get("Ports") or ()
    ]
    state = "running" if service.running else _STATES[outcome]
    summary = summarise(config | {"Id": service.id, "Names": [service.name], "State": state, "Ports": ports})
    exit_code = task.exit_code if task and outcome.is_crash else 0 if state == "exited" else None
    return summary.model_copy(
        update={
            "service": service.name.removeprefix(f"{summary.project}_") if summary.project else None,
            "swarm_service": service.id,
            "status": service.status,
            "health": _health(service, local) if state == "running" else None,
            "exit_code": None if state == "running" else exit_code,
            "private": summary.private or bool(local and local.private),
        }
    )


def _health(service: Service, local: ContainerSummary | None) -> Health | None:
    if service.telling.outcome.is_failure or service.setback:
        return "unhealthy"
    if service.telling.outcome is Outcome.STARTING:
        return "starting"
    # Swarm calls a task running only while it passes its check.
    is_checked = health_command(_config(service.raw["Spec"])) or (local and local.health)
    return "healthy" if is_checked else None


async def inspected(engine: Engine, service: Service, network_names: Mapping[str, str]) -> Json:
    """What Docker would answer for a container: the service's settings, and its telling task's state."""
    spec, local = service.raw["Spec"], dict[str, Json]()
    if service.local_container:
        with suppress(AdapterError):  # Swarm removes the containers of old tasks at any moment.
            local = await engine.get(f"/containers/{service.local_container}/json")
    config, container = _config(spec), service.template["ContainerSpec"]
    config["Healthcheck"] = config["Healthcheck"] or local.get("Config", {}).get("Healthcheck")
    return {
        "Created": service.raw["CreatedAt"],
        "Image": container["Image"].rpartition("@")[2],
        "RestartCount": service.crashes,
        "State": _state(service, local.get("State", {})),
        "Config": config,
        "HostConfig": _host_config(spec),
        "Mounts": [
            {
                "Type": each.get("Type", "bind"),
                "Source": each.get("Source", ""),
                "Destination": each["Target"],
                "RW": not each.get("ReadOnly"),
            }
            for each in container.get("Mounts") or ()
        ],
        **networks_of(service, network_names),
    }


def networks_of(service: Service, network_names: Mapping[str, str]) -> Json:
    virtual = service.raw["Endpoint"].get("VirtualIPs") or ()
    addresses = {each.get("NetworkID"): each.get("Addr", "").partition("/")[0] for each in virtual}
    networks = {
        network_names.get(each["Target"], each["Target"]): {
            "IPAddress": addresses.get(each["Target"], ""),
            "Aliases": [service.name, f"tasks.{service.name}", *(each.get("Aliases") or ())],
        }
        # Before API 1.44, a client could name them beside the template.
        for each in service.template.get("Networks") or service.raw["Spec"].get("Networks") or ()
    }
    return {"NetworkSettings": {"Networks": networks}}


def settings_of(service: Service) -> Iterator[Json]:
    """Of this version and the one before, either of which may be what a task logs about."""
    for spec in filter(None, (service.raw["Spec"], service.raw.get("PreviousSpec"))):
        yield {"Config": _config(spec), "HostConfig": _host_config(spec)}


def _state(service: Service, local: Json) -> Json:
    outcome, task = service.telling.outcome, service.telling.witness
    state = local | {"Status": _STATES[outcome], "ExitCode": (task and task.exit_code) or 0, "Error": ""}
    if task and outcome.is_failure and not outcome.is_crash:
        state["Error"] = task.error or f"A task has not got past the state {task.state}."
    elif outcome is Outcome.UNPLACED:
        state["Error"] = "no suitable node"
    if task and task.container_id and not local:
        began = task.since if task.is_up else task.created_at
        ended = task.since.isoformat() if task.has_ended else None
        state |= {"StartedAt": began.isoformat(), "FinishedAt": ended}
    return state


def _config(spec: Json) -> Json:
    container = spec["TaskTemplate"]["ContainerSpec"]
    return {
        "Image": container["Image"].partition("@")[0],
        "Env": container.get("Env"),
        "Entrypoint": container.get("Command"),
        "Cmd": container.get("Args"),
        "Labels": (container.get("Labels") or {}) | (spec.get("Labels") or {}),
        "Healthcheck": container.get("Healthcheck"),
        "User": container.get("User", ""),
        "Tty": container.get("TTY", False),
    }


def _host_config(spec: Json) -> Json:
    template = spec["TaskTemplate"]
    limits, driver = (template.get("Resources") or {}).get("Limits") or {}, template.get("LogDriver") or {}
    return {
        "Memory": limits.get("MemoryBytes"),
        "NanoCpus": limits.get("NanoCPUs"),
        "PidsLimit": limits.get("Pids"),
        "ReadonlyRootfs": template["ContainerSpec"].get("ReadOnly", False),
        "RestartPolicy": {"Name": (template.get("RestartPolicy") or {}).get("Condition", "any")},
        "LogConfig": {"Type": driver.get("Name", ""), "Config": driver.get("Options")},
    }


def log_path(service: Service) -> str:
    """The log of its telling task, which a manager can fetch from any node that is up."""
    task = service.telling.witness
    if service.local_container:
        return f"/containers/{service.local_container}/logs"
    if task and task.container_id and task.is_reachable:
        return f"/tasks/{task.id}/logs"
    raise AdapterError("unavailable", f"{service.name} has no task with a log ({service.status}).")
