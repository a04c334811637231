"""Swarm replaces a task that is stopped behind its back, so its services are left to the owner."""

import shlex

from tonttu_adapter.changes.layout import Layout
from tonttu_adapter.changes.schema import Action
from tonttu_adapter.schema import ContainerSummary
from tonttu_adapter.swarm.cluster import Swarm


def swarm_objection(container: ContainerSummary, action: Action) -> str:
    what = "a Swarm service" if container.is_service else "a task of a Swarm service"
    return f"{container.name} is {what}, and I can {action} only plain containers."


def manager_command(layout: Layout, swarm: Swarm, container: ContainerSummary, action: Action) -> str:
    """What to run on a manager. A worker knows no more of a service than its name."""
    service = swarm.services.get(container.swarm_service or "")
    name = shlex.quote(service.name if service else layout.label(container, "com.docker.swarm.service.name"))
    can_scale = not service or "Replicated" in service.raw["Spec"]["Mode"]
    if action is Action.STOP:
        return (
            f"docker service scale {name}=0"
            if can_scale
            else f"docker service rm {name}  # It cannot be scaled, only removed."
        )
    if service and can_scale and not service.desired:
        return f"docker service scale {name}=1"
    if action is Action.START and container.state == "running":
        return f"docker service ps {name}  # It runs already."
    return f"docker service update --force {name}"
