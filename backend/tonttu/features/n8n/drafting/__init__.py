"""Drafting n8n workflows: described in a few words, written by code, and published only as reviewed."""

from functools import partial

from tonttu.core.asset import Kind, Steward
from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.features.n8n.drafting.command import WorkflowCommand
from tonttu.features.n8n.drafting.creating import DRAFT_WORKFLOW, Creating
from tonttu.features.n8n.drafting.releasing import CONFIRM, Releasing
from tonttu.policy import Handling
from tonttu.services import Services
from tonttu.tools.presets.n8n import EXECUTE, N8N, PUBLISH
from tonttu.tools.registry import LocalTool


def create(services: Services) -> Feature:
    creating, releasing, command = Creating(services), Releasing(services), WorkflowCommand(services)
    is_on, handlings = services.settings.takes_writes, services.policy.handlings
    if is_on:
        services.registry.add(LocalTool(DRAFT_WORKFLOW, creating.run, needs=N8N))
        services.registry.add(LocalTool(CONFIRM, releasing.confirm, needs=N8N))
    handlings[DRAFT_WORKFLOW.name] = Handling(creating.describe, creating.ran)
    for server in services.registry.attached:  # Any of them may turn out to be an n8n, once it is connected.
        for write, ran in ((PUBLISH, releasing.published), (EXECUTE, partial(releasing.started, server))):
            handlings[server.name_of(write.name)] = Handling(partial(releasing.describe, server, write), ran)
    services.assets.stewards[Kind.WORKFLOW] = Steward(command.describe, command.decided)
    usage = "[new | publish | run | forget]"
    listed = partial(Command, in_help=is_on)
    return Feature(
        commands=[listed("workflow", "Draft an n8n workflow", Scope.ADMIN, command.run, usage)],
        orders=[command.look],
    )
