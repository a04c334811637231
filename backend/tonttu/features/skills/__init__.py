"""Skills: sequences of tool calls that an owner has reviewed, and can run, schedule and lend to the model."""

from tonttu.core.asset import Kind, Steward
from tonttu.core.command import Command
from tonttu.core.feature import Feature
from tonttu.core.principal import Scope
from tonttu.features.skills.commands import SkillCommands
from tonttu.features.skills.drafting import DRAFT_SKILL, Drafting, doubt
from tonttu.features.skills.shelf import Shelf
from tonttu.features.skills.showing import describe_asset, tell_decision
from tonttu.policy import Handling
from tonttu.services import Services
from tonttu.tools.registry import LocalTool


def create(services: Services) -> Feature:
    shelf = Shelf(services)
    commands, drafting = SkillCommands(services, shelf), Drafting(services, shelf)
    services.registry.add(LocalTool(DRAFT_SKILL, drafting.run))
    services.policy.doubts.append(doubt)
    services.policy.handlings[DRAFT_SKILL.name] = Handling(drafting.describe, drafting.ran)
    services.assets.stewards[Kind.SKILL] = Steward(describe_asset, tell_decision)
    usage = "[save | new | show | rename | delete]"
    return Feature(
        commands=[Command("skill", "Commands of your own", Scope.ADMIN, commands.run, usage)],
        orders=[commands.look],
        refreshers=[shelf.refresh],
    )
