"""Stacks, environments, containers and logs, through Portainer's MCP server."""

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.features.portainer.command import StacksCommand
from tonttu.features.portainer.tools import PortainerTools
from tonttu.services import Services
from tonttu.store.marks import PrivateLogs


def create(services: Services) -> Feature:
    PortainerTools(services.registry, PrivateLogs(services.database)).register()
    stacks = StacksCommand(services.registry)
    usage = "[NAME | environments | logs CONTAINER]"
    return Feature(
        commands=[Command("stacks", "Portainer's stacks, worst first", Scope.HOMELAB, stacks.run, usage)],
        looks=[stacks.look],
    )
