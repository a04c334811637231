"""Workflows and their failures, through n8n's MCP endpoint."""

from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.features.n8n import drafting, watch
from tonttu.features.n8n.command import N8nCommand
from tonttu.features.n8n.tool import WORKFLOWS, WorkflowsTool
from tonttu.services import Services
from tonttu.tools.presets.n8n import N8N
from tonttu.tools.registry import LocalTool


def create(services: Services) -> Feature:
    services.registry.add(LocalTool(WORKFLOWS, WorkflowsTool(services.registry).run, needs=N8N))
    n8n = N8nCommand(services.registry)
    usage = "[PERIOD | NAME | workflows]"
    drafts = drafting.create(services)
    return Feature(
        commands=[
            Command("n8n", "Which n8n workflows failed, and why", Scope.HOMELAB, n8n.run, usage),
            *drafts.commands,
        ],
        orders=drafts.orders,
        looks=[n8n.look],
        jobs=watch.jobs(services),
    )
